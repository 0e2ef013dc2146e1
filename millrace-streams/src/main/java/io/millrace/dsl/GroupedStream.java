package io.millrace.dsl;

import static java.util.Objects.requireNonNull;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.TableOutput;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.CogroupedKStream;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.SessionWindowedKStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windows;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A grouped stream. Its windowed forms come back here to be counted, reduced or aggregated. */
final class GroupedStream<K, V> implements KGroupedStream<K, V> {
    private static final String AGGREGATE = "KSTREAM-AGGREGATE-";
    private static final String REDUCE = "KSTREAM-REDUCE-";

    final Dsl dsl;
    final @Nullable Serde<K> keySerde;

    private final @Nullable Serde<V> valueSerde;
    private final DslStream<K, V> stream;
    private final @Nullable String name;
    private final AutomaticRepartitions repartitions;

    GroupedStream(DslStream<K, V> stream, Grouping<K, V> grouping) {
        this.dsl = stream.dsl;
        this.stream = stream;
        this.name = grouping.name();
        this.keySerde = grouping.keySerde();
        this.valueSerde = grouping.valueSerde();
        this.repartitions = new AutomaticRepartitions(dsl);
    }

    @Override
    public KTable<K, Long> count(Named named) {
        return counted(Windowing.none(), named, Materialized.with(null, null));
    }

    @Override
    public KTable<K, Long> count(Named named, Materialized<K, Long, KeyValueStore<Bytes, byte[]>> materialized) {
        return counted(Windowing.none(), named, skippingANumber(materialized));
    }

    @Override
    public KTable<K, V> reduce(
            Reducer<V> reducer, Named named, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return reduced(Windowing.none(), reducer, named, materialized);
    }

    @Override
    public <VOut> KTable<K, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Named named,
            Materialized<K, VOut, KeyValueStore<Bytes, byte[]>> materialized) {
        return aggregated(Windowing.none(), initializer, aggregator, named, materialized);
    }

    @Override
    public <W extends Window> TimeWindowedKStream<K, V> windowedBy(Windows<W> windows) {
        return new FixedWindowedStream<>(this, requireNonNull(windows, "windows must not be null"));
    }

    @Override
    public TimeWindowedKStream<K, V> windowedBy(SlidingWindows windows) {
        return new SlidingWindowedStream<>(this, requireNonNull(windows, "windows must not be null"));
    }

    @Override
    public SessionWindowedKStream<K, V> windowedBy(SessionWindows windows) {
        return new SessionWindowedStream<>(this, requireNonNull(windows, "windows must not be null"));
    }

    @Override
    public <VOut> CogroupedKStream<K, VOut> cogroup(Aggregator<? super K, ? super V, VOut> aggregator) {
        return new Cogroup<K, VOut>(dsl).cogroup(this, aggregator);
    }

    /** A count that is given a nameless store wastes a number, on which the names of existing topics depend. */
    <S extends StateStore> Materialized<K, Long, S> skippingANumber(Materialized<K, Long, S> materialized) {
        new Materialization<>(dsl, materialized).orNamed(AGGREGATE);
        return materialized;
    }

    <R> KTable<R, Long> counted(Windowing<K, R, Long> windowing, Named named, Materialized<K, Long, ?> materialized) {
        return fold(windowing, Fold.count(), AGGREGATE, named, materialized, Serdes.Long());
    }

    <R> KTable<R, V> reduced(
            Windowing<K, R, V> windowing, Reducer<V> reducer, Named named, Materialized<K, V, ?> materialized) {
        return fold(
                windowing,
                Fold.reduce(requireNonNull(reducer, "reducer must not be null")),
                REDUCE,
                named,
                materialized,
                valueSerde);
    }

    <R, A> KTable<R, A> aggregated(
            Windowing<K, R, A> windowing,
            Initializer<A> initializer,
            Aggregator<? super K, ? super V, A> aggregator,
            Named named,
            Materialized<K, A, ?> materialized) {
        Fold<K, V, A> fold = new Fold<>(
                requireNonNull(initializer, "initializer must not be null"),
                requireNonNull(aggregator, "aggregator must not be null"));
        return fold(windowing, fold, AGGREGATE, named, materialized, null);
    }

    private <R, A> KTable<R, A> fold(
            Windowing<K, R, A> windowing,
            Fold<K, V, A> fold,
            String prefix,
            Named named,
            Materialized<K, A, ?> materialized,
            @Nullable Serde<A> aggregates) {
        Materialization<K, A, ?> options =
                new Materialization<>(dsl, materialized).orNamed(prefix).inheriting(keySerde, aggregates);
        String nodeName = dsl.names.node(named, prefix);
        DslStore store = windowing.store(options);
        TableOutput output = new TableOutput(store.name());
        OperatorFactory<K, V, R, Change<A>> operator = windowing.timedOperator(fold, output, store.name());
        DslNode parent = stream.rekeyed ? dsl.reuse(partitionedFor(options, repartitions)) : stream.node;
        DslNode node = dsl.operator(nodeName, List.of(parent), operator).bringing(store);
        return windowing.table(dsl, node, options, store, output);
    }

    /** The step from which an aggregation into this store gets its records, with equal keys in one task. */
    DslNode partitionedFor(Materialization<?, ?, ?> store, AutomaticRepartitions shared) {
        return stream.rekeyed
                ? shared.below(
                        stream.node,
                        name == null ? store.name() : name,
                        name != null || store.givenName() != null,
                        keySerde,
                        valueSerde)
                : stream.node;
    }
}
