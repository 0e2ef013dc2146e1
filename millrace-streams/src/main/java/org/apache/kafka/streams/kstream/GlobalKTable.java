package org.apache.kafka.streams.kstream;

/**
 * A table that every instance holds in full, so that a stream can join it by any key without a repartition. It is
 * updated as records arrive, independently of the stream's event time.
 */
public interface GlobalKTable<K, V> {
    /** The name to query this table's store by, or null if it cannot be queried. */
    String queryableStoreName();
}
