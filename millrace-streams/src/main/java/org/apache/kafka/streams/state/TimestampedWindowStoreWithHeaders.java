package org.apache.kafka.streams.state;

/** A window store that keeps a timestamp and headers with each value. */
public interface TimestampedWindowStoreWithHeaders<K, V> extends WindowStore<K, ValueTimestampHeaders<V>> {}
