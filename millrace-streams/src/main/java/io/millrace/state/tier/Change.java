package io.millrace.state.tier;

import io.millrace.state.InputCursor;
import io.millrace.state.Row;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Everything that has happened to one entry since the last confirmed commit. Further writes update it in place. */
final class Change {
    /** This object, the copy of the confirmed entry, a cursor, and slots in two lists. */
    static final int OVERHEAD_BYTES = 192;

    final Entry entry;

    /** Null for a write that is logged or emitted but not stored. */
    final @Nullable Segment segment;

    final @Nullable Entry confirmed;
    long lastWrite;
    int slot;
    int heapBytes;

    /** Whether the last sealed changelog record for this row has a value. */
    boolean inLog;

    boolean unsealed;
    Header[] logHeaders = Row.NO_HEADERS;

    // These belong to HeldUpdates.
    @Nullable
    Entry emitted;

    @Nullable
    InputCursor input;

    int heldSlot;
    int heldBytes;
    boolean pinned;

    Change(Entry entry, @Nullable Segment segment) {
        this.entry = entry;
        this.segment = segment;
        this.confirmed = entry.value == null ? null : entry.copy();
        this.emitted = confirmed;
        this.inLog = confirmed != null;
    }

    /** Sorts numbers, since a comparator would miss the processor's cache on nearly every call. */
    static void sortByLastWrite(List<Change> changes) {
        if (changes.size() < 2) {
            return;
        }
        Change[] unsorted = changes.toArray(new Change[0]);
        int indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(unsorted.length);
        long[] order = new long[unsorted.length];
        for (int i = 0; i < order.length; i++) {
            order[i] = ((unsorted[i].lastWrite - unsorted[0].lastWrite) << indexBits) | i;
        }
        Arrays.sort(order);
        for (int i = 0; i < order.length; i++) {
            changes.set(i, unsorted[(int) (order[i] & ((1L << indexBits) - 1))]);
        }
    }

    boolean isHeld() {
        return heldBytes > 0;
    }

    /** Whether the row came and went without anyone having learnt of it. */
    boolean leavesNoTrace() {
        return entry.value == null && !unsealed && confirmed == null && emitted == null;
    }
}
