package org.apache.kafka.streams.kstream.internals;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KTable;

/** Not public API. The Scala DSL casts the result of {@code count()} to this class to read its key serde. */
public abstract class KTableImpl<K, S, V> implements KTable<K, V> {
    /** Null stands for the default. */
    public abstract Serde<K> keySerde();
}
