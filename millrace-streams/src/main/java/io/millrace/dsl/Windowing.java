package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Aggregates;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.StoredView;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.operator.window.WindowRule;
import io.millrace.time.Timing;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KTable;

/**
 * How one aggregation divides each key's records: not at all, or into some kind of window.
 *
 * @param <R> the key of the result
 * @param <A> the aggregate
 */
interface Windowing<K, R, A> {
    /** The store for the aggregates. Refuses a retention that is too short. */
    DslStore store(Materialization<K, A, ?> options);

    /**
     * The operator for one input; a cogroup has several on one store.
     *
     * @param clock the name of that operator's clock
     */
    <V> OperatorFactory<K, V, R, Change<A>> operator(Fold<K, V, A> fold, TableOutput output, String clock);

    default <V> OperatorFactory<K, V, R, Change<A>> timedOperator(
            Fold<K, V, A> fold, TableOutput output, String clock) {
        return operator(fold, output, clock)
                .timed(rule().map(rule -> rule.timing(clock, output.store(), emitsOnClose()))
                        .orElse(Timing.NONE));
    }

    TableView<R, A> view(Materialization<K, A, ?> options);

    Serde<R> resultKeySerde(Serde<K> keys);

    /** Empty without windows. */
    Optional<WindowRule> rule();

    EmitStrategy emit();

    default boolean emitsOnClose() {
        return emit().type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
    }

    static <K, A> Windowing<K, K, A> none() {
        return new Windowing<>() {
            @Override
            public DslStore store(Materialization<K, A, ?> options) {
                return options.keyValueStore();
            }

            @Override
            public <V> OperatorFactory<K, V, K, Change<A>> operator(
                    Fold<K, V, A> fold, TableOutput output, String clock) {
                return Aggregates.ofStream(fold, output);
            }

            @Override
            public TableView<K, A> view(Materialization<K, A, ?> options) {
                return new StoredView<>(options.name(), options.isVersioned());
            }

            @Override
            public Serde<K> resultKeySerde(Serde<K> keys) {
                return keys;
            }

            @Override
            public Optional<WindowRule> rule() {
                return Optional.empty();
            }

            @Override
            public EmitStrategy emit() {
                return EmitStrategy.onWindowUpdate();
            }
        };
    }

    /** The table of the results that this node sends. */
    default KTable<R, A> table(
            Dsl dsl, DslNode node, Materialization<K, A, ?> options, DslStore store, TableOutput output) {
        Serde<K> keys = options.keySerde();
        node.windowed = rule().map(rule -> new WindowedResults(rule, emitsOnClose(), store, output, keys));
        return new DslTable<>(
                dsl,
                node.with(DslNode.Trait.OWNS_ROWS),
                keys != null
                        ? resultKeySerde(keys)
                        : rule().isEmpty() ? null : new DefaultWindowedSerde<K, R>(this::resultKeySerde),
                options.valueSerde(),
                TableOrigin.stored(output, view(options)),
                options.isVersioned(),
                options.givenName());
    }
}
