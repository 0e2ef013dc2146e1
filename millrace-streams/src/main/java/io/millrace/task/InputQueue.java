package io.millrace.task;

import io.millrace.checkpoint.InputPosition;
import io.millrace.metrics.SourceMetrics;
import io.millrace.node.Receiver;
import io.millrace.state.InputCursor;
import io.millrace.state.NextKeys;
import io.millrace.state.TaskState;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The fetched records of one input partition. Only the first is ever deserialized: it is the head, whose timestamp
 * decides the partition's turn. The runtime pauses the partition while the queue is full, which bounds it at
 * {@code buffered.records.per.partition} and one poll, and sooner once the thread's queues reach their bound in bytes.
 */
final class InputQueue<K, V> {
    static final long UNKNOWN_LAG = -1;
    static final long NOT_IDLE = -1;

    final TopicPartition partition;
    long lag = UNKNOWN_LAG;
    long idleSinceMs = NOT_IDLE;

    private final SourceReader<K, V> source;
    private final Receiver<K, V> out;
    private final InputCursor input;
    private final Horizon horizon;
    private final SourceMetrics meters;
    private final @Nullable KeySample joinedKeys;
    /** Null if the task has no stores. */
    private final @Nullable TaskState state;

    private final Deque<ConsumerRecord<byte[], byte[]>> records = new ArrayDeque<>();
    private @Nullable OffsetAndMetadata position;
    private long partitionTimeMs = EventClock.UNKNOWN;

    private long plausibleTimeMs = EventClock.UNKNOWN;
    private long headTurnMs;
    /** How many of the first records the stores have been told to expect. */
    private int announced;

    private @Nullable K headKey;
    private @Nullable V headValue;
    private long headTimestampMs = EventClock.UNKNOWN;

    InputQueue(
            TopicPartition partition,
            SourceReader<K, V> source,
            Receiver<K, V> out,
            InputCursor input,
            Horizon horizon,
            SourceMetrics meters,
            @Nullable KeySample joinedKeys,
            @Nullable TaskState state) {
        this.state = state;
        this.joinedKeys = joinedKeys;
        this.meters = meters;
        this.partition = partition;
        this.source = source;
        this.out = out;
        this.input = input;
        this.horizon = horizon;
    }

    void resume(InputPosition committed) {
        position = committed.toOffset();
        partitionTimeMs = committed.partitionTimeMs();
        plausibleTimeMs = committed.plausibleTimeMs();
        horizon.streamReached(plausibleTimeMs);
    }

    /** The highest timestamp taken from the partition, strays apart. */
    long plausibleTimeMs() {
        return plausibleTimeMs;
    }

    /** Whether all records before this offset have been processed. */
    boolean hasReached(long offset) {
        ConsumerRecord<byte[], byte[]> first = records.peekFirst();
        return first != null ? first.offset() >= offset : position != null && position.offset() >= offset;
    }

    /** Returns whether the partition's position moved. */
    boolean add(List<ConsumerRecord<byte[], byte[]>> fetched, OffsetAndMetadata next) {
        records.addAll(fetched);
        if (joinedKeys != null) {
            joinedKeys.offer(fetched);
        }
        boolean moved = position == null || position.offset() != next.offset();
        position = next;
        return moved;
    }

    int size() {
        return records.size();
    }

    boolean hasHead() {
        return headTimestampMs >= 0;
    }

    long headTimestampMs() {
        return headTimestampMs;
    }

    /** A stray goes at once: were it to wait for its time, the records behind it would be late. */
    long headTurnMs() {
        return headTurnMs;
    }

    /** Reads the first record that is not to be skipped. One that fails stays queued, so its offset is not committed. */
    boolean readHead() {
        while (!hasHead() && !records.isEmpty()) {
            ConsumerRecord<byte[], byte[]> record = records.getFirst();
            meters.read(record);
            if (!tryRead(record)) {
                records.removeFirst();
            }
        }
        return hasHead();
    }

    /** Drops the first record if it was not read. */
    void dropUnread() {
        if (!hasHead()) {
            records.pollFirst();
        }
    }

    private boolean tryRead(ConsumerRecord<byte[], byte[]> record) {
        try {
            headKey = source.key(record);
            headValue = source.value(record);
        } catch (Exception e) {
            pointAt(record, record.timestamp(), true);
            source.skipOrFail(record, e);
            return false;
        }
        headTimestampMs = source.timestampMs(record, headKey, headValue, partitionTimeMs);
        headTurnMs = horizon.isPlausible(headTimestampMs) ? headTimestampMs : plausibleTimeMs;
        if (!hasHead()) {
            pointAt(record, record.timestamp(), false);
            source.dropUntimed();
        }
        return hasHead();
    }

    void processHead() {
        if (state != null && --announced <= 0) {
            announce(state);
        }
        ConsumerRecord<byte[], byte[]> record = records.removeFirst();
        long timestampMs = headTimestampMs;
        headTimestampMs = EventClock.UNKNOWN;
        partitionTimeMs = Math.max(partitionTimeMs, timestampMs);
        if (horizon.beginRecord(timestampMs)) {
            plausibleTimeMs = Math.max(plausibleTimeMs, timestampMs);
        }
        pointAt(record, timestampMs, source.showsBytes);
        meters.processing(timestampMs);
        // A partition that falls quiet must not keep its last record on the heap.
        K key = headKey;
        V value = headValue;
        headKey = null;
        headValue = null;
        out.accept(key, value, timestampMs, record.headers());
    }

    /** Most stores are keyed by the very bytes that the input is. */
    private void announce(TaskState to) {
        announced = Math.min(records.size(), NextKeys.MAX);
        if (announced > 1) {
            to.expect(new NextKeys(records.iterator()), headTimestampMs);
        }
    }

    private void pointAt(ConsumerRecord<byte[], byte[]> record, long timestampMs, boolean withBytes) {
        input.moveTo(
                record.topic(),
                record.partition(),
                record.offset(),
                withBytes ? record.key() : null,
                withBytes ? record.value() : null);
        input.carry(timestampMs, record.headers());
    }

    /** What to commit, or null if nothing is known of the partition yet. */
    @Nullable
    InputPosition committable() {
        ConsumerRecord<byte[], byte[]> first = records.peekFirst();
        if (first != null) {
            return new InputPosition(first.offset(), first.leaderEpoch(), partitionTimeMs, plausibleTimeMs);
        }
        // The position is past any transaction markers, which would otherwise show as lag for ever.
        return position == null
                ? null
                : new InputPosition(position.offset(), position.leaderEpoch(), partitionTimeMs, plausibleTimeMs);
    }
}
