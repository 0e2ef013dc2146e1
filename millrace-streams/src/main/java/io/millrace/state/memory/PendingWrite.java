package io.millrace.state.memory;

import io.millrace.state.InputCursor;
import io.millrace.state.Row;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Everything that has happened to one entry between two seals. Further writes update it in place until it is sealed, and
 * then begin a new one.
 */
final class PendingWrite {
    /** This object, the copy of the earlier row, and slots in two lists. */
    static final int OVERHEAD_BYTES = 192;

    final Entry entry;

    /** Null for a write that is logged or emitted but not stored. */
    final @Nullable Segment segment;

    /** The row as the previous seal left it, and so as the changelog will have it. Null if it was absent or is unread. */
    @Nullable
    Entry before;

    /** The row as the last confirmed commit left it. It differs from {@link #before} only if {@link #followsSeal}. */
    private @Nullable Entry confirmed;

    /**
     * Where the confirmed row still is, if it was replaced without being read. It stays there until this entry is next
     * confirmed, since the disk gets only confirmed rows.
     */
    private @Nullable DiskRows unread;

    /** Whether an earlier write to the entry is sealed and not yet confirmed. */
    boolean followsSeal;

    boolean sealed;

    /** False if the row was created and deleted again, so that the changelog need not hear of it. */
    boolean needsRecord;

    /** Counts the store's writes, and orders its updates and changelog records. */
    long lastWrite;

    /** The index in the list of unsealed writes. */
    int slot;

    int heapBytes;
    int payloadBytes;

    /** The size of its changelog record, or 0 if it gets none. */
    int logBytes;

    Header[] logHeaders = Row.NO_HEADERS;

    /** The row as an object, until it is next written as bytes. */
    @Nullable
    LiveValue<?> live;

    // These belong to HeldUpdates. The entry itself stands for an emitted row that is unread.
    @Nullable
    Entry emitted;

    int heldSlot;
    int heldBytes;
    boolean pinned;

    // The input that last wrote the row. Only one with headers or source bytes needs a cursor of its own.
    int partition;
    private @Nullable String topic;
    private long offset;
    private long inputTimestampMs;
    private @Nullable InputCursor input;

    PendingWrite(Entry entry, @Nullable Segment segment) {
        this.entry = entry;
        this.segment = segment;
        PendingWrite earlier = entry.pending;
        this.before = entry.value == null ? null : entry.copy();
        this.confirmed = earlier == null ? before : earlier.confirmed;
        this.unread = earlier == null ? null : earlier.unread;
        this.followsSeal = earlier != null;
        this.emitted = before;
    }

    /** Says that the entry was made for this write, and that the disk may have a row for it. */
    void leaveUnread(DiskRows disk) {
        unread = disk;
        emitted = entry;
    }

    /** Whether it is not known what this write replaces. */
    boolean isBlind() {
        return unread != null && !followsSeal;
    }

    /** Ends its {@linkplain #isBlind blindness}, given the row that the disk has. */
    @SuppressWarnings("ReferenceEquality")
    void learn(Entry row) {
        entry.onDisk = row.value != null;
        before = entry.onDisk ? row : null;
        confirmed = before;
        emitted = emitted == entry ? before : emitted;
        unread = null;
    }

    @Nullable
    Entry confirmed() {
        if (unread == null || segment == null) {
            return confirmed;
        }
        Entry row = unread.read(null, segment.id, new Entry(entry.layout, entry.key, entry.time, entry.minor));
        return row.value == null ? null : row;
    }

    @SuppressWarnings("ReferenceEquality")
    @Nullable
    Entry lastEmitted() {
        return emitted == entry ? confirmed() : emitted;
    }

    /** Follows the confirm of the sealed writes before it. */
    void confirmEarlier() {
        confirmed = before;
        unread = null;
        followsSeal = false;
    }

    /** Notes the input that has just written the row. */
    void remember(InputCursor current) {
        if (!Objects.equals(topic, current.topic())) {
            topic = current.topic();
        }
        partition = current.partition();
        offset = current.offset();
        inputTimestampMs = current.timestamp();
        if (!current.isBare()) {
            input = input == null ? new InputCursor() : input;
            input.remember(current);
        } else if (input != null) {
            input = null;
        }
    }

    /** Points the cursor at the input that last wrote the row. */
    void recall(InputCursor current) {
        if (input != null) {
            current.moveTo(input);
        } else {
            current.moveTo(topic, partition, offset, null, null);
            current.carry(inputTimestampMs, new RecordHeaders());
        }
    }

    boolean isHeld() {
        return heldBytes > 0;
    }

    /** Whether the row came and went without anyone having learnt of it. */
    boolean leavesNoTrace() {
        return entry.value == null
                && !needsRecord
                && before == null
                && emitted == null
                && !followsSeal
                && unread == null;
    }
}
