package org.apache.kafka.streams.kstream;

/** Computes something, such as a new key or record, from a record's key and value. */
@FunctionalInterface
public interface KeyValueMapper<K, V, VR> {
    VR apply(K key, V value);
}
