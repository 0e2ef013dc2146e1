package org.apache.kafka.streams.kstream;

/** Computes a new value from a record's value. */
@FunctionalInterface
public interface ValueMapper<V, VR> {
    VR apply(V value);
}
