package org.apache.kafka.streams.state;

/** A key-value store that keeps a timestamp and headers with each value. */
public interface TimestampedKeyValueStoreWithHeaders<K, V> extends KeyValueStore<K, ValueTimestampHeaders<V>> {}
