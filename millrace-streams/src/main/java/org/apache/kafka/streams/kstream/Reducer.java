package org.apache.kafka.streams.kstream;

/** Combines the result so far, which comes first, with one more value of the same type. */
@FunctionalInterface
public interface Reducer<V> {
    V apply(V value1, V value2);
}
