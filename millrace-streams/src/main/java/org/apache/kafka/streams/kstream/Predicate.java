package org.apache.kafka.streams.kstream;

/** A condition on a record. It must change neither key nor value. */
@FunctionalInterface
public interface Predicate<K, V> {
    boolean test(K key, V value);
}
