package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/** A stream grouped by key, ready to aggregate into a table. Records with a null key or value are dropped. */
public interface KGroupedStream<K, V> {
    /** See {@link #count(Named)}. */
    default KTable<K, Long> count() {
        return count(Named.generated());
    }

    /** Counts each key's records. */
    KTable<K, Long> count(Named named);

    /** See {@link #count(Named, Materialized)}. */
    default KTable<K, Long> count(Materialized<K, Long, KeyValueStore<Bytes, byte[]>> materialized) {
        return count(Named.generated(), materialized);
    }

    /** As {@link #count(Named)}, in the given store. */
    KTable<K, Long> count(Named named, Materialized<K, Long, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #reduce(Reducer, Named, Materialized)}. */
    default KTable<K, V> reduce(Reducer<V> reducer) {
        return reduce(reducer, Named.generated(), Materialized.defaults());
    }

    /** See {@link #reduce(Reducer, Named, Materialized)}. */
    default KTable<K, V> reduce(Reducer<V> reducer, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return reduce(reducer, Named.generated(), materialized);
    }

    /** Combines each key's values, starting from the first. */
    KTable<K, V> reduce(Reducer<V> reducer, Named named, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #aggregate(Initializer, Aggregator, Named, Materialized)}. */
    default <VOut> KTable<K, VOut> aggregate(
            Initializer<VOut> initializer, Aggregator<? super K, ? super V, VOut> aggregator) {
        return aggregate(initializer, aggregator, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Aggregator, Named, Materialized)}. */
    default <VOut> KTable<K, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Materialized<K, VOut, KeyValueStore<Bytes, byte[]>> materialized) {
        return aggregate(initializer, aggregator, Named.generated(), materialized);
    }

    /** Folds each key's values into an aggregate that starts from the initializer's result. */
    <VOut> KTable<K, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Named named,
            Materialized<K, VOut, KeyValueStore<Bytes, byte[]>> materialized);

    /** Aggregates in each fixed window, such as those of {@link TimeWindows}. */
    <W extends Window> TimeWindowedKStream<K, V> windowedBy(Windows<W> windows);

    /** Aggregates in each sliding window. */
    TimeWindowedKStream<K, V> windowedBy(SlidingWindows windows);

    /** Aggregates in each session. */
    SessionWindowedKStream<K, V> windowedBy(SessionWindows windows);

    /** Starts an aggregate that several streams contribute to, each with its own aggregator. */
    <VOut> CogroupedKStream<K, VOut> cogroup(Aggregator<? super K, ? super V, VOut> aggregator);
}
