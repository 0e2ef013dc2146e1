package io.millrace.operator.window;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.RowCodec;
import io.millrace.operator.TableOutput;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.support.Durations;
import io.millrace.time.EventClock;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates in sliding windows, both of whose bounds are inclusive.
 *
 * <p>A window's content changes only where a record enters or leaves it. So each record has a <em>left</em> window that
 * ends with it, and a <em>right</em> window that starts just after it and is stored once it holds a record. Records
 * themselves are not kept: a new window starts from the aggregate of the nearest stored one, and a row's timestamp tells
 * its latest record. No window starts before the epoch, so the earliest records share the left window that starts at 0.
 */
public final class SlidingAggregate<K, V, A> implements Operator<K, V> {
    private static final long NONE = -1;

    private final OperatorContext<Windowed<K>, Change<A>> context;
    private final long sizeMs;
    private final long graceMs;
    private final Fold<K, V, A> fold;
    private final EventClock clock;
    private final WindowWriter<K, A> table;
    private final RowCodec<K, A> codec;
    private final @Nullable WindowCloser<K, A> closer;

    /** The key's windows around the current record, by start, as they were before it. At most 2 * size + 2. */
    private final List<Row> nearby = new ArrayList<>();

    public SlidingAggregate(
            OperatorContext<Windowed<K>, Change<A>> context,
            Receiver<Windowed<K>, Change<A>> out,
            SlidingWindows windows,
            boolean emitsOnClose,
            Fold<K, V, A> fold,
            TableOutput output,
            EventClock clock) {
        this.context = context;
        this.sizeMs = windows.timeDifferenceMs();
        this.graceMs = windows.gracePeriodMs();
        this.fold = fold;
        this.clock = clock;
        this.table = new WindowWriter<>(context, out, output, !emitsOnClose);
        this.codec = table.codec();
        this.closer = emitsOnClose ? table.closer(clock, graceMs, sizeMs, sizeMs + 1) : null;
        CacheFlush.arrange(context, output, table.rows(), clock::nowMs);
    }

    /** The retention that users must grant. */
    public static long retentionMs(SlidingWindows windows) {
        return Durations.sum(
                Durations.sum(windows.timeDifferenceMs(), windows.timeDifferenceMs()), windows.gracePeriodMs());
    }

    /** For how long a record's left window is needed: until its right window, which starts 1 ms after it ends, closes. */
    public static long keptMs(SlidingWindows windows) {
        return Durations.sum(retentionMs(windows), 2);
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        if (key == null || value == null) {
            context.dropped("its key or value is null");
            return;
        }
        clock.observe(timestampMs);
        if (closer != null) {
            closer.emitClosed(headers);
        }
        if (isClosed(timestampMs)) {
            late(timestampMs, timestampMs);
            return;
        }
        byte[] keyBytes = codec.keyBytes(key, headers);
        nearby.clear();
        long fromMs = Math.max(0, Math.max(0, timestampMs - sizeMs) - sizeMs);
        try (RowIterator found = table.rows().recall(keyBytes, fromMs, timestampMs + 1)) {
            while (found.hasNext()) {
                nearby.add(found.next());
            }
        }
        new Arrival(key, keyBytes, value, timestampMs, headers).apply();
    }

    private void late(long startMs, long timestampMs) {
        context.late(new TimeWindow(startMs, startMs + sizeMs), timestampMs, clock.nowMs());
    }

    private boolean isClosed(long startMs) {
        return clock.isClosed(startMs + sizeMs + 1, graceMs);
    }

    /** One record, and the writes that it causes. */
    private final class Arrival {
        private final K key;
        private final byte[] keyBytes;
        private final V value;
        private final long timestampMs;
        private final Headers headers;
        private final long leftStartMs;

        /** The windows that hold the record are those of {@code nearby} from {@code first} to before {@code end}. */
        private final int first;

        private final int end;

        Arrival(K key, byte[] keyBytes, V value, long timestampMs, Headers headers) {
            this.key = key;
            this.keyBytes = keyBytes;
            this.value = value;
            this.timestampMs = timestampMs;
            this.headers = headers;
            this.leftStartMs = Math.max(0, timestampMs - sizeMs);
            this.first = indexFrom(leftStartMs);
            this.end = indexFrom(timestampMs + 1);
        }

        // The writes are those that applications see as updates from Kafka Streams, in that order.
        // One is repeated where the previous record's right window is this record's left one.
        void apply() {
            Row left = isStored(leftStartMs) ? nearby.get(first) : null;
            if (timestampMs < sizeMs) {
                for (int i = left == null ? first : first + 1; i < end; i++) {
                    addTo(nearby.get(i).startMs(), nearby.get(i));
                }
                openOwnRightWindow();
                openRightWindowOf(latestBefore(left));
                addTo(leftStartMs, left);
                return;
            }
            for (int i = end - 1; i >= first; i--) {
                addTo(nearby.get(i).startMs(), nearby.get(i));
            }
            Row before = first == 0 ? left : nearby.get(first - 1);
            long previousMs = latestBefore(before);
            openRightWindowOf(previousMs);
            if (left == null) {
                addTo(leftStartMs, previousMs >= leftStartMs ? before : null);
            }
            openOwnRightWindow();
        }

        /** The time of the window's latest record, if that precedes this one. */
        private long latestBefore(@Nullable Row window) {
            long latestMs = codec.timestampMs(window);
            return latestMs < timestampMs ? latestMs : NONE;
        }

        /** Unless it is stored, the previous record's right window was empty until now. */
        private void openRightWindowOf(long previousMs) {
            if (previousMs != NONE && previousMs + 1 >= leftStartMs && !isStored(previousMs + 1)) {
                addTo(previousMs + 1, null);
            }
        }

        /** The last window that holds the record has the same later records as the record's right window. */
        private void openOwnRightWindow() {
            Row last = end > first && end == nearby.size() ? nearby.get(end - 1) : null;
            if (codec.timestampMs(last) > timestampMs) {
                write(timestampMs + 1, codec.value(last, headers), codec.timestampMs(last));
            }
        }

        private void addTo(long startMs, @Nullable Row base) {
            if (isClosed(startMs)) {
                late(startMs, timestampMs);
                return;
            }
            A old = fold.orInitial(codec.value(base, headers));
            write(startMs, fold.add(key, value, old), Math.max(timestampMs, codec.timestampMs(base)));
        }

        private void write(long startMs, @Nullable A result, long resultMs) {
            table.write(key, keyBytes, new TimeWindow(startMs, startMs + sizeMs), result, resultMs, headers);
            if (closer != null) {
                closer.expect(startMs);
            }
        }

        private boolean isStored(long startMs) {
            int index = indexFrom(startMs);
            return index < nearby.size() && nearby.get(index).startMs() == startMs;
        }

        private int indexFrom(long startMs) {
            int index = nearby.size();
            while (index > 0 && nearby.get(index - 1).startMs() >= startMs) {
                index--;
            }
            return index;
        }
    }
}
