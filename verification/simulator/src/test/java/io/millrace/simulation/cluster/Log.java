package io.millrace.simulation.cluster;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Bytes;

/** One partition. Compaction and purges only hide records, so that a check can still read all that was ever committed. */
public final class Log {
    /** A record, or with none a transaction's marker. Its offset is its index. */
    private static final class Slot {
        final ConsumerRecord<byte[], byte[]> record;
        final Transaction transaction;
        long firstCleanedMs = Long.MAX_VALUE;
        boolean compacted;

        Slot(ConsumerRecord<byte[], byte[]> record, Transaction transaction) {
            this.record = record;
            this.transaction = transaction;
        }

        boolean isCommitted() {
            return record != null && (transaction == null || transaction.isCommitted());
        }
    }

    final TopicPartition partition;
    private final Timeline time;
    private final List<Slot> slots = new ArrayList<>();
    /** The first offset of each transaction that has no marker here yet, in order. */
    private final Map<Transaction, Long> unmarked = new LinkedHashMap<>();

    private long start;

    Log(TopicPartition partition, Timeline time) {
        this.partition = partition;
        this.time = time;
    }

    long start() {
        return start;
    }

    public long highWatermark() {
        return slots.size();
    }

    long end(IsolationLevel isolation) {
        return isolation == IsolationLevel.READ_UNCOMMITTED || unmarked.isEmpty()
                ? highWatermark()
                : unmarked.values().iterator().next();
    }

    public long append(ProducerRecord<byte[], byte[]> record) {
        return append(record, null);
    }

    long append(ProducerRecord<byte[], byte[]> record, Transaction transaction) {
        long offset = highWatermark();
        if (transaction != null) {
            unmarked.putIfAbsent(transaction, offset);
        }
        slots.add(new Slot(asRead(record, partition, offset, time.nowMs()), transaction));
        return offset;
    }

    public static ConsumerRecord<byte[], byte[]> asRead(
            ProducerRecord<byte[], byte[]> record, TopicPartition partition, long offset, long nowMs) {
        return new ConsumerRecord<>(
                partition.topic(),
                partition.partition(),
                offset,
                Objects.requireNonNullElse(record.timestamp(), nowMs),
                TimestampType.CREATE_TIME,
                ConsumerRecord.NULL_SIZE,
                ConsumerRecord.NULL_SIZE,
                record.key(),
                record.value(),
                new RecordHeaders(record.headers().toArray()),
                Optional.empty());
    }

    /** Readers may change the headers of what they are given. */
    public static ConsumerRecord<byte[], byte[]> copyOf(ConsumerRecord<byte[], byte[]> record) {
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                record.key(),
                record.value(),
                new RecordHeaders(record.headers().toArray()),
                record.leaderEpoch());
    }

    void mark(Transaction transaction) {
        if (unmarked.remove(transaction) != null) {
            slots.add(new Slot(null, transaction));
        }
    }

    /** What a consumer gets of the offsets from {@code from} up to but without {@code to}. */
    List<ConsumerRecord<byte[], byte[]>> read(long from, long to, IsolationLevel isolation) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (Slot slot : slots.subList((int) from, (int) to)) {
            boolean visible = isolation == IsolationLevel.READ_COMMITTED ? slot.isCommitted() : slot.record != null;
            if (visible && !slot.compacted) {
                records.add(copyOf(slot.record));
            }
        }
        return records;
    }

    /** All records before the offset that were ever committed, whether or not a consumer could get them now. */
    public List<ConsumerRecord<byte[], byte[]>> history(long before) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (Slot slot : slots.subList(0, (int) Math.min(before, slots.size()))) {
            if (slot.isCommitted()) {
                records.add(slot.record);
            }
        }
        return records;
    }

    void purge(long before) {
        start = Math.max(start, Math.min(before, highWatermark()));
    }

    /** Keeps the last committed record of each key before the last stable offset, unless it is a tombstone that has had its time. The log's last offset is in its active segment, which stays. */
    void compact(long tombstoneLifeMs) {
        Set<Bytes> seen = new HashSet<>();
        for (int offset = (int) end(IsolationLevel.READ_COMMITTED) - 1; offset >= 0; offset--) {
            Slot slot = slots.get(offset);
            // A tombstone's time runs from the cleaning that removes what it deletes.
            slot.firstCleanedMs = Math.min(slot.firstCleanedMs, time.nowMs());
            slot.compacted |= !slot.isCommitted()
                    || !seen.add(Bytes.wrap(slot.record.key()))
                    || (slot.record.value() == null
                            && offset < slots.size() - 1
                            && time.nowMs() - slot.firstCleanedMs > tombstoneLifeMs);
        }
    }
}
