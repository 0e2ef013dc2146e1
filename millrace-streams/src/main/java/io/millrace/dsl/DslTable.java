package io.millrace.dsl;

import static java.util.Objects.requireNonNull;

import io.millrace.operator.Change;
import io.millrace.operator.Derivation;
import io.millrace.operator.TableOperators;
import io.millrace.operator.TableOutput;
import io.millrace.operator.join.JoinKind;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.kstream.ValueTransformerWithKeySupplier;
import org.apache.kafka.streams.kstream.internals.KTableImpl;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** A table: the step whose records are its {@link Change}s, and what is known about its rows. A null serde stands for the default. */
final class DslTable<K, V> extends KTableImpl<K, Object, V> {
    private static final String FILTER = "KTABLE-FILTER-";
    private static final String MAP_VALUES = "KTABLE-MAPVALUES-";

    final Dsl dsl;
    final DslNode node;
    final @Nullable Serde<K> keySerde;
    final @Nullable Serde<V> valueSerde;
    final TableOrigin<K, V> origin;
    /** Whether the nearest store upstream is versioned, so that a change need not be the latest of its row. */
    final boolean versioned;

    private final @Nullable String queryableStoreName;

    DslTable(
            Dsl dsl,
            DslNode node,
            @Nullable Serde<K> keySerde,
            @Nullable Serde<V> valueSerde,
            TableOrigin<K, V> origin,
            boolean versioned,
            @Nullable String queryableStoreName) {
        this.dsl = dsl;
        this.node = node;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
        this.origin = origin;
        this.versioned = versioned;
        this.queryableStoreName = queryableStoreName;
    }

    /** A table that takes its serdes, its name and whether it is versioned from its store's options. */
    DslTable(Dsl dsl, DslNode node, Materialization<K, V, ?> store, TableOrigin<K, V> origin) {
        this(dsl, node, store.keySerde(), store.valueSerde(), origin, store.isVersioned(), store.givenName());
    }

    /** The table of the latest values of the parent's records. */
    static <K, V> DslTable<K, V> of(Dsl dsl, String name, DslNode parent, Materialization<K, V, ?> store) {
        TableOutput output = new TableOutput(null);
        DslNode node = dsl.operator(name, List.of(parent), TableOperators.source(output))
                .with(DslNode.Trait.OWNS_ROWS);
        return new DslTable<>(dsl, node, store, TableOrigin.storedOnDemand(node, output, store));
    }

    @Override
    public KTable<K, V> filter(Predicate<? super K, ? super V> predicate, Named named) {
        return filtered(predicate, named, Materialization.<K, V, StateStore>defaults(dsl));
    }

    @Override
    public KTable<K, V> filter(
            Predicate<? super K, ? super V> predicate,
            Named named,
            Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return filtered(predicate, named, new Materialization<>(dsl, materialized).orNamed(FILTER));
    }

    private KTable<K, V> filtered(
            Predicate<? super K, ? super V> predicate, Named named, Materialization<K, V, ?> store) {
        Derivation<K, V, V> filter =
                Derivation.filter(requireNonNull(predicate, "predicate must not be null"), versioned);
        DslTable<K, V> table = derive(dsl.names.node(named, FILTER), filter, store.passingOn(keySerde, valueSerde));
        table.node.with(DslNode.Trait.READS_OLD_VALUES);
        // Where old values come for free, they spare the deletions of rows that never passed.
        if (origin.sendOldValues(false)) {
            table.origin.sendOldValues(false);
        }
        return table;
    }

    @Override
    public <VR> KTable<K, VR> mapValues(ValueMapperWithKey<? super K, ? super V, ? extends VR> mapper, Named named) {
        return mapped(mapper, named, Materialization.<K, VR, StateStore>defaults(dsl));
    }

    @Override
    public <VR> KTable<K, VR> mapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends VR> mapper,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return mapped(mapper, named, new Materialization<>(dsl, materialized).orNamed(MAP_VALUES));
    }

    private <VR> KTable<K, VR> mapped(
            ValueMapperWithKey<? super K, ? super V, ? extends VR> mapper,
            Named named,
            Materialization<K, VR, ?> store) {
        Derivation<K, V, VR> map = Derivation.map(requireNonNull(mapper, "mapper must not be null"));
        return derive(dsl.names.node(named, MAP_VALUES), map, store.passingOn(keySerde, null));
    }

    @Override
    public <VR> KTable<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            String... stateStoreNames) {
        return transformed(
                transformerSupplier, Materialization.<K, VR, StateStore>defaults(dsl), null, stateStoreNames);
    }

    @Override
    public <VR> KTable<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            Named named,
            String... stateStoreNames) {
        return transformed(
                transformerSupplier,
                Materialization.<K, VR, StateStore>defaults(dsl),
                Names.of(named),
                stateStoreNames);
    }

    @Override
    public <VR> KTable<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized,
            Named named,
            String... stateStoreNames) {
        return transformed(
                transformerSupplier, new Materialization<>(dsl, materialized), Names.of(named), stateStoreNames);
    }

    private <VR> KTable<K, VR> transformed(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            Materialization<K, VR, ?> store,
            @Nullable String name,
            String[] stateStoreNames) {
        requireNonNull(transformerSupplier, "transformerSupplier must not be null");
        List<String> stores = List.of(requireNonNull(stateStoreNames, "stateStoreNames must not be null"));

        DslTable<K, VR> table = derive(
                dsl.names.node(name, "KTABLE-TRANSFORMVALUES-"),
                Derivation.<K, V, VR>transform(transformerSupplier),
                store.passingOn(keySerde, null));
        Set<StoreBuilder<?>> brought = transformerSupplier.stores();
        if (brought != null) {
            brought.forEach(table.node::bringing);
        }
        table.node.using(stores);
        return table;
    }

    // Without a name the store could not be queried, so there is none: lookups go to the parent. Having asked for one
    // still ends the table's being versioned.
    private <VR> DslTable<K, VR> derive(String name, Derivation<K, V, VR> derivation, Materialization<K, VR, ?> store) {
        TableOutput output = new TableOutput(null);
        DslNode below = dsl.operator(name, List.of(node), derivation.operator(output));
        if (store.givenName() != null) {
            return new DslTable<>(dsl, below, store, TableOrigin.storedOnDemand(below, output, store));
        }
        TableOrigin<K, VR> derived = TableOrigin.derived(output, origin, () -> derivation.over(origin.view()));
        return new DslTable<>(
                dsl, below, store.keySerde(), store.valueSerde(), derived, versioned && !store.wasGiven(), null);
    }

    @Override
    public KStream<K, V> toStream(Named named) {
        DslNode below =
                dsl.fixedKeyOperator(dsl.names.node(named, "KTABLE-TOSTREAM-"), node, TableOperators.<K, V>toStream());
        return new DslStream<>(dsl, below, keySerde, valueSerde, false);
    }

    @Override
    public KTable<K, V> suppress(Suppressed<? super K> suppressed) {
        return Suppressions.suppress(this, suppressed);
    }

    @Override
    public <KR, VR> KGroupedTable<KR, VR> groupBy(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KR, ? extends VR>> selector,
            Grouped<KR, VR> grouped) {
        requireNonNull(selector, "selector must not be null");
        Grouping<KR, VR> grouping = new Grouping<>(grouped);
        origin.sendOldValues(true);
        DslNode select = dsl.operator(
                        dsl.names.node(grouping.name(), "KTABLE-SELECT-"),
                        List.of(node),
                        TableOperators.<K, V, KR, VR>regroup(selector, versioned))
                .with(DslNode.Trait.READS_OLD_VALUES);
        return new GroupedTable<>(dsl, select, grouping);
    }

    @Override
    public <VO, VR> KTable<K, VR> join(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner, Named named) {
        return TableTableJoins.join(JoinKind.INNER, this, other, joiner, named, null);
    }

    @Override
    public <VO, VR> KTable<K, VR> join(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return TableTableJoins.join(
                JoinKind.INNER, this, other, joiner, named, new Materialization<>(dsl, materialized));
    }

    @Override
    public <VO, VR> KTable<K, VR> leftJoin(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner, Named named) {
        return TableTableJoins.join(JoinKind.LEFT, this, other, joiner, named, null);
    }

    @Override
    public <VO, VR> KTable<K, VR> leftJoin(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return TableTableJoins.join(
                JoinKind.LEFT, this, other, joiner, named, new Materialization<>(dsl, materialized));
    }

    @Override
    public <VO, VR> KTable<K, VR> outerJoin(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner, Named named) {
        return TableTableJoins.join(JoinKind.OUTER, this, other, joiner, named, null);
    }

    @Override
    public <VO, VR> KTable<K, VR> outerJoin(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return TableTableJoins.join(
                JoinKind.OUTER, this, other, joiner, named, new Materialization<>(dsl, materialized));
    }

    @Override
    public <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return ForeignKeyJoins.join(
                JoinKind.INNER, this, other, foreignKeyExtractor, joiner, tableJoined, materialized);
    }

    @Override
    public <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return ForeignKeyJoins.join(JoinKind.LEFT, this, other, foreignKeyExtractor, joiner, tableJoined, materialized);
    }

    @Override
    public @Nullable Serde<K> keySerde() {
        return keySerde;
    }

    @Override
    public @Nullable String queryableStoreName() {
        return queryableStoreName;
    }
}
