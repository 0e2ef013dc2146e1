package org.apache.kafka.streams.state;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.processor.StateStore;

/** Keeps each key's values over time, for a history retention period. */
public interface VersionedKeyValueStore<K, V> extends StateStore {
    /** Returned by {@link #put} for a version that is now the latest. */
    long PUT_RETURN_CODE_VALID_TO_UNDEFINED = -1L;

    /** Returned by {@link #put} for a version that is too old to keep. */
    long PUT_RETURN_CODE_NOT_PUT = Long.MIN_VALUE;

    /** Adds a version, a deletion if the value is null. Returns the timestamp of the next version, or a return code. */
    long put(K key, V value, long timestamp);

    /** Deletes the key as of the timestamp, and returns the version that was valid then, or null. */
    VersionedRecord<V> delete(K key, long timestamp);

    /** The latest version, or null. */
    VersionedRecord<V> get(K key);

    /** The version that was valid at the timestamp, or null. */
    VersionedRecord<V> get(K key, long asOfTimestamp);

    /** A view for queries at an isolation level. A store with no notion of commits returns itself. */
    default VersionedKeyValueStore<K, V> readOnly(IsolationLevel isolationLevel) {
        return this;
    }
}
