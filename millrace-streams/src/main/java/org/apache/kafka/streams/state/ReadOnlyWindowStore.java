package org.apache.kafka.streams.state;

import java.time.Instant;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.kstream.Windowed;

/** Reads values by key and window start. All bounds are inclusive, and a null key bound is open. */
public interface ReadOnlyWindowStore<K, V> {
    /** The value of the window that starts at the time, or null. */
    V fetch(K key, long time);

    /** The windows of a key that start within the times. */
    WindowStoreIterator<V> fetch(K key, Instant timeFrom, Instant timeTo) throws IllegalArgumentException;

    /** The windows of a key that start within the times, in reverse. */
    default WindowStoreIterator<V> backwardFetch(K key, Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetch");
    }

    /** The windows of a range of keys that start within the times. */
    KeyValueIterator<Windowed<K>, V> fetch(K keyFrom, K keyTo, Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException;

    /** The windows of a range of keys that start within the times, in reverse. */
    default KeyValueIterator<Windowed<K>, V> backwardFetch(K keyFrom, K keyTo, Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetch");
    }

    /** The windows of all keys that start within the times. */
    KeyValueIterator<Windowed<K>, V> fetchAll(Instant timeFrom, Instant timeTo) throws IllegalArgumentException;

    /** The windows of all keys that start within the times, in reverse. */
    default KeyValueIterator<Windowed<K>, V> backwardFetchAll(Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetchAll");
    }

    KeyValueIterator<Windowed<K>, V> all();

    default KeyValueIterator<Windowed<K>, V> backwardAll() {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardAll");
    }

    /** A view for queries at an isolation level. A store with no notion of commits returns itself. */
    default ReadOnlyWindowStore<K, V> readOnly(IsolationLevel isolationLevel) {
        return this;
    }
}
