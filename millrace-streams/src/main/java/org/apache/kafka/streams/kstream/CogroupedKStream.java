package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/** Several grouped streams that fold into one aggregate per key, in a single store. They must be partitioned alike. */
public interface CogroupedKStream<K, VOut> {
    /** Adds a stream, and the aggregator for its values. */
    <V> CogroupedKStream<K, VOut> cogroup(
            KGroupedStream<K, V> groupedStream, Aggregator<? super K, ? super V, VOut> aggregator);

    /** See {@link #aggregate(Initializer, Named, Materialized)}. */
    default KTable<K, VOut> aggregate(Initializer<VOut> initializer) {
        return aggregate(initializer, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Named, Materialized)}. */
    default KTable<K, VOut> aggregate(Initializer<VOut> initializer, Named named) {
        return aggregate(initializer, named, Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Named, Materialized)}. */
    default KTable<K, VOut> aggregate(
            Initializer<VOut> initializer, Materialized<K, VOut, KeyValueStore<Bytes, byte[]>> materialized) {
        return aggregate(initializer, Named.generated(), materialized);
    }

    /** The table of aggregates, each of which starts from the initializer's result. */
    KTable<K, VOut> aggregate(
            Initializer<VOut> initializer,
            Named named,
            Materialized<K, VOut, KeyValueStore<Bytes, byte[]>> materialized);

    /** Aggregates in each fixed window, such as those of {@link TimeWindows}. */
    <W extends Window> TimeWindowedCogroupedKStream<K, VOut> windowedBy(Windows<W> windows);

    /** Aggregates in each sliding window. */
    TimeWindowedCogroupedKStream<K, VOut> windowedBy(SlidingWindows windows);

    /** Aggregates in each session. */
    SessionWindowedCogroupedKStream<K, VOut> windowedBy(SessionWindows windows);
}
