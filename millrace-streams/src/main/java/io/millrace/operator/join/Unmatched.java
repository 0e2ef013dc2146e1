package io.millrace.operator.join;

import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreCodec;
import io.millrace.support.DefaultSerdes;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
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
    private final Waiting left;
    private final Waiting right;

    /** What is known of one side's rows without reading them. */
    private static final class Waiting {
        final JoinSpan span;
        /** No row of the side is older than this. */
        long fromMs;

        Waiting(JoinSpan span) {
            this.span = span;
        }
    }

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
        this.left = new Waiting(join.span(Side.LEFT));
        this.right = join.kind().keeps(Side.RIGHT) ? new Waiting(join.span(Side.RIGHT)) : left;
        this.out = out;
        context.holdBy(clock, this);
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
        long fromMs = Math.min(left.fromMs, right.fromMs);
        if (fromMs != Long.MAX_VALUE) {
            try (RowIterator scan =
                    rows.range(ByteBuffer.allocate(Long.BYTES).putLong(fromMs).array(), null, true)) {
                fromMs = scan.hasNext() ? ByteBuffer.wrap(scan.next().key()).getLong() : Long.MAX_VALUE;
            }
            left.fromMs = Math.max(left.fromMs, fromMs);
            right.fromMs = Math.max(right.fromMs, fromMs);
        }
        return fromMs;
    }

    /** Also a record that comes after its own window waits, since its partner may be just as late. */
    boolean mayStillMatch(Side side, long timestampMs) {
        return !isDue(waiting(side), timestampMs);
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
        list.putInt(COUNT_AT, list.getInt(COUNT_AT) + 1);
        rows.put(rowKey, list.array(), timestampMs, Row.NO_HEADERS);
        waiting(side).fromMs = Math.min(waiting(side).fromMs, timestampMs);
    }

    /** Forgets the partners that an input has just found, if they were waiting. */
    void remove(Side side, K key, long partnerMs, long timestampMs, Headers headers) {
        if (join.kind().keeps(side) && partnerMs >= waiting(side).fromMs) {
            byte[] rowKey = rowKey(side, key, partnerMs, headers);
            if (rows.get(rowKey) != null) {
                rows.put(rowKey, null, timestampMs, Row.NO_HEADERS);
            }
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
        // Whatever is as old as a due row of the side that waits longer is due too, so the first pass takes both sides.
        Waiting longer = left.span.afterMs() >= right.span.afterMs() ? left : right;
        Waiting shorter = longer == left ? right : left;
        if (isDue(longer, longer.fromMs)) {
            longer.fromMs = release(longer, Math.min(longer.fromMs, shorter.fromMs), inputMs, headers, out);
            shorter.fromMs = Math.max(shorter.fromMs, longer.fromMs);
        }
        if (isDue(shorter, shorter.fromMs)) {
            shorter.fromMs = release(shorter, shorter.fromMs, inputMs, headers, out);
        }
    }

    /** Returns the time of the first row that is too young for the given side to be due. */
    private long release(Waiting until, long fromMs, long inputMs, Headers headers, Receiver<K, V> out) {
        try (RowIterator scan =
                rows.range(ByteBuffer.allocate(Long.BYTES).putLong(fromMs).array(), null, true)) {
            while (scan.hasNext()) {
                Row row = scan.next();
                byte[] rowKey = row.key();
                long timestampMs = ByteBuffer.wrap(rowKey).getLong();
                if (!isDue(until, timestampMs)) {
                    return timestampMs;
                }
                if (isDue(waiting(Side.of(rowKey[Long.BYTES])), timestampMs)) {
                    byte[] list = Objects.requireNonNull(row.value());
                    // Deleted first: if the application skips failures, one bad row must not fail every later input.
                    rows.put(rowKey, null, inputMs, Row.NO_HEADERS);
                    emit(Arrays.copyOfRange(rowKey, KEY_AT, rowKey.length), list, timestampMs, headers, out);
                }
            }
        }
        return Long.MAX_VALUE;
    }

    private void emit(byte[] keyBytes, byte[] listBytes, long timestampMs, Headers headers, Receiver<K, V> out) {
        ByteBuffer list = ByteBuffer.wrap(listBytes).position(EMPTY_LIST.length);
        while (list.hasRemaining()) {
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

    private boolean isDue(Waiting side, long timestampMs) {
        return side.span.isClosed(timestampMs, clock, graceMs);
    }

    private Waiting waiting(Side side) {
        return side == Side.LEFT ? left : right;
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
