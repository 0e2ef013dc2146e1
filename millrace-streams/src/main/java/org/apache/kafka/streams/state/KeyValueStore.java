package org.apache.kafka.streams.state;

import java.util.List;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;

/** Keeps one value for each key. Keys are never null. */
public interface KeyValueStore<K, V> extends StateStore, ReadOnlyKeyValueStore<K, V> {
    /** Sets the key's value, or deletes it if null. */
    void put(K key, V value);

    /** Sets the value only if the key has none, and returns what it had. */
    V putIfAbsent(K key, V value);

    void putAll(List<KeyValue<K, V>> entries);

    /** Removes the key, and returns its value or null. */
    V delete(K key);
}
