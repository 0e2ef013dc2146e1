package io.millrace.state.memory;

import io.millrace.state.InputCursor;
import io.millrace.state.Row;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Everything that has happened to one entry since the last confirmed commit. Further writes update it in place. */
final class PendingWrite {
    /** This object, the copy of the confirmed entry, and slots in two lists. */
    static final int OVERHEAD_BYTES = 192;

    final Entry entry;

    /** Null for a write that is logged or emitted but not stored. */
    final @Nullable Segment segment;

    final @Nullable Entry confirmed;
    long lastWrite;
    int slot;
    int heapBytes;
    int payloadBytes;

    /** Whether the last sealed changelog record for this row has a value. */
    boolean inLog;

    boolean unsealed;
    Header[] logHeaders = Row.NO_HEADERS;

    // These belong to HeldUpdates.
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
        this.confirmed = entry.value == null ? null : entry.copy();
        this.emitted = confirmed;
        this.inLog = confirmed != null;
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
        return entry.value == null && !unsealed && confirmed == null && emitted == null;
    }
}
