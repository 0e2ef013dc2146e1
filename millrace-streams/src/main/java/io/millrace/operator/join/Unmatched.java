package io.millrace.operator.join;

import io.millrace.node.Hold;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreCodec;
import io.millrace.support.DefaultSerdes;
import io.millrace.support.Durations;
import io.millrace.time.DueTimes;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import io.millrace.trace.Tracer;
import io.millrace.trace.WaitingContexts;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * The records of a left or outer join that have no partner yet. Each waits until it finds one or its window closes.
 *
 * <p>A row's key is the timestamp, the side and the key, so rows are ordered by time. Its value lists every record that
 * has those three: a format byte and their count, and then for each its length, its side and its value.
 */
final class Unmatched<K, L, R, V> implements Holder {
    private static final int KEY_AT = Long.BYTES + 1;
    private static final int COUNT_AT = 1;
    private static final byte[] EMPTY_LIST = {1, 0, 0, 0, 0};

    private final WindowJoin<K, L, R, V> join;
    private final OperatorContext<K, V> context;
    private final KeyValueRows rows;
    private final StoreCodec<K, L> leftCodec;
    private final StoreCodec<K, R> rightCodec;
    private final EventClock clock;
    private final Receiver<K, V> out;
    private final long graceMs;

    /** The time of the last row that it started with. */
    private final long restoredUpToMs;

    /** Null unless the task is traced. */
    private final @Nullable WaitingContexts traces;

    /** The span of the side whose records wait longer, and that of the other. */
    private final JoinSpan longer;

    private final JoinSpan shorter;

    /** Whatever is as old as a due row of the side that waits longer is due too. */
    private final DueTimes<Row> all = DueTimes.of(this::visit, Unmatched::timeOf);

    /** Those of the other side, if they wait less. */
    private final DueTimes<Row> sooner = DueTimes.of(this::visit, Unmatched::timeOf);

    private Unmatched(
            WindowJoin<K, L, R, V> join, String storeName, OperatorContext<K, V> context, Receiver<K, V> out) {
        RowBacked<byte[], byte[], KeyValueRows> store = context.rowStore(storeName);
        String topic = store.codec().topic();
        DefaultSerdes defaults = context.defaultSerdes();
        Serde<K> keySerde = defaults.key(join.keySerde());
        this.join = join;
        this.context = context;
        this.rows = store.rows();
        this.leftCodec = new StoreCodec<>(storeName, topic, keySerde, defaults.value(join.leftSerde()));
        this.rightCodec = new StoreCodec<>(storeName, topic, keySerde, defaults.value(join.rightSerde()));
        this.clock = context.clock(storeName);
        this.graceMs = join.windows().gracePeriodMs();
        JoinSpan left = join.span(Side.LEFT);
        JoinSpan right = join.kind().keeps(Side.RIGHT) ? join.span(Side.RIGHT) : left;
        this.longer = left.afterMs() >= right.afterMs() ? left : right;
        this.shorter = left.afterMs() >= right.afterMs() ? right : left;
        this.out = out;
        Tracer tracer = context.tracer();
        this.traces = tracer == null ? null : new WaitingContexts(tracer);
        try (RowIterator last = rows.range(null, null, false)) {
            this.restoredUpToMs = last.hasNext() ? timeOf(last.next()) : -1;
        }
        context.holdBy(clock, this);
        context.report(this::hold);
    }

    private @Nullable Hold hold() {
        long firstMs = all.peekFirstMs();
        long dueMs = Durations.sum(longer.lastMs(firstMs), Durations.sum(graceMs, 1));
        return firstMs == Long.MAX_VALUE ? null : Hold.of(Hold.Cause.JOIN_WINDOW, Hold.UNCOUNTED, clock.nowMs(), dueMs);
    }

    /** The one instance that both sides of the join use, or null if its records never wait. */
    @SuppressWarnings("unchecked") // Only this join has a store of that name.
    static <K, V> @Nullable Unmatched<K, ?, ?, V> sharedBy(
            WindowJoin<K, ?, ?, V> join, OperatorContext<K, V> context, Receiver<K, V> out) {
        String store = join.unmatchedStore();
        return store == null
                ? null
                : context.shared(store, Unmatched.class, () -> new Unmatched<>(join, store, context, out));
    }

    @Override
    public void release() {
        releaseDue(clock.nowMs(), new RecordHeaders(), out);
    }

    @Override
    public long oldestMs() {
        return all.findFirstMs();
    }

    /** Also a record that comes after its own window waits, since its partner may be just as late. */
    boolean mayStillMatch(Side side, long timestampMs) {
        return timestampMs > join.span(side).lastClosedMs(clock, graceMs);
    }

    @SuppressWarnings("unchecked") // The side says which of the two types the value has.
    void add(Side side, K key, Object value, long timestampMs, Headers headers) {
        byte[] rowKey = rowKey(side, key, timestampMs, headers);
        byte[] valueBytes = Objects.requireNonNull(
                side == Side.LEFT
                        ? leftCodec.valueBytes((L) value, headers)
                        : rightCodec.valueBytes((R) value, headers),
                "The value serializer of a join turned a value into null.");
        Row row = rows.get(rowKey);
        byte[] before = row == null ? EMPTY_LIST : Objects.requireNonNull(row.value());
        ByteBuffer list = ByteBuffer.allocate(before.length + Integer.BYTES + 1 + valueBytes.length);
        list.put(before).putInt(1 + valueBytes.length).put(side.code).put(valueBytes);
        if (traces != null) {
            traces.keep(rowKey, list.getInt(COUNT_AT), headers);
        }
        list.putInt(COUNT_AT, list.getInt(COUNT_AT) + 1);
        rows.put(rowKey, list.array(), timestampMs, Row.NO_HEADERS);
        all.add(timestampMs);
        if (join.span(side).afterMs() < longer.afterMs()) {
            sooner.add(timestampMs);
        }
    }

    /** Forgets the partners that an input has just found, if they were waiting. */
    void remove(Side side, K key, long partnerMs, long timestampMs, Headers headers) {
        if (join.kind().keeps(side) && partnerMs >= all.firstMs()) {
            byte[] rowKey = rowKey(side, key, partnerMs, headers);
            Row row = rows.get(rowKey);
            if (row != null) {
                if (traces != null) {
                    traces.forget(
                            rowKey,
                            ByteBuffer.wrap(Objects.requireNonNull(row.value())).getInt(COUNT_AT));
                }
                rows.put(rowKey, null, timestampMs, Row.NO_HEADERS);
            }
        }
    }

    /** For an input that has found partners. Half a commit may have left it waiting here, where they did not find it. */
    void forgetEarlierAttempt(Side side, K key, long timestampMs, Headers headers) {
        if (timestampMs <= restoredUpToMs) {
            remove(side, key, timestampMs, timestampMs, new RecordHeaders(headers));
        }
    }

    /**
     * Gives the results of all records whose windows have closed, oldest first. They take the headers of the input that
     * closed them, since their own are not stored.
     */
    void releaseDue(long inputMs, Headers headers, Receiver<K, V> out) {
        if (inputMs < clock.nowMs()) {
            return;
        }
        long longerMs = longer.lastClosedMs(clock, graceMs);
        all.release(longerMs, row -> release(row, inputMs, headers, out));
        if (shorter.afterMs() < longer.afterMs()) {
            sooner.release(shorter.lastClosedMs(clock, graceMs), row -> {
                if (!mayStillMatch(Side.of(row.key()[Long.BYTES]), timeOf(row))) {
                    release(row, inputMs, headers, out);
                }
            });
        }
    }

    private void release(Row row, long inputMs, Headers headers, Receiver<K, V> out) {
        byte[] rowKey = row.key();
        byte[] list = Objects.requireNonNull(row.value());
        // Deleted first: if the application skips failures, one bad row must not fail every later input.
        rows.put(rowKey, null, inputMs, Row.NO_HEADERS);
        emit(rowKey, list, timeOf(row), headers, out);
    }

    private void visit(long fromMs, long toMs, Predicate<Row> visitor) {
        rows.range(ByteBuffer.allocate(Long.BYTES).putLong(fromMs).array(), null, true)
                .visitWhile(visitor);
    }

    private static long timeOf(Row row) {
        return ByteBuffer.wrap(row.key()).getLong();
    }

    private void emit(byte[] rowKey, byte[] listBytes, long timestampMs, Headers closing, Receiver<K, V> out) {
        byte[] keyBytes = Arrays.copyOfRange(rowKey, KEY_AT, rowKey.length);
        ByteBuffer list = ByteBuffer.wrap(listBytes).position(EMPTY_LIST.length);
        for (int index = 0; list.hasRemaining(); index++) {
            Headers headers = traces == null ? closing : traces.take(rowKey, index, closing);
            byte[] value = new byte[list.getInt() - 1];
            Side side = Side.of(list.get());
            list.get(value);
            K key = null;
            L leftValue = null;
            R rightValue = null;
            InputCursor.Stored before = context.input().passOn(new InputCursor.Stored(keyBytes, value));
            try {
                key = leftCodec.key(keyBytes, headers);
                leftValue = side == Side.LEFT ? leftCodec.value(value, headers) : null;
                rightValue = side == Side.RIGHT ? rightCodec.value(value, headers) : null;
                out.accept(key, join.joiner().apply(key, leftValue, rightValue), timestampMs, headers);
            } catch (Exception e) {
                Record<?, ?> record = new Record<>(key, side == Side.LEFT ? leftValue : rightValue, timestampMs);
                context.failed(new InputCursor(), record, keyBytes, value, e);
            } finally {
                context.input().passOn(before);
            }
        }
    }

    private byte[] rowKey(Side side, K key, long timestampMs, Headers headers) {
        byte[] keyBytes = leftCodec.keyBytes(key, headers);
        return ByteBuffer.allocate(KEY_AT + keyBytes.length)
                .putLong(timestampMs)
                .put(side.code)
                .put(keyBytes)
                .array();
    }
}
