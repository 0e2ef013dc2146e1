package org.apache.kafka.streams.kstream;

import io.millrace.compat.RemovedFromKTable;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The latest value of each key, kept up to date by a stream of changes in which a null value deletes the row. A derived
 * table can be queried if its {@link Materialized} has a name.
 */
public interface KTable<K, V> extends RemovedFromKTable<K, V> {
    /** See {@link #filter(Predicate, Named)}. */
    default KTable<K, V> filter(Predicate<? super K, ? super V> predicate) {
        return filter(predicate, Named.generated());
    }

    /** Keeps the rows that match. A row that stops matching is deleted from the result. */
    KTable<K, V> filter(Predicate<? super K, ? super V> predicate, Named named);

    /** See {@link #filter(Predicate, Named, Materialized)}. */
    default KTable<K, V> filter(
            Predicate<? super K, ? super V> predicate, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return filter(predicate, Named.generated(), materialized);
    }

    /** As {@link #filter(Predicate, Named)}, with serdes or a store for the result. */
    KTable<K, V> filter(
            Predicate<? super K, ? super V> predicate,
            Named named,
            Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized);

    /** The opposite of {@link #filter(Predicate, Named)}. */
    default KTable<K, V> filterNot(Predicate<? super K, ? super V> predicate) {
        return filter(Adapters.not(predicate), Named.generated());
    }

    /** The opposite of {@link #filter(Predicate, Named)}. */
    default KTable<K, V> filterNot(Predicate<? super K, ? super V> predicate, Named named) {
        return filter(Adapters.not(predicate), named);
    }

    /** The opposite of {@link #filter(Predicate, Named, Materialized)}. */
    default KTable<K, V> filterNot(
            Predicate<? super K, ? super V> predicate, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return filter(Adapters.not(predicate), Named.generated(), materialized);
    }

    /** The opposite of {@link #filter(Predicate, Named, Materialized)}. */
    default KTable<K, V> filterNot(
            Predicate<? super K, ? super V> predicate,
            Named named,
            Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return filter(Adapters.not(predicate), named, materialized);
    }

    /** See {@link #mapValues(ValueMapperWithKey, Named)}. */
    default <VR> KTable<K, VR> mapValues(ValueMapper<? super V, ? extends VR> mapper) {
        return mapValues(Adapters.withKey(mapper), Named.generated());
    }

    /** See {@link #mapValues(ValueMapperWithKey, Named)}. */
    default <VR> KTable<K, VR> mapValues(ValueMapper<? super V, ? extends VR> mapper, Named named) {
        return mapValues(Adapters.withKey(mapper), named);
    }

    /** See {@link #mapValues(ValueMapperWithKey, Named)}. */
    default <VR> KTable<K, VR> mapValues(ValueMapperWithKey<? super K, ? super V, ? extends VR> mapper) {
        return mapValues(mapper, Named.generated());
    }

    /**
     * Gives each row a new value. Deletes pass without a call. The mapper may run again whenever a row is looked up, so
     * it should have no side effects.
     */
    <VR> KTable<K, VR> mapValues(ValueMapperWithKey<? super K, ? super V, ? extends VR> mapper, Named named);

    /** See {@link #mapValues(ValueMapperWithKey, Named, Materialized)}. */
    default <VR> KTable<K, VR> mapValues(
            ValueMapper<? super V, ? extends VR> mapper,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return mapValues(Adapters.withKey(mapper), Named.generated(), materialized);
    }

    /** See {@link #mapValues(ValueMapperWithKey, Named, Materialized)}. */
    default <VR> KTable<K, VR> mapValues(
            ValueMapper<? super V, ? extends VR> mapper,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return mapValues(Adapters.withKey(mapper), named, materialized);
    }

    /** See {@link #mapValues(ValueMapperWithKey, Named, Materialized)}. */
    default <VR> KTable<K, VR> mapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends VR> mapper,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return mapValues(mapper, Named.generated(), materialized);
    }

    /** As {@link #mapValues(ValueMapperWithKey, Named)}, with serdes or a store for the result. */
    <VR> KTable<K, VR> mapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends VR> mapper,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #toStream(Named)}. */
    default KStream<K, V> toStream() {
        return toStream(Named.generated());
    }

    /** The table's changes as a stream, in which a delete is a null value. */
    KStream<K, V> toStream(Named named);

    /** See {@link #toStream(KeyValueMapper, Named)}. */
    default <KR> KStream<KR, V> toStream(KeyValueMapper<? super K, ? super V, ? extends KR> mapper) {
        return toStream(mapper, Named.generated());
    }

    /** The table's changes as a stream with new keys. */
    default <KR> KStream<KR, V> toStream(KeyValueMapper<? super K, ? super V, ? extends KR> mapper, Named named) {
        return toStream(named).selectKey(mapper);
    }

    /**
     * Holds updates back and emits only the latest of each key. Only event time releases them, so nothing is emitted
     * while no records arrive. Not for versioned tables.
     */
    KTable<K, V> suppress(Suppressed<? super K> suppressed);

    /** See {@link #transformValues(ValueTransformerWithKeySupplier, Materialized, Named, String...)}. */
    default <VR> KTable<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            String... stateStoreNames) {
        return transformValues(transformerSupplier, Materialized.defaults(), Named.generated(), stateStoreNames);
    }

    /** See {@link #transformValues(ValueTransformerWithKeySupplier, Materialized, Named, String...)}. */
    default <VR> KTable<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            Named named,
            String... stateStoreNames) {
        return transformValues(transformerSupplier, Materialized.defaults(), named, stateStoreNames);
    }

    /** See {@link #transformValues(ValueTransformerWithKeySupplier, Materialized, Named, String...)}. */
    default <VR> KTable<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized,
            String... stateStoreNames) {
        return transformValues(transformerSupplier, materialized, Named.generated(), stateStoreNames);
    }

    /**
     * Gives each row a new value with a transformer that can use the named stores. Unless the result has a named store,
     * the transformer also runs for lookups and old values.
     */
    <VR> KTable<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> transformerSupplier,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized,
            Named named,
            String... stateStoreNames);

    /** See {@link #groupBy(KeyValueMapper, Grouped)}. */
    default <KR, VR> KGroupedTable<KR, VR> groupBy(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KR, ? extends VR>> selector) {
        return groupBy(selector, Grouped.defaults());
    }

    /** Groups the rows by a new key, through a repartition topic, ready to aggregate. */
    <KR, VR> KGroupedTable<KR, VR> groupBy(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KR, ? extends VR>> selector,
            Grouped<KR, VR> grouped);

    /** See {@link #join(KTable, ValueJoiner, Named)}. */
    default <VO, VR> KTable<K, VR> join(KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner) {
        return join(other, joiner, Named.generated());
    }

    /** Has a row for each key that is in both tables, and follows changes of either. Both must be partitioned alike. */
    <VO, VR> KTable<K, VR> join(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner, Named named);

    /** See {@link #join(KTable, ValueJoiner, Named, Materialized)}. */
    default <VO, VR> KTable<K, VR> join(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return join(other, joiner, Named.generated(), materialized);
    }

    /** As {@link #join(KTable, ValueJoiner, Named)}, with serdes or a store for the result. */
    <VO, VR> KTable<K, VR> join(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #leftJoin(KTable, ValueJoiner, Named)}. */
    default <VO, VR> KTable<K, VR> leftJoin(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner) {
        return leftJoin(other, joiner, Named.generated());
    }

    /**
     * Has a row for each key of this table, joined with null where the other has none. Both must be partitioned alike.
     */
    <VO, VR> KTable<K, VR> leftJoin(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner, Named named);

    /** See {@link #leftJoin(KTable, ValueJoiner, Named, Materialized)}. */
    default <VO, VR> KTable<K, VR> leftJoin(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return leftJoin(other, joiner, Named.generated(), materialized);
    }

    /** As {@link #leftJoin(KTable, ValueJoiner, Named)}, with serdes or a store for the result. */
    <VO, VR> KTable<K, VR> leftJoin(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #outerJoin(KTable, ValueJoiner, Named)}. */
    default <VO, VR> KTable<K, VR> outerJoin(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner) {
        return outerJoin(other, joiner, Named.generated());
    }

    /** Has a row for each key of either table, joined with null where one has none. Both must be partitioned alike. */
    <VO, VR> KTable<K, VR> outerJoin(
            KTable<K, VO> other, ValueJoiner<? super V, ? super VO, ? extends VR> joiner, Named named);

    /** See {@link #outerJoin(KTable, ValueJoiner, Named, Materialized)}. */
    default <VO, VR> KTable<K, VR> outerJoin(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return outerJoin(other, joiner, Named.generated(), materialized);
    }

    /** As {@link #outerJoin(KTable, ValueJoiner, Named)}, with serdes or a store for the result. */
    <VO, VR> KTable<K, VR> outerJoin(
            KTable<K, VO> other,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #join(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner) {
        return join(
                other, Adapters.withKey(foreignKeyExtractor), joiner, TableJoined.defaults(), Materialized.defaults());
    }

    /** See {@link #join(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner) {
        return join(other, foreignKeyExtractor, joiner, TableJoined.defaults(), Materialized.defaults());
    }

    /** See {@link #join(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined) {
        return join(other, Adapters.withKey(foreignKeyExtractor), joiner, tableJoined, Materialized.defaults());
    }

    /** See {@link #join(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined) {
        return join(other, foreignKeyExtractor, joiner, tableJoined, Materialized.defaults());
    }

    /** See {@link #join(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return join(other, Adapters.withKey(foreignKeyExtractor), joiner, TableJoined.defaults(), materialized);
    }

    /** See {@link #join(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return join(other, foreignKeyExtractor, joiner, TableJoined.defaults(), materialized);
    }

    /** See {@link #join(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return join(other, Adapters.withKey(foreignKeyExtractor), joiner, tableJoined, materialized);
    }

    /**
     * Joins each row with the other table's row for the foreign key that it holds, and follows changes of either. A row
     * with a null or unknown foreign key has no result. The tables may be partitioned differently.
     */
    <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #leftJoin(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner) {
        return leftJoin(
                other, Adapters.withKey(foreignKeyExtractor), joiner, TableJoined.defaults(), Materialized.defaults());
    }

    /** See {@link #leftJoin(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner) {
        return leftJoin(other, foreignKeyExtractor, joiner, TableJoined.defaults(), Materialized.defaults());
    }

    /** See {@link #leftJoin(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined) {
        return leftJoin(other, Adapters.withKey(foreignKeyExtractor), joiner, tableJoined, Materialized.defaults());
    }

    /** See {@link #leftJoin(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined) {
        return leftJoin(other, foreignKeyExtractor, joiner, tableJoined, Materialized.defaults());
    }

    /** See {@link #leftJoin(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return leftJoin(other, Adapters.withKey(foreignKeyExtractor), joiner, TableJoined.defaults(), materialized);
    }

    /** See {@link #leftJoin(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return leftJoin(other, foreignKeyExtractor, joiner, TableJoined.defaults(), materialized);
    }

    /** See {@link #leftJoin(KTable, BiFunction, ValueJoiner, TableJoined, Materialized)}. */
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            Function<? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return leftJoin(other, Adapters.withKey(foreignKeyExtractor), joiner, tableJoined, materialized);
    }

    /** As the inner foreign-key join, but a row with a null or unknown foreign key is joined with null. */
    <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            BiFunction<? super K, ? super V, ? extends KO> foreignKeyExtractor,
            ValueJoiner<? super V, ? super VO, ? extends VR> joiner,
            TableJoined<K, KO> tableJoined,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized);

    /** The name to query this table's store by, or null if it cannot be queried. */
    String queryableStoreName();
}
