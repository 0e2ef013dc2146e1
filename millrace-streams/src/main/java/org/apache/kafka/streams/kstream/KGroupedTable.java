package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * A table's rows grouped by a new key. When a row changes, its old value is subtracted from its old group, and its new
 * value is added to its new group.
 */
public interface KGroupedTable<K, V> {
    /** See {@link #count(Named, Materialized)}. */
    default KTable<K, Long> count(Materialized<K, Long, KeyValueStore<Bytes, byte[]>> materialized) {
        return count(Named.generated(), materialized);
    }

    /** Counts each group's rows. */
    KTable<K, Long> count(Named named, Materialized<K, Long, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #count(Named, Materialized)}. */
    default KTable<K, Long> count() {
        return count(Named.generated(), Materialized.defaults());
    }

    /** See {@link #count(Named, Materialized)}. */
    default KTable<K, Long> count(Named named) {
        return count(named, Materialized.defaults());
    }

    /** See {@link #reduce(Reducer, Reducer, Named, Materialized)}. */
    default KTable<K, V> reduce(
            Reducer<V> adder, Reducer<V> subtractor, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return reduce(adder, subtractor, Named.generated(), materialized);
    }

    /** Combines each group's values, starting from the first. The subtractor must undo the adder. */
    KTable<K, V> reduce(
            Reducer<V> adder,
            Reducer<V> subtractor,
            Named named,
            Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #reduce(Reducer, Reducer, Named, Materialized)}. */
    default KTable<K, V> reduce(Reducer<V> adder, Reducer<V> subtractor) {
        return reduce(adder, subtractor, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Aggregator, Aggregator, Named, Materialized)}. */
    default <VR> KTable<K, VR> aggregate(
            Initializer<VR> initializer,
            Aggregator<? super K, ? super V, VR> adder,
            Aggregator<? super K, ? super V, VR> subtractor,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return aggregate(initializer, adder, subtractor, Named.generated(), materialized);
    }

    /**
     * Folds each group's values into an aggregate that starts from the initializer's result. The subtractor must undo
     * the adder.
     */
    <VR> KTable<K, VR> aggregate(
            Initializer<VR> initializer,
            Aggregator<? super K, ? super V, VR> adder,
            Aggregator<? super K, ? super V, VR> subtractor,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #aggregate(Initializer, Aggregator, Aggregator, Named, Materialized)}. */
    default <VR> KTable<K, VR> aggregate(
            Initializer<VR> initializer,
            Aggregator<? super K, ? super V, VR> adder,
            Aggregator<? super K, ? super V, VR> subtractor) {
        return aggregate(initializer, adder, subtractor, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Aggregator, Aggregator, Named, Materialized)}. */
    default <VR> KTable<K, VR> aggregate(
            Initializer<VR> initializer,
            Aggregator<? super K, ? super V, VR> adder,
            Aggregator<? super K, ? super V, VR> subtractor,
            Named named) {
        return aggregate(initializer, adder, subtractor, named, Materialized.defaults());
    }
}
