package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.SessionStore;

/**
 * A grouped stream that is aggregated per key and session. When a session grows or merges, the result under its old
 * window is deleted.
 */
public interface SessionWindowedKStream<K, V> {
    /** See {@link #count(Named)}. */
    default KTable<Windowed<K>, Long> count() {
        return count(Named.generated());
    }

    /** Counts each session's records. */
    KTable<Windowed<K>, Long> count(Named named);

    /** See {@link #count(Named, Materialized)}. */
    default KTable<Windowed<K>, Long> count(Materialized<K, Long, SessionStore<Bytes, byte[]>> materialized) {
        return count(Named.generated(), materialized);
    }

    /** As {@link #count(Named)}, in the given store. */
    KTable<Windowed<K>, Long> count(Named named, Materialized<K, Long, SessionStore<Bytes, byte[]>> materialized);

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
            Reducer<V> reducer, Materialized<K, V, SessionStore<Bytes, byte[]>> materialized) {
        return reduce(reducer, Named.generated(), materialized);
    }

    /** Combines each session's values. The reducer also merges sessions. */
    KTable<Windowed<K>, V> reduce(
            Reducer<V> reducer, Named named, Materialized<K, V, SessionStore<Bytes, byte[]>> materialized);

    /** See {@link #aggregate(Initializer, Aggregator, Merger, Named, Materialized)}. */
    default <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Merger<? super K, VOut> sessionMerger) {
        return aggregate(initializer, aggregator, sessionMerger, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Aggregator, Merger, Named, Materialized)}. */
    default <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Merger<? super K, VOut> sessionMerger,
            Named named) {
        return aggregate(initializer, aggregator, sessionMerger, named, Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Aggregator, Merger, Named, Materialized)}. */
    default <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Merger<? super K, VOut> sessionMerger,
            Materialized<K, VOut, SessionStore<Bytes, byte[]>> materialized) {
        return aggregate(initializer, aggregator, sessionMerger, Named.generated(), materialized);
    }

    /**
     * Folds each session's values into an aggregate that starts from the initializer's result. The merger combines
     * sessions that become one.
     */
    <VOut> KTable<Windowed<K>, VOut> aggregate(
            Initializer<VOut> initializer,
            Aggregator<? super K, ? super V, VOut> aggregator,
            Merger<? super K, VOut> sessionMerger,
            Named named,
            Materialized<K, VOut, SessionStore<Bytes, byte[]>> materialized);

    /** Chooses between a result for each update, which is the default, and one when the session closes. */
    SessionWindowedKStream<K, V> emitStrategy(EmitStrategy emitStrategy);
}
