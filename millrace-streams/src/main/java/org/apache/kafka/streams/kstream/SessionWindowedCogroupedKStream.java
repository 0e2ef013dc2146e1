package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.SessionStore;

/** Several grouped streams that fold into one aggregate per key and session. */
public interface SessionWindowedCogroupedKStream<K, V> {
    /** See {@link #aggregate(Initializer, Merger, Named, Materialized)}. */
    default KTable<Windowed<K>, V> aggregate(Initializer<V> initializer, Merger<? super K, V> sessionMerger) {
        return aggregate(initializer, sessionMerger, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Merger, Named, Materialized)}. */
    default KTable<Windowed<K>, V> aggregate(
            Initializer<V> initializer, Merger<? super K, V> sessionMerger, Named named) {
        return aggregate(initializer, sessionMerger, named, Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Merger, Named, Materialized)}. */
    default KTable<Windowed<K>, V> aggregate(
            Initializer<V> initializer,
            Merger<? super K, V> sessionMerger,
            Materialized<K, V, SessionStore<Bytes, byte[]>> materialized) {
        return aggregate(initializer, sessionMerger, Named.generated(), materialized);
    }

    /**
     * The table of aggregates, each of which starts from the initializer's result. The merger combines sessions that
     * become one.
     */
    KTable<Windowed<K>, V> aggregate(
            Initializer<V> initializer,
            Merger<? super K, V> sessionMerger,
            Named named,
            Materialized<K, V, SessionStore<Bytes, byte[]>> materialized);
}
