package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.operator.window.SlidingAggregate;
import io.millrace.operator.window.WindowRule;
import io.millrace.operator.window.WindowWriter;
import io.millrace.state.Lifetime;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Windows that records open as they enter and leave a fixed span of time. */
record SlidingWindowing<K, A>(SlidingWindows windows, EmitStrategy emit) implements Windowing<K, Windowed<K>, A> {
    @Override
    public DslStore store(Materialization<K, A, ?> options) {
        long neededMs = SlidingAggregate.retentionMs(windows);
        long retentionMs = options.retentionMs(neededMs);
        if (options.supplier() == null && retentionMs < neededMs) {
            throw new IllegalArgumentException(
                    ("Window store %s must retain its rows for at least twice the time difference plus the grace. "
                                    + "The difference is %d ms and the grace %d ms, but the retention is %d ms.")
                            .formatted(
                                    options.name(), windows.timeDifferenceMs(), windows.gracePeriodMs(), retentionMs));
        }
        return options.windowStore(
                        retentionMs,
                        new Lifetime(0, SlidingAggregate.keptMs(windows)),
                        windows.timeDifferenceMs(),
                        emit,
                        true)
                .holding("sliding windows of " + windows.timeDifferenceMs() + " ms");
    }

    @Override
    public <V> OperatorFactory<K, V, Windowed<K>, Change<A>> operator(
            Fold<K, V, A> fold, TableOutput output, String clock) {
        return (context, out) ->
                new SlidingAggregate<>(context, out, windows, emitsOnClose(), fold, output, context.clock(clock));
    }

    @Override
    public TableView<Windowed<K>, A> view(Materialization<K, A, ?> options) {
        return WindowWriter.view(options.name());
    }

    @Override
    public Serde<Windowed<K>> resultKeySerde(Serde<K> keys) {
        return new WindowedSerdes.TimeWindowedSerde<>(keys, windows.timeDifferenceMs());
    }

    @Override
    public Optional<WindowRule> rule() {
        return Optional.of(
                new WindowRule(WindowRule.Kind.SLIDING, windows.gracePeriodMs(), windows.timeDifferenceMs(), 0));
    }
}
