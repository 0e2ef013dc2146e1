package org.apache.kafka.streams.state;

import java.time.Instant;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.kstream.Windowed;

/** Reads aggregates by key and session. All bounds are inclusive, and a null key bound is open. */
public interface ReadOnlySessionStore<K, AGG> {
    /** The sessions of a key that overlap the times. */
    default KeyValueIterator<Windowed<K>, AGG> findSessions(
            K key, long earliestSessionEndTime, long latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement findSessions");
    }

    default KeyValueIterator<Windowed<K>, AGG> findSessions(
            K key, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement findSessions");
    }

    /** The sessions of a key that overlap the times, in reverse. */
    default KeyValueIterator<Windowed<K>, AGG> backwardFindSessions(
            K key, long earliestSessionEndTime, long latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFindSessions");
    }

    default KeyValueIterator<Windowed<K>, AGG> backwardFindSessions(
            K key, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFindSessions");
    }

    /** The sessions of a range of keys that overlap the times. */
    default KeyValueIterator<Windowed<K>, AGG> findSessions(
            K keyFrom, K keyTo, long earliestSessionEndTime, long latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement findSessions");
    }

    default KeyValueIterator<Windowed<K>, AGG> findSessions(
            K keyFrom, K keyTo, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement findSessions");
    }

    /** The sessions of a range of keys that overlap the times, in reverse. */
    default KeyValueIterator<Windowed<K>, AGG> backwardFindSessions(
            K keyFrom, K keyTo, long earliestSessionEndTime, long latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFindSessions");
    }

    default KeyValueIterator<Windowed<K>, AGG> backwardFindSessions(
            K keyFrom, K keyTo, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFindSessions");
    }

    /** The aggregate of exactly this session, or null. */
    default AGG fetchSession(K key, long sessionStartTime, long sessionEndTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement fetchSession");
    }

    default AGG fetchSession(K key, Instant sessionStartTime, Instant sessionEndTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement fetchSession");
    }

    /** All sessions of a key. */
    KeyValueIterator<Windowed<K>, AGG> fetch(K key);

    default KeyValueIterator<Windowed<K>, AGG> backwardFetch(K key) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetch");
    }

    /** All sessions of a range of keys. */
    KeyValueIterator<Windowed<K>, AGG> fetch(K keyFrom, K keyTo);

    default KeyValueIterator<Windowed<K>, AGG> backwardFetch(K keyFrom, K keyTo) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement backwardFetch");
    }

    /** A view for queries at an isolation level. A store with no notion of commits returns itself. */
    default ReadOnlySessionStore<K, AGG> readOnly(IsolationLevel isolationLevel) {
        return this;
    }
}
