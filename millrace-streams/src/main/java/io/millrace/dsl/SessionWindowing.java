package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.operator.window.SessionAggregate;
import io.millrace.operator.window.WindowRule;
import io.millrace.state.Lifetime;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Merger;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Windows that grow and merge for as long as a key's records follow each other closely. */
record SessionWindowing<K, A>(SessionWindows windows, Merger<? super K, A> merger, EmitStrategy emit)
        implements Windowing<K, Windowed<K>, A> {
    @Override
    public DslStore store(Materialization<K, A, ?> options) {
        long neededMs = SessionAggregate.waitMs(windows);
        long retentionMs = options.retentionMs(neededMs);
        if (options.supplier() == null && retentionMs < neededMs) {
            throw new IllegalArgumentException(
                    ("Session store %s must retain its rows for at least the inactivity gap plus the grace. "
                                    + "The gap is %d ms and the grace %d ms, but the retention is %d ms.")
                            .formatted(options.name(), windows.inactivityGap(), windows.gracePeriodMs(), retentionMs));
        }
        return options.sessionStore(retentionMs, new Lifetime(0, SessionAggregate.keptMs(windows)), emit)
                .holding("sessions with a gap of " + windows.inactivityGap() + " ms");
    }

    @Override
    public <V> OperatorFactory<K, V, Windowed<K>, Change<A>> operator(
            Fold<K, V, A> fold, TableOutput output, String clock) {
        return (context, out) -> new SessionAggregate<>(
                context, out, windows, emitsOnClose(), fold, merger, output, context.clock(clock));
    }

    @Override
    public TableView<Windowed<K>, A> view(Materialization<K, A, ?> options) {
        return SessionAggregate.view(options.name());
    }

    @Override
    public Serde<Windowed<K>> resultKeySerde(Serde<K> keys) {
        return new WindowedSerdes.SessionWindowedSerde<>(keys);
    }

    @Override
    public Optional<WindowRule> rule() {
        return Optional.of(
                new WindowRule(WindowRule.Kind.SESSION, windows.gracePeriodMs(), windows.inactivityGap(), 0));
    }
}
