package org.apache.kafka.streams.state;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;

/** Reads values by key. Keys are ordered by their serialized bytes. */
public interface ReadOnlyKeyValueStore<K, V> {
    /** The key's value, or null. */
    V get(K key);

    /** The entries between two keys, both included. A null bound is open. */
    KeyValueIterator<K, V> range(K from, K to);

    /** The entries of {@link #range}, highest key first. */
    default KeyValueIterator<K, V> reverseRange(K from, K to) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement reverseRange");
    }

    KeyValueIterator<K, V> all();

    default KeyValueIterator<K, V> reverseAll() {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement reverseAll");
    }

    /** The entries whose serialized key starts with the serialized prefix. */
    default <PS extends Serializer<P>, P> KeyValueIterator<K, V> prefixScan(P prefix, PS prefixKeySerializer) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement prefixScan");
    }

    /** An estimate of the number of entries. */
    long approximateNumEntries();

    /** A view for queries at an isolation level. A store with no notion of commits returns itself. */
    default ReadOnlyKeyValueStore<K, V> readOnly(IsolationLevel isolationLevel) {
        return this;
    }
}
