package org.apache.kafka.streams.kstream;

/** Combines the aggregates of two sessions that become one. */
@FunctionalInterface
public interface Merger<K, V> {
    V apply(K aggKey, V aggOne, V aggTwo);
}
