package io.millrace.operator.join;

import io.millrace.node.Hold;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.BufferEntry;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreCodec;
import io.millrace.support.Durations;
import io.millrace.time.DueTimes;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Holds a stream's records back for a grace period and passes them on in the order of their timestamps, so that a table
 * has time to catch up.
 *
 * <p>A row's key is a zero byte, the timestamp, the key and a sequence number; its value is a {@link BufferEntry}.
 */
final class GraceBuffer<K, V> implements Holder {
    private static final int TIME_AT = 1;
    private static final int KEY_AT = TIME_AT + Long.BYTES;

    private final KeyValueRows rows;
    private final StoreCodec<K, V> codec;
    private final long graceMs;
    private final EventClock clock;
    private final OperatorContext<?, ?> context;
    private final InputCursor input;
    private final Receiver<K, V> out;
    private final DueTimes<Row> waiting;
    private int sequence;

    GraceBuffer(
            String storeName, StoreCodec<K, V> codec, long graceMs, OperatorContext<?, ?> context, Receiver<K, V> out) {
        this.rows = context.<byte[], byte[], KeyValueRows>rowStore(storeName).rows();
        this.codec = codec;
        this.graceMs = graceMs;
        this.clock = context.clock(storeName);
        this.context = context;
        this.input = context.input();
        this.out = out;
        this.waiting = DueTimes.of(this::visit, GraceBuffer::timeOf);
        resume();
        context.holdBy(clock, this);
        context.report(() -> Hold.of(
                Hold.Cause.JOIN_GRACE, Hold.UNCOUNTED, clock.nowMs(), Durations.sum(waiting.peekFirstMs(), graceMs)));
    }

    // A sequence that started again would replace or overtake a waiting record with the same key and time.
    private void resume() {
        try (RowIterator scan = rows.range(null, null, true)) {
            while (scan.hasNext()) {
                ByteBuffer rowKey = ByteBuffer.wrap(scan.next().key());

                sequence = Math.max(sequence, rowKey.getInt(rowKey.limit() - Integer.BYTES));
            }
        }
    }

    /**
     * Passes on whatever is due by this record's time.
     *
     * @return false if the record has nothing to wait for, since it has no key or its grace is over
     */
    boolean offer(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        clock.observe(timestampMs);

        boolean waits = key != null && timestampMs >= clock.closeTimeMs(graceMs);
        if (key != null && waits) {
            hold(codec.keyBytes(key, headers), codec.valueBytes(value, headers), timestampMs);
        }
        release();
        return waits;
    }

    @Override
    public long oldestMs() {
        return waiting.findFirstMs();
    }

    @Override
    public void release() {
        waiting.release(
                clock.closeTimeMs(graceMs),
                row -> release(row.key(), BufferEntry.fromBytes(Objects.requireNonNull(row.value())), timeOf(row)));
    }

    private void hold(byte[] key, byte @Nullable [] value, long timestampMs) {
        sequence = (sequence + 1) & Integer.MAX_VALUE;
        byte[] rowKey = rowKey(timestampMs, key.length + Integer.BYTES)
                .put(key)
                .putInt(sequence)
                .array();
        write(rowKey, new BufferEntry(input, null, null, value, 0).toBytes());
        waiting.add(timestampMs);
    }

    private void visit(long fromMs, long toMs, Predicate<Row> visitor) {
        rows.range(rowKey(fromMs, 0).array(), null, true).visitWhile(visitor);
    }

    private static long timeOf(Row row) {
        return ByteBuffer.wrap(row.key()).getLong(TIME_AT);
    }

    private void release(byte[] rowKey, BufferEntry entry, long timestampMs) {
        // Deleted first: if the application skips failures, one bad row must not fail every later input.
        write(rowKey, null);
        InputCursor current = input.copy();
        input.moveTo(entry.input());
        Headers headers = input.headers();
        byte[] keyBytes = Arrays.copyOfRange(rowKey, KEY_AT, rowKey.length - Integer.BYTES);
        K key = null;
        V value = null;
        InputCursor.Stored before = input.passOn(new InputCursor.Stored(keyBytes, entry.newValue()));
        try {
            key = codec.key(keyBytes, headers);
            value = codec.value(entry.newValue(), headers);
            out.accept(key, value, timestampMs, headers);
        } catch (Exception e) {
            context.failed(
                    entry.input(), new Record<>(key, value, timestampMs, headers), keyBytes, entry.newValue(), e);
        } finally {
            input.passOn(before);
            input.moveTo(current);
        }
    }

    private void write(byte[] rowKey, byte @Nullable [] entry) {
        rows.put(rowKey, entry, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }

    private static ByteBuffer rowKey(long timestampMs, int moreBytes) {
        return ByteBuffer.allocate(KEY_AT + moreBytes).put((byte) 0).putLong(timestampMs);
    }
}
