package org.apache.kafka.streams.state;

import io.millrace.support.Durations;
import java.time.Instant;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;

/** Keeps aggregates by key and session, for a retention period. */
public interface SessionStore<K, AGG> extends StateStore, ReadOnlySessionStore<K, AGG> {
    /** The sessions of all keys that end within the times. */
    default KeyValueIterator<Windowed<K>, AGG> findSessions(long earliestSessionEndTime, long latestSessionEndTime) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement findSessions");
    }

    @Override
    default KeyValueIterator<Windowed<K>, AGG> findSessions(
            K key, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        return findSessions(
                key,
                Durations.millis(earliestSessionEndTime, "earliestSessionEndTime"),
                Durations.millis(latestSessionStartTime, "latestSessionStartTime"));
    }

    @Override
    default KeyValueIterator<Windowed<K>, AGG> backwardFindSessions(
            K key, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        return backwardFindSessions(
                key,
                Durations.millis(earliestSessionEndTime, "earliestSessionEndTime"),
                Durations.millis(latestSessionStartTime, "latestSessionStartTime"));
    }

    @Override
    default KeyValueIterator<Windowed<K>, AGG> findSessions(
            K keyFrom, K keyTo, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        return findSessions(
                keyFrom,
                keyTo,
                Durations.millis(earliestSessionEndTime, "earliestSessionEndTime"),
                Durations.millis(latestSessionStartTime, "latestSessionStartTime"));
    }

    @Override
    default KeyValueIterator<Windowed<K>, AGG> backwardFindSessions(
            K keyFrom, K keyTo, Instant earliestSessionEndTime, Instant latestSessionStartTime) {
        return backwardFindSessions(
                keyFrom,
                keyTo,
                Durations.millis(earliestSessionEndTime, "earliestSessionEndTime"),
                Durations.millis(latestSessionStartTime, "latestSessionStartTime"));
    }

    @Override
    default AGG fetchSession(K key, Instant sessionStartTime, Instant sessionEndTime) {
        return fetchSession(
                key,
                Durations.millis(sessionStartTime, "sessionStartTime"),
                Durations.millis(sessionEndTime, "sessionEndTime"));
    }

    void remove(Windowed<K> sessionKey);

    /** Sets a session's aggregate, or removes the session if null. */
    void put(Windowed<K> sessionKey, AGG aggregate);
}
