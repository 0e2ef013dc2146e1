package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.operator.window.FixedWindowAggregate;
import io.millrace.operator.window.WindowRule;
import io.millrace.operator.window.WindowWriter;
import io.millrace.state.Lifetime;
import io.millrace.support.Durations;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.UnlimitedWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.apache.kafka.streams.kstream.Windows;

/** Tumbling, hopping and unlimited windows, and users' own {@link Windows}. */
record FixedWindowing<K, A>(Windows<?> windows, EmitStrategy emit) implements Windowing<K, Windowed<K>, A> {
    @Override
    public DslStore store(Materialization<K, A, ?> options) {
        long neededMs = windows.size() + windows.gracePeriodMs();
        long retentionMs = options.retentionMs(neededMs);
        if (options.supplier() == null && retentionMs < neededMs) {
            throw new IllegalArgumentException(
                    ("Window store %s must retain its rows for at least the window size plus the grace. "
                                    + "The size is %d ms and the grace %d ms, but the retention is %d ms.")
                            .formatted(options.name(), windows.size(), windows.gracePeriodMs(), retentionMs));
        }
        // For final results, Kafka Streams' own stores show each window for one more millisecond.
        boolean longer = emitsOnClose() && options.supplier() == null;
        long shownMs = longer ? Durations.sum(retentionMs, 1) : 0;
        return options.windowStore(
                        retentionMs, new Lifetime(shownMs, Math.max(shownMs, neededMs)), windows.size(), emit, false)
                .holding(layout());
    }

    private String layout() {
        String size = "windows of " + windows.size() + " ms";
        if (windows instanceof UnlimitedWindows unlimited) {
            return "an unlimited window from " + unlimited.startMs;
        }
        return windows instanceof TimeWindows time && time.advanceMs != time.sizeMs
                ? size + " that advance by " + time.advanceMs + " ms"
                : size;
    }

    @Override
    public <V> OperatorFactory<K, V, Windowed<K>, Change<A>> operator(
            Fold<K, V, A> fold, TableOutput output, String clock) {
        if (emitsOnClose() && !(windows instanceof TimeWindows)) {
            throw new IllegalArgumentException("Only TimeWindows and SlidingWindows can emit ON_WINDOW_CLOSE here.");
        }
        return (context, out) ->
                new FixedWindowAggregate<>(context, out, windows, emitsOnClose(), fold, output, context.clock(clock));
    }

    @Override
    public TableView<Windowed<K>, A> view(Materialization<K, A, ?> options) {
        return WindowWriter.view(options.name());
    }

    @Override
    public Serde<Windowed<K>> resultKeySerde(Serde<K> keys) {
        return new WindowedSerdes.TimeWindowedSerde<>(keys, windows.size());
    }

    @Override
    public Optional<WindowRule> rule() {
        return Optional.of(new WindowRule(
                WindowRule.Kind.FIXED,
                windows.gracePeriodMs(),
                windows.size(),
                windows instanceof TimeWindows regular ? regular.advanceMs : 0));
    }
}
