package org.apache.kafka.streams.kstream;

/** Folds one value into a key's aggregate and returns the new aggregate, which may be the old one changed in place. */
@FunctionalInterface
public interface Aggregator<K, V, VAgg> {
    VAgg apply(K key, V value, VAgg aggregate);
}
