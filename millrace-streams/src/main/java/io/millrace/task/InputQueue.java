package io.millrace.task;

import io.millrace.checkpoint.InputPosition;
import io.millrace.metrics.SourceMetrics;
import io.millrace.node.Receiver;
import io.millrace.state.InputCursor;
import io.millrace.state.NextKeys;
import io.millrace.state.TaskState;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import io.millrace.time.TimedInput;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * The fetched records of one input partition. Only the first is ever deserialized: it is the head, whose timestamp
 * decides the partition's turn. The runtime pauses the partition while the queue is full, which bounds it at
 * {@code buffered.records.per.partition} and one poll, and sooner once the thread's queues reach their bound in bytes.
 */
final class InputQueue<K, V> implements TimedInput {
    static final long UNKNOWN_LAG = -1;
    static final long NOT_IDLE = -1;

    final TopicPartition partition;
    long lag = UNKNOWN_LAG;
    long idleSinceMs = NOT_IDLE;

    private final String sourceName;
    private final SourceReader<K, V> source;
    private final Receiver<K, V> out;
    private final InputCursor input;
    private final Horizon horizon;

    /** For a hop, is told if a record's time is not the one that its writer gave it. */
    private final @Nullable Runnable onRetimed;

    private final SourceMetrics meters;
    private final @Nullable KeySample joinedKeys;
    /** Null if the task has no stores. */
    private final @Nullable TaskState state;

    private final Deque<ConsumerRecord<byte[], byte[]>> records = new ArrayDeque<>();
    /** The queued records that no later one undercuts in time. Null until someone asks for the earliest. */
    private @Nullable Deque<ConsumerRecord<byte[], byte[]>> earliest;

    private long end = -1;
    private @Nullable OffsetAndMetadata position;
    private long partitionTimeMs = EventClock.UNKNOWN;

    private final EventClock clock;
    private volatile long futureRecords;
    private long headTurnMs;
    /** How many of the first records the stores have been told to expect. */
    private int announced;

    private @Nullable K headKey;
    private @Nullable V headValue;
    private long headTimestampMs = EventClock.UNKNOWN;

    InputQueue(
            TopicPartition partition,
            String sourceName,
            SourceReader<K, V> source,
            Receiver<K, V> out,
            InputCursor input,
            Horizon horizon,
            EventClock clock,
            @Nullable Runnable onRetimed,
            SourceMetrics meters,
            @Nullable KeySample joinedKeys,
            @Nullable TaskState state) {
        this.state = state;
        this.joinedKeys = joinedKeys;
        this.meters = meters;
        this.partition = partition;
        this.source = source;
        this.sourceName = sourceName;
        this.out = out;
        this.input = input;
        this.horizon = horizon;
        this.clock = clock;
        this.onRetimed = onRetimed;
    }

    void resume(InputPosition committed) {
        position = committed.toOffset();
        partitionTimeMs = committed.partitionTimeMs();
        clock.resumeAt(committed.plausibleTimeMs());
    }

    @Override
    public EventClock clock() {
        return clock;
    }

    /** How many records its clock has not believed. For any thread. */
    long futureRecords() {
        return futureRecords;
    }

    @Override
    public TopicPartition partition() {
        return partition;
    }

    @Override
    public String source() {
        return sourceName;
    }

    @Override
    public long offset() {
        return records.isEmpty() ? fetchedOffset() : records.getFirst().offset();
    }

    @Override
    public long fetchedOffset() {
        return position == null ? -1 : position.offset();
    }

    @Override
    public long end() {
        return end;
    }

    /** A sparse partition whose next record waits for its turn does not hold time at its last. */
    @Override
    public long timeMs() {
        return clock.isPlausible(headTimestampMs) ? Math.max(clock.nowMs(), headTimestampMs) : clock.nowMs();
    }

    @Override
    public long earliestMs() {
        if (earliest == null) {
            earliest = new ArrayDeque<>();
            rank(records, earliest);
        }
        while (!earliest.isEmpty() && earliest.getFirst().offset() < offset()) {
            earliest.removeFirst();
        }
        return earliest.isEmpty() ? Long.MAX_VALUE : earliest.getFirst().timestamp();
    }

    private static void rank(
            Iterable<ConsumerRecord<byte[], byte[]>> added, Deque<ConsumerRecord<byte[], byte[]>> earliest) {
        for (ConsumerRecord<byte[], byte[]> record : added) {
            while (!earliest.isEmpty() && earliest.getLast().timestamp() >= record.timestamp()) {
                earliest.removeLast();
            }
            earliest.add(record);
        }
    }

    void reportLag(long records) {
        lag = records;
        end = records == UNKNOWN_LAG ? end : Math.max(0, fetchedOffset()) + records;
    }

    /** Returns whether the partition's position moved. */
    boolean add(List<ConsumerRecord<byte[], byte[]>> fetched, OffsetAndMetadata next) {
        if (earliest != null) {
            earliestMs();
            rank(fetched, earliest);
        }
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

    Iterator<ConsumerRecord<byte[], byte[]>> queued() {
        return records.iterator();
    }

    Deserializer<K> keyDeserializer() {
        return source.keys;
    }

    boolean hasHead() {
        return headTimestampMs >= 0;
    }

    long headTimestampMs() {
        return headTimestampMs;
    }

    /** A record from the far future goes at once: were it to wait for its time, the records behind it would be late. */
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
        if (onRetimed != null
                && (headTimestampMs != record.timestamp() || record.timestampType() == TimestampType.LOG_APPEND_TIME)) {
            onRetimed.run();
        }
        headTurnMs =
                horizon.isFar(headTimestampMs) && !clock.isPlausible(headTimestampMs) ? clock.nowMs() : headTimestampMs;
        if (!hasHead()) {
            pointAt(record, record.timestamp(), false);
            source.dropUntimed();
        }
        return hasHead();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the task's thread writes.
    void processHead() {
        if (state != null && --announced <= 0) {
            announce(state);
        }
        ConsumerRecord<byte[], byte[]> record = records.removeFirst();
        long timestampMs = headTimestampMs;
        headTimestampMs = EventClock.UNKNOWN;
        partitionTimeMs = Math.max(partitionTimeMs, timestampMs);
        horizon.beginRecord(timestampMs, clock);
        if (timestampMs > clock.highestMs()) {
            futureRecords++;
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
            return new InputPosition(first.offset(), first.leaderEpoch(), partitionTimeMs, timeMs());
        }
        // The position is past any transaction markers, which would otherwise show as lag for ever.
        return position == null
                ? null
                : new InputPosition(position.offset(), position.leaderEpoch(), partitionTimeMs, clock.nowMs());
    }
}
