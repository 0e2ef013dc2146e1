package io.millrace.operator.window;

import io.millrace.node.Hold;
import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.BufferEntry;
import io.millrace.operator.Change;
import io.millrace.operator.RowVersions;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreCodec;
import io.millrace.support.Durations;
import io.millrace.time.DueTimes;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Turns a windowed table's updates into early results at an interval, and a final one when the window closes.
 *
 * <p>Each open window has a row with its latest update. One that is owed an early result also has a mark, so that an
 * interval costs only as much as has changed. Both are ordered by the window's end, and nothing else is on the heap.
 */
public final class Trigger<K, V, R> implements Operator<Windowed<K>, Change<V>>, Holder {
    /** Makes each kind of result. */
    public record Results<V, R>(Function<V, R> early, Function<V, R> last, R retracted) {}

    // A row's key is one of these two, the window's end and start, and the key.
    private static final byte UPDATE = 0;
    private static final byte MARK = 1;
    private static final int END_AT = 1;
    private static final int START_AT = END_AT + Long.BYTES;
    private static final int KEY_AT = START_AT + Long.BYTES;

    // An update's value is the version, whether the window has had a result, and a buffer entry.
    private static final byte VERSION = 1;
    private static final int SHOWN_AT = 1;
    private static final int ENTRY_AT = 2;
    private static final byte[] MARKED = {VERSION};

    private final OperatorContext<Windowed<K>, R> context;
    private final Receiver<Windowed<K>, R> out;
    private final WindowRule rule;
    private final long waitMs;
    private final Results<V, R> results;
    private final KeyValueRows rows;
    private final StoreCodec<K, V> codec;
    private final EventClock clock;

    /** By their end. */
    private final DueTimes<Row> open;

    public Trigger(
            OperatorContext<Windowed<K>, R> context,
            Receiver<Windowed<K>, R> out,
            WindowRule rule,
            long intervalMs,
            String storeName,
            Results<V, R> results) {
        RowBacked<K, V, KeyValueRows> store = context.rowStore(storeName);
        this.context = context;
        this.out = out;
        this.rule = rule;
        this.waitMs = rule.waitMs();
        this.results = results;
        this.rows = store.rows();
        this.codec = store.codec();
        this.clock = context.clock(storeName);
        this.open = DueTimes.of(
                (fromMs, toMs, visitor) -> store.rows()
                        .range(
                                ByteBuffer.allocate(START_AT)
                                        .put(UPDATE)
                                        .putLong(fromMs)
                                        .array(),
                                new byte[] {MARK},
                                true)
                        .visitWhile(visitor),
                row -> ByteBuffer.wrap(row.key()).getLong(END_AT));
        context.holdBy(clock, this);
        context.report(() ->
                Hold.of(Hold.Cause.WINDOW, Hold.UNCOUNTED, clock.nowMs(), Durations.sum(open.peekFirstMs(), waitMs)));

        context.schedule(Duration.ofMillis(intervalMs), PunctuationType.WALL_CLOCK_TIME, nowMs -> emitMarked());
    }

    @Override
    public void accept(@Nullable Windowed<K> key, @Nullable Change<V> change, long timestampMs, Headers headers) {
        Window window = Objects.requireNonNull(key).window();
        byte[] keyBytes = codec.keyBytes(key.key(), headers);
        byte[] valueBytes = codec.valueBytes(Objects.requireNonNull(change).newValue(), headers);
        byte[] rowKey = ByteBuffer.allocate(KEY_AT + keyBytes.length)
                .put(UPDATE)
                .putLong(window.end())
                .putLong(window.start())
                .put(keyBytes)
                .array();
        Row row = rows.get(rowKey);
        boolean shown = row != null && valueOf(row)[SHOWN_AT] != 0;
        if (valueBytes != null || shown) {
            byte[] entry = new BufferEntry(context.input(), null, null, valueBytes, 0).toBytes();
            write(
                    rowKey,
                    ByteBuffer.allocate(ENTRY_AT + entry.length)
                            .put(VERSION)
                            .put((byte) (shown ? 1 : 0))
                            .put(entry)
                            .array());
            mark(rowKey, true);
            open.add(window.end());
        } else if (row != null) {
            forget(rowKey);
        }
        clock.observe(timestampMs);
        release();
    }

    @Override
    public long oldestMs() {
        return open.firstMs() - rule.sizeMs();
    }

    @Override
    public void release() {
        open.release(clock.closeTimeMs(waitMs), row -> {
            BufferEntry entry = entryOf(valueOf(row));
            forget(row.key());
            emit(row.key(), entry, results.last());
        });
    }

    private void emitMarked() {
        try (RowIterator marks = rows.range(new byte[] {MARK}, null, true)) {
            while (marks.hasNext()) {
                byte[] rowKey = as(UPDATE, marks.next().key());
                mark(rowKey, false);
                Row row = rows.get(rowKey);
                // A crash under at-least-once can leave a mark whose row has gone.
                if (row != null) {
                    emitEarly(rowKey, valueOf(row).clone());
                }
            }
        }
    }

    private void emitEarly(byte[] rowKey, byte[] value) {
        BufferEntry entry = entryOf(value);
        if (entry.newValue() == null) {
            write(rowKey, null);
        } else if (value[SHOWN_AT] == 0) {
            value[SHOWN_AT] = 1;
            write(rowKey, value);
        }
        emit(rowKey, entry, results.early());
    }

    private void emit(byte[] rowKey, BufferEntry entry, Function<V, R> result) {
        long endMs = ByteBuffer.wrap(rowKey).getLong(END_AT);
        long startMs = ByteBuffer.wrap(rowKey).getLong(START_AT);
        Window window = rule.kind() == WindowRule.Kind.SESSION
                ? new SessionWindow(startMs, endMs)
                : new TimeWindow(startMs, endMs);
        byte[] keyBytes = Arrays.copyOfRange(rowKey, KEY_AT, rowKey.length);
        long timestampMs = entry.input().timestamp();
        Headers headers = entry.input().headers();
        InputCursor input = context.input();
        InputCursor resume = input.copy();
        input.moveTo(entry.input());
        InputCursor.Stored before = input.passOn(new InputCursor.Stored(keyBytes, entry.newValue()));
        try {
            V value = codec.value(entry.newValue(), headers);
            out.accept(
                    new Windowed<>(codec.key(keyBytes, headers), window),
                    value == null ? results.retracted() : result.apply(value),
                    timestampMs,
                    headers);
        } catch (Exception e) {
            context.failed(entry.input(), new Record<>(null, null, timestampMs), keyBytes, entry.newValue(), e);
        } finally {
            input.passOn(before);
            input.moveTo(resume);
        }
    }

    private byte[] valueOf(Row row) {
        return RowVersions.after(VERSION, row.value(), rows.spec().name()).array();
    }

    private static BufferEntry entryOf(byte[] value) {
        return BufferEntry.fromBytes(Arrays.copyOfRange(value, ENTRY_AT, value.length));
    }

    private void forget(byte[] rowKey) {
        write(rowKey, null);
        mark(rowKey, false);
    }

    private void mark(byte[] rowKey, boolean marked) {
        byte[] markKey = as(MARK, rowKey);
        if (marked != (rows.get(markKey) != null)) {
            write(markKey, marked ? MARKED : null);
        }
    }

    private static byte[] as(byte kind, byte[] rowKey) {
        byte[] key = rowKey.clone();
        key[0] = kind;
        return key;
    }

    private void write(byte[] rowKey, byte @Nullable [] value) {
        rows.put(rowKey, value, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }
}
