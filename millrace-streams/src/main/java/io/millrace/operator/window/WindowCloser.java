package io.millrace.operator.window;

import io.millrace.metrics.Tally;
import io.millrace.node.Hold;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.Change;
import io.millrace.operator.RowCodec;
import io.millrace.state.InputCursor;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import io.millrace.state.WindowRows;
import io.millrace.support.Durations;
import io.millrace.time.DueTimes;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Emits each window's final result once event time has closed it, for every kind of window.
 *
 * <p>Windows close in the order in which their store files them, so one figure says what has been emitted: the close
 * time, which is committed under the store's name.
 */
final class WindowCloser<K, A> implements Holder {
    /** How far a scan looks past the closed windows for the next one. Until that is due, nothing is scanned. */
    private static final long LOOK_AHEAD_MS = 256;

    /** A store's windows, by the time under which it files them. */
    interface Index {
        String store();

        /** A window is closed once the close time is this far past the time under which it is filed. */
        long spanMs();

        RowIterator between(long fromMs, long toMs);

        long filedAtMs(Row row);

        Window window(Row row);

        long resultTimestampMs(Row row, RowCodec<?, ?> codec);
    }

    record ByStart(WindowRows rows, long sizeMs, long spanMs) implements Index {
        @Override
        public String store() {
            return rows.spec().name();
        }

        @Override
        public RowIterator between(long fromMs, long toMs) {
            return rows.byStart(fromMs, toMs);
        }

        @Override
        public long filedAtMs(Row row) {
            return row.startMs();
        }

        @Override
        public Window window(Row row) {
            return new TimeWindow(row.startMs(), row.startMs() + sizeMs);
        }

        // A store of plain values has no timestamp to give.
        @Override
        public long resultTimestampMs(Row row, RowCodec<?, ?> codec) {
            return Math.max(row.startMs(), codec.timestampMs(row));
        }
    }

    record ByEnd(SessionRows rows) implements Index {
        @Override
        public String store() {
            return rows.spec().name();
        }

        @Override
        public long spanMs() {
            return 1;
        }

        @Override
        public RowIterator between(long fromMs, long toMs) {
            return rows.byEnd(fromMs, toMs);
        }

        @Override
        public long filedAtMs(Row row) {
            return row.endMs();
        }

        @Override
        public Window window(Row row) {
            return new SessionWindow(row.startMs(), row.endMs());
        }

        @Override
        public long resultTimestampMs(Row row, RowCodec<?, ?> codec) {
            return row.endMs();
        }
    }

    private final OperatorContext<?, ?> context;
    private final Receiver<Windowed<K>, Change<A>> out;
    private final RowCodec<K, A> codec;
    private final EventClock clock;
    private final long waitMs;
    private final Index index;
    private final Tally emits;
    private long emittedCloseTimeMs;

    /** By the time under which they are filed. */
    private final DueTimes<Row> open;

    private long emitted;

    /** The close time runs {@code waitMs} behind the clock. */
    WindowCloser(
            OperatorContext<?, ?> context,
            Receiver<Windowed<K>, Change<A>> out,
            RowCodec<K, A> codec,
            EventClock clock,
            long waitMs,
            Index index) {
        this.context = context;
        this.out = out;
        this.codec = codec;
        this.clock = clock;
        this.waitMs = waitMs;
        this.index = index;
        this.emits = context.meters().finalEmits(context.nodeName());
        this.emittedCloseTimeMs = context.progress(index.store());
        this.open = new DueTimes<>(
                (fromMs, toMs, visitor) -> index.between(fromMs, toMs).visitWhile(visitor),
                index::filedAtMs,
                Math.max(0, emittedCloseTimeMs - index.spanMs() + 1),
                LOOK_AHEAD_MS);
        if (emittedCloseTimeMs >= 0) {
            // Kafka Streams commits the close time but no clock. What it has emitted must stay closed.
            clock.advanceTo(emittedCloseTimeMs + waitMs);
        }
        context.holdBy(clock, this);
        context.report(() -> Hold.of(
                Hold.Cause.WINDOW,
                Hold.UNCOUNTED,
                clock.nowMs(),
                Durations.sum(open.peekFirstMs(), Durations.sum(index.spanMs(), waitMs))));
    }

    @Override
    public void release() {
        emitClosed(new RecordHeaders());
    }

    @Override
    public long oldestMs() {
        return open.firstMs();
    }

    /** Notes a write to an open window that is filed under this time. */
    void expect(long filedAtMs) {
        open.add(filedAtMs);
    }

    /**
     * To be called when the clock has moved and before the next write, which could expire what has just closed.
     *
     * @param headers go with each result
     */
    void emitClosed(Headers headers) {
        long closeTimeMs = Math.max(-1, clock.closeTimeMs(waitMs));
        // A clock that has come back from the future leaves open again what is written to from now on.
        if (closeTimeMs == emittedCloseTimeMs) {
            return;
        }
        long lastClosedMs = closeTimeMs - index.spanMs();
        if (lastClosedMs >= open.firstMs()) {
            emitUpTo(lastClosedMs, headers);
        }
        emittedCloseTimeMs = closeTimeMs;
        context.progress(index.store(), closeTimeMs);
    }

    private void emitUpTo(long lastClosedMs, Headers headers) {

        long startNanos = emits.isOn() ? System.nanoTime() : 0;
        emitted = 0;
        open.release(lastClosedMs, row -> emit(row, headers));
        if (emits.isOn()) {
            emits.add(emitted, (double) (System.nanoTime() - startNanos) / 1e6);
        }
    }

    private void emit(Row row, Headers headers) {
        emitted++;
        long timestampMs = index.resultTimestampMs(row, codec);
        InputCursor.Stored before = context.input().passOn(new InputCursor.Stored(row.key(), row.value()));
        try {
            Windowed<K> key = new Windowed<>(codec.key(row, headers), index.window(row));
            out.accept(key, new Change<>(codec.value(row, headers), null), timestampMs, new RecordHeaders(headers));
        } catch (Exception e) {
            // Left to the input, a skipped failure would come again with every record, after the results before it.
            context.failed(new InputCursor(), new Record<>(null, null, timestampMs), row.key(), row.value(), e);
        } finally {
            context.input().passOn(before);
        }
    }
}
