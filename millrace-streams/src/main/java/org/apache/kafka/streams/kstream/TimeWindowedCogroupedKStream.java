package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.WindowStore;

/** Several grouped streams that fold into one aggregate per key and window. */
public interface TimeWindowedCogroupedKStream<K, V> {
    /** See {@link #aggregate(Initializer, Named, Materialized)}. */
    default KTable<Windowed<K>, V> aggregate(Initializer<V> initializer) {
        return aggregate(initializer, Named.generated(), Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Named, Materialized)}. */
    default KTable<Windowed<K>, V> aggregate(Initializer<V> initializer, Named named) {
        return aggregate(initializer, named, Materialized.defaults());
    }

    /** See {@link #aggregate(Initializer, Named, Materialized)}. */
    default KTable<Windowed<K>, V> aggregate(
            Initializer<V> initializer, Materialized<K, V, WindowStore<Bytes, byte[]>> materialized) {
        return aggregate(initializer, Named.generated(), materialized);
    }

    /** The table of aggregates, each of which starts from the initializer's result. */
    KTable<Windowed<K>, V> aggregate(
            Initializer<V> initializer, Named named, Materialized<K, V, WindowStore<Bytes, byte[]>> materialized);
}
