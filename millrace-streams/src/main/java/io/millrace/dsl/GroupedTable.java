package io.millrace.dsl;

import static java.util.Objects.requireNonNull;

import io.millrace.operator.Aggregates;
import io.millrace.operator.Change;
import io.millrace.operator.ChangeSerde;
import io.millrace.operator.Fold;
import io.millrace.operator.TableOutput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.KGroupedTable;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A table whose changes have been assigned to groups, which meet behind a repartition topic. */
final class GroupedTable<K, V> implements KGroupedTable<K, V> {
    private static final String AGGREGATE = "KTABLE-AGGREGATE-";

    private final Dsl dsl;
    private final DslNode select;
    private final @Nullable String name;
    private final @Nullable Serde<K> keySerde;
    private final @Nullable Serde<V> valueSerde;
    private final Map<String, DslNode> repartitionByTopic = new HashMap<>();

    GroupedTable(Dsl dsl, DslNode select, Grouping<K, V> grouping) {
        this.dsl = dsl;
        this.select = select;
        this.name = grouping.name();
        this.keySerde = grouping.keySerde();
        this.valueSerde = grouping.valueSerde();
    }

    @Override
    public KTable<K, Long> count(Named named, Materialized<K, Long, KeyValueStore<Bytes, byte[]>> materialized) {
        return fold(Fold.count(), (key, value, count) -> count - 1, AGGREGATE, named, materialized, Serdes.Long());
    }

    @Override
    public KTable<K, V> reduce(
            Reducer<V> adder,
            Reducer<V> subtractor,
            Named named,
            Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        requireNonNull(adder, "adder must not be null");
        requireNonNull(subtractor, "subtractor must not be null");
        return fold(
                Fold.reduce(adder),
                (key, value, reduced) -> subtractor.apply(reduced, value),
                "KTABLE-REDUCE-",
                named,
                materialized,
                valueSerde);
    }

    @Override
    public <VR> KTable<K, VR> aggregate(
            Initializer<VR> initializer,
            Aggregator<? super K, ? super V, VR> adder,
            Aggregator<? super K, ? super V, VR> subtractor,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        Fold<K, V, VR> fold = new Fold<>(
                requireNonNull(initializer, "initializer must not be null"),
                requireNonNull(adder, "adder must not be null"));
        return fold(
                fold, requireNonNull(subtractor, "subtractor must not be null"), AGGREGATE, named, materialized, null);
    }

    private <A> KTable<K, A> fold(
            Fold<K, V, A> fold,
            Aggregator<? super K, ? super V, A> subtractor,
            String prefix,
            Named named,
            Materialized<K, A, ?> materialized,
            @Nullable Serde<A> aggregates) {
        String given = Names.of(named);
        Materialization<K, A, ?> options =
                new Materialization<>(dsl, materialized).orNamed(AGGREGATE).inheriting(keySerde, aggregates);
        String sink = dsl.names.node(given, "-sink", Sinks.SINK);
        String source = dsl.names.node(given, "-source", Sources.SOURCE);
        String topic = (name == null ? options.name() : name) + Repartition.SUFFIX;

        DslNode parent = dsl.reuse(
                repartitionByTopic.computeIfAbsent(topic, first -> repartition(new TopicHop(topic, sink, source))));
        TableOutput output = new TableOutput(options.name());
        DslNode node = dsl.operator(
                dsl.names.node(given, prefix), List.of(parent), Aggregates.ofTable(fold, subtractor, output));
        DslStore store = options.keyValueStore();
        return Windowing.<K, A>none().table(dsl, node.bringing(store), options, store, output);
    }

    private DslNode repartition(TopicHop hop) {
        DslNode.Writer writer = (node, graph) -> {
            Serde<Change<V>> changes =
                    Serdes.serdeFrom(ChangeSerde.serializer(valueSerde), ChangeSerde.deserializer(valueSerde));
            hop.write(graph, node.parentNames(), keySerde, changes, null, OptionalInt.empty());
        };
        return dsl.add(hop.source(), List.of(select), writer).with(DslNode.Trait.SOURCE);
    }
}
