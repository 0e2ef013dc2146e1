package org.apache.kafka.streams.state;

import io.millrace.support.Durations;
import java.time.Instant;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;

/** Keeps values by key and window start, for a retention period. */
public interface WindowStore<K, V> extends StateStore, ReadOnlyWindowStore<K, V> {
    /** Sets a window's value, or deletes it if null. A store that retains duplicates adds the value, and ignores null. */
    void put(K key, V value, long windowStartTimestamp);

    /** The windows of a key that start within the times. */
    WindowStoreIterator<V> fetch(K key, long timeFrom, long timeTo);

    @Override
    default WindowStoreIterator<V> fetch(K key, Instant timeFrom, Instant timeTo) throws IllegalArgumentException {
        return fetch(key, Durations.millis(timeFrom, "timeFrom"), Durations.millis(timeTo, "timeTo"));
    }

    /** The windows of a key that start within the times, in reverse. */
    default WindowStoreIterator<V> backwardFetch(K key, long timeFrom, long timeTo) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetch");
    }

    @Override
    default WindowStoreIterator<V> backwardFetch(K key, Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        return backwardFetch(key, Durations.millis(timeFrom, "timeFrom"), Durations.millis(timeTo, "timeTo"));
    }

    /** The windows of a range of keys that start within the times. */
    KeyValueIterator<Windowed<K>, V> fetch(K keyFrom, K keyTo, long timeFrom, long timeTo);

    @Override
    default KeyValueIterator<Windowed<K>, V> fetch(K keyFrom, K keyTo, Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        return fetch(keyFrom, keyTo, Durations.millis(timeFrom, "timeFrom"), Durations.millis(timeTo, "timeTo"));
    }

    /** The windows of a range of keys that start within the times, in reverse. */
    default KeyValueIterator<Windowed<K>, V> backwardFetch(K keyFrom, K keyTo, long timeFrom, long timeTo) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetch");
    }

    @Override
    default KeyValueIterator<Windowed<K>, V> backwardFetch(K keyFrom, K keyTo, Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        return backwardFetch(
                keyFrom, keyTo, Durations.millis(timeFrom, "timeFrom"), Durations.millis(timeTo, "timeTo"));
    }

    /** The windows of all keys that start within the times. */
    KeyValueIterator<Windowed<K>, V> fetchAll(long timeFrom, long timeTo);

    @Override
    default KeyValueIterator<Windowed<K>, V> fetchAll(Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        return fetchAll(Durations.millis(timeFrom, "timeFrom"), Durations.millis(timeTo, "timeTo"));
    }

    /** The windows of all keys that start within the times, in reverse. */
    default KeyValueIterator<Windowed<K>, V> backwardFetchAll(long timeFrom, long timeTo) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetchAll");
    }

    @Override
    default KeyValueIterator<Windowed<K>, V> backwardFetchAll(Instant timeFrom, Instant timeTo)
            throws IllegalArgumentException {
        return backwardFetchAll(Durations.millis(timeFrom, "timeFrom"), Durations.millis(timeTo, "timeTo"));
    }
}
