package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.WindowStore;

/**
 * A grouped stream that is aggregated per key and window. A record is left out of windows that have closed, and dropped
 * if its key or value is null.
 */
public interface TimeWindowedKStream<K, V> {
    /** See {@link #count(Named)}. */
    default KTable<Windowed<K>, Long> count() {
        return count(Named.generated());
    }

    /** Counts the records of each key and window. */
    KTable<Windowed<K>, Long> count(Named named);

    /** See {@link #count(Named, Materialized)}. */
    default KTable<Windowed<K>, Long> count(Materialized<K, Long, WindowStore<Bytes, byte[]>> materialized) {
        return count(Named.generated(), materialized);
    }

    /** As {@link #count(Named)}, in the given store. */
    KTable<Windowed<K>, Long> count(Named named, Materialized<K, Long, WindowStore<Bytes, byte[]>> materialized);

    /** See {@link #reduce(Reducer, Named, Materialized)}. */
    default KTable<Windowed<K>, V> reduce(Reducer<V> reducer) {
        return reduce(reducer, Named.generated(), Materialized.defaults());
    }

    /** See {@link #reduce(Reducer, Named, Materialized)}. */
    default KTable<Windowed<K>, V> reduce(Reducer<V> reducer, Named named) {
        return reduce(reducer, named, Materialized.defaults());
    }

    /** See {@link #reduce(Reducer, Named, Materialized)}. */
    default KTable<Windowed<K>, V> reduce(
            Reducer<V> reducer, Materialized<K, V, WindowStore<Bytes, byte[]>> materialized) {
        return reduce(reducer, Named.generated(), materialized);
    }

    /** Combines the values of each key and window, starting from the first. */
    KTable<Windowed<K>, V> reduce(
            Reducer<V> reducer, Named named, Materialized<K, V, WindowStore<Bytes, byte[]>> materialized);

    /** See {@link #aggregate(Initializer, Aggregator, Named, Materialized)}. */
    default <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer, Aggregator<? super K, ? super V, VOut> aggregator) {
        return aggregate(initializer, aggregator, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Aggregator, Named, Materialized)}. */
    default <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer, Aggregator<? super K, ? super V, VOut> aggregator, Named named) {
        return aggregate(initializer, aggregator, named, Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Aggregator, Named, Materialized)}. */
    default <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Materialized<K, VOut, WindowStore<Bytes, byte[]>> materialized) {
        return aggregate(initializer, aggregator, Named.generated(), materialized);
    }

    /** Folds the values of each key and window into an aggregate that starts from the initializer's result. */
    <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Named named,
            Materialized<K, VOut, WindowStore<Bytes, byte[]>> materialized);

    /** Chooses between a result for each update, which is the default, and one when the window closes. */
    TimeWindowedKStream<K, V> emitStrategy(EmitStrategy emitStrategy);
}
