package io.millrace.operator;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.InputCursor;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.StoreCodec;
import io.millrace.state.WindowRows;
import io.millrace.support.Durations;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Passes a record unless another with its id has passed less than a span of event time before or after it.
 *
 * <p>Time is cut into windows of that span, so a window has at most one passed record for each id, and a duplicate's
 * original is in its own window or a neighbour. Ids are forgotten a window at a time, without any deletion.
 */
public final class Deduplication<K, V, I> implements Operator<K, V> {
    private static final byte VERSION = 1;
    private static final int ROW_BYTES = 1 + 2 * Long.BYTES + 3 * Integer.BYTES;
    private static final byte[] NO_ID = {};

    /**
     * What makes a duplicate.
     *
     * @param id null compares keys alone
     * @param keySerde null stands for the default
     */
    public record Rule<K, V, I>(
            @Nullable BiFunction<? super K, ? super V, ? extends I> id,
            @Nullable Serde<K> keySerde,
            Serde<I> idSerde,
            long withinMs) {
        /** A record of the window before the newest still finds its neighbours. */
        public long retentionMs() {
            return 2 * withinMs + 1;
        }
    }

    private final OperatorContext<K, V> context;
    private final Receiver<K, V> out;
    private final Rule<K, V, I> rule;
    private final WindowRows passed;
    private final StoreCodec<K, I> codec;

    /** Tells a replay of a source record from a second record that was made of it, as by a flatMap. Negative. */
    private final int run = ThreadLocalRandom.current().nextInt(Integer.MIN_VALUE, 0);

    private final Lineage lineage;

    private final LongAdder duplicates = new LongAdder();

    public Deduplication(OperatorContext<K, V> context, Receiver<K, V> out, Rule<K, V, I> rule, String store) {
        this.context = context;
        this.out = out;
        this.rule = rule;
        this.lineage = Lineage.of(context);
        RowBacked<byte[], byte[], WindowRows> opened = context.rowStore(store);
        this.passed = opened.rows();
        this.codec = new StoreCodec<>(
                store, opened.codec().topic(), context.defaultSerdes().key(rule.keySerde), rule.idSerde);
        // A record that is too old to be remembered passes, so nothing is dropped.
        passed.onExpiredWrite(() -> {});
        context.meters()
                .gauge(
                        context.nodeName(),
                        "duplicates-total",
                        "Records that were removed as duplicates",
                        duplicates::sum);
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        byte[] id = idOf(key, value, headers);
        long number = lineage.next(context.input());
        if (id == null || isFirst(id, timestampMs, number < 0 ? run : (int) (number >>> Integer.SIZE))) {
            out.accept(key, value, timestampMs, headers);
        } else {
            duplicates.increment();
        }
    }

    /** The key's length or -1, the key and the id. Null for a record that has no id. */
    private byte @Nullable [] idOf(@Nullable K key, @Nullable V value, Headers input) {
        // What the serdes add to the headers is not for the output.
        Headers headers = new RecordHeaders(input);
        byte[] keyBytes = key == null ? null : codec.keyBytes(key, headers);
        byte[] id = rule.id == null
                ? (keyBytes == null ? null : NO_ID)
                : codec.valueBytes(rule.id.apply(key, value), headers);
        if (id == null) {
            return null;
        }
        byte[] within = keyBytes == null ? NO_ID : keyBytes;
        return ByteBuffer.allocate(Integer.BYTES + within.length + id.length)
                .putInt(keyBytes == null ? -1 : within.length)
                .put(within)
                .put(id)
                .array();
    }

    /** @param mark the record's number in its {@link Lineage}, or else the run */
    private boolean isFirst(byte[] id, long timestampMs, int mark) {
        long startMs = timestampMs - timestampMs % rule.withinMs;
        if (isDuplicate(id, startMs - rule.withinMs, timestampMs, mark)
                || isDuplicate(id, Durations.sum(startMs, rule.withinMs), timestampMs, mark)
                || isDuplicate(id, startMs, timestampMs, mark)) {
            return false;
        }
        InputCursor input = context.input();
        byte[] row = ByteBuffer.allocate(ROW_BYTES)
                .put(VERSION)
                .putLong(timestampMs)
                .putLong(input.offset())
                .putInt(Objects.hashCode(input.topic()))
                .putInt(context.rewinds())
                .putInt(mark)
                .array();
        passed.offer(id, startMs, row, timestampMs, Row.NO_HEADERS);
        return true;
    }

    private boolean isDuplicate(byte[] id, long startMs, long timestampMs, int mark) {
        Row row = startMs < 0 ? null : passed.get(id, startMs);
        if (row == null) {
            return false;
        }
        ByteBuffer first = RowVersions.after(VERSION, row.value(), passed.spec().name());
        long firstMs = first.getLong();
        long offset = first.getLong();
        InputCursor input = context.input();
        boolean sameSource =
                first.getInt() == Objects.hashCode(input.topic()) && offset == input.offset() && offset >= 0;
        // Behind a repartition, a rewind brings a record again under another offset.
        boolean rewound = first.getInt() != context.rewinds();
        int firstMark = first.getInt();
        boolean byRun = mark < 0 && firstMark < 0;
        boolean again = byRun ? (rewound || firstMark != mark) : firstMark == mark;
        boolean itself = sameSource ? again : rewound && firstMs == timestampMs;
        return !itself && Math.abs(timestampMs - firstMs) < rule.withinMs;
    }
}
