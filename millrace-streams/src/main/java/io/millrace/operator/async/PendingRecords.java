package io.millrace.operator.async;

import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The records of one task that await a result, and which of them are next in line for their key.
 *
 * <p>A record is written to the store only if it is still here at a seal, or if it arrives while the heap has no room.
 * From then on all arrivals are <i>spilled</i> like that, until they have been read back in order.
 */
final class PendingRecords {
    private final PendingRows rows;
    private final LongSupplier maxBytes;
    private final Set<PendingRecord> onHeap = new LinkedHashSet<>();
    private final Map<Bytes, PendingRecord> lastByKey = new HashMap<>();

    /** Those that wait for nothing but a slot. */
    final Queue<PendingRecord> ready = new ArrayDeque<>();

    private long nextSequence;
    private long spilledFrom;
    private long oldestSpilledMs = Long.MAX_VALUE;

    // Other threads read these two without a lock, and may see old values.
    private long bytes;
    private long spilled;

    /** What the store has from an earlier owner counts as spilled. */
    PendingRecords(KeyValueRows store, LongSupplier maxBytes, LongConsumer onTimestamp) {
        this.rows = new PendingRows(store);
        this.maxBytes = maxBytes;
        rows.visitFrom(0, record -> {
            countSpilled(record);
            onTimestamp.accept(record.origin.timestamp());
            nextSequence = record.sequence + 1;
            return true;
        });
    }

    void add(InputCursor origin, long ordinal, byte @Nullable [] key, byte @Nullable [] value) {
        PendingRecord record = new PendingRecord(nextSequence++, origin, ordinal, key, value);
        if (isFull()) {
            rows.write(record);
            countSpilled(record);
        } else {
            hold(record);
        }
    }

    private void countSpilled(PendingRecord record) {
        spilledFrom = spilled++ == 0 ? record.sequence : spilledFrom;
        oldestSpilledMs = Math.min(oldestSpilledMs, record.origin.timestamp());
    }

    private void hold(PendingRecord record) {
        onHeap.add(record);
        bytes += record.heapBytes;
        PendingRecord before = record.key == null ? null : lastByKey.put(Bytes.wrap(record.key), record);
        if (before == null) {
            ready.add(record);
        } else {
            before.successor = record;
        }
    }

    boolean isFull() {
        return spilled > 0 || bytes >= maxBytes.getAsLong();
    }

    /** Waits until half of the room is free, so that one scan brings many. */
    boolean canReadBack() {
        return spilled > 0 && bytes <= maxBytes.getAsLong() / 2;
    }

    void readBack() {
        rows.visitFrom(spilledFrom, record -> {
            hold(record);
            spilled--;
            spilledFrom = record.sequence + 1;
            return bytes < maxBytes.getAsLong();
        });
        oldestSpilledMs = spilled == 0 ? Long.MAX_VALUE : oldestSpilledMs;
    }

    /** Lets the next record of its key follow. */
    void remove(PendingRecord record) {
        onHeap.remove(record);
        bytes -= record.heapBytes;
        if (record.successor != null) {
            ready.add(record.successor);
        } else if (record.key != null) {
            lastByKey.remove(Bytes.wrap(record.key));
        }
        rows.delete(record);
    }

    void save() {
        for (PendingRecord record : onHeap) {
            if (record.parts == 0) {
                rows.write(record);
            }
        }
    }

    /** No record has an earlier timestamp. */
    long oldestMs() {
        long oldestMs = oldestSpilledMs;
        for (PendingRecord record : onHeap) {
            oldestMs = Math.min(oldestMs, record.origin.timestamp());
        }
        return oldestMs;
    }

    long count() {
        return onHeap.size() + spilled;
    }

    long bytes() {
        return bytes;
    }
}
