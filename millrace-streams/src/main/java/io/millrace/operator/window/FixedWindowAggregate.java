package io.millrace.operator.window;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.LiveAggregates;
import io.millrace.operator.RowCodec;
import io.millrace.operator.TableOutput;
import io.millrace.state.Row;
import io.millrace.time.EventClock;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.Windows;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.jspecify.annotations.Nullable;

/** Aggregates in windows that follow from a record's timestamp alone: tumbling, hopping, unlimited or the user's own. */
public final class FixedWindowAggregate<K, V, A> implements Operator<K, V> {
    private final OperatorContext<Windowed<K>, Change<A>> context;
    private final Windows<?> windows;
    private final long graceMs;
    private final Fold<K, V, A> fold;
    private final EventClock clock;
    private final WindowWriter<K, A> table;
    private final @Nullable LiveAggregates<K, V, A> live;
    private final @Nullable WindowCloser<K, A> closer;

    public FixedWindowAggregate(
            OperatorContext<Windowed<K>, Change<A>> context,
            Receiver<Windowed<K>, Change<A>> out,
            Windows<?> windows,
            boolean emitsOnClose,
            Fold<K, V, A> fold,
            TableOutput output,
            EventClock clock) {
        this.context = context;
        this.windows = windows;
        this.graceMs = windows.gracePeriodMs();
        this.fold = fold;
        this.clock = clock;
        this.table = new WindowWriter<>(context, out, output, !emitsOnClose);

        this.live = LiveAggregates.of(context, table.live(), fold);
        this.closer = emitsOnClose ? table.closer(clock, graceMs, windows.size(), windows.size()) : null;
        CacheFlush.arrange(
                context,
                output,
                table.rows(),
                windows instanceof TimeWindows regular
                        ? () -> Math.floorDiv(
                                Math.max(-1, clock.closeTimeMs(graceMs)) - regular.sizeMs, regular.advanceMs)
                        : clock::nowMs);
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        if (key == null) {
            context.dropped("its key is null");
            return;
        }
        clock.observe(timestampMs);
        if (closer != null) {
            closer.emitClosed(headers);
        }
        byte[] keyBytes = null;
        if (windows instanceof TimeWindows regular) {
            // The same windows as windowsFor gives, without a map for each record.
            long sizeMs = regular.sizeMs;
            long advanceMs = regular.advanceMs;
            long firstStartMs = timestampMs < sizeMs ? 0 : ((timestampMs - sizeMs) / advanceMs + 1) * advanceMs;
            for (long startMs = firstStartMs; startMs <= timestampMs; startMs += advanceMs) {
                keyBytes = add(key, keyBytes, value, new TimeWindow(startMs, startMs + sizeMs), timestampMs, headers);
            }
        } else {
            for (Window window : windows.windowsFor(timestampMs).values()) {
                keyBytes = add(key, keyBytes, value, window, timestampMs, headers);
            }
        }
    }

    /** Takes and returns the key's bytes, which are null until the first open window needs them. */
    private byte @Nullable [] add(
            K key,
            byte @Nullable [] earlierBytes,
            @Nullable V value,
            Window window,
            long timestampMs,
            Headers headers) {
        if (clock.isClosed(window.end(), graceMs)) {
            context.late(window, timestampMs, clock.nowMs());
            return earlierBytes;
        }
        RowCodec<K, A> codec = table.codec();
        byte[] keyBytes = codec.keyBytesToWrite(key, earlierBytes, headers);
        if (live == null
                || !live.add(key, codec.keyBytesToWrite(key, keyBytes, headers), window.start(), value, timestampMs)) {
            Row row = table.rows().get(keyBytes, window.start());
            long resultMs = Math.max(timestampMs, codec.timestampMs(row));
            A old = fold.orInitial(codec.value(row, headers));
            table.write(key, keyBytes, window, fold.add(key, value, old), resultMs, headers);
        }
        if (closer != null) {
            closer.expect(window.start());
        }
        return keyBytes;
    }
}
