package org.apache.kafka.streams.kstream;

/** Computes a new value from a record. It must not change the key, which decides the record's partition. */
@FunctionalInterface
public interface ValueMapperWithKey<K, V, VR> {
    VR apply(K readOnlyKey, V value);
}
