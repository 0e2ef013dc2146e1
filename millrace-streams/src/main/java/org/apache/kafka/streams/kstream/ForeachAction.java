package org.apache.kafka.streams.kstream;

/** A side effect for each record. After a failure it may see a record again, even under exactly-once. */
@FunctionalInterface
public interface ForeachAction<K, V> {
    void apply(K key, V value);
}
