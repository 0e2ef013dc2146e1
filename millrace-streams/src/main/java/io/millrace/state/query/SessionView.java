package io.millrace.state.query;

import static io.millrace.support.Durations.millis;

import java.time.Instant;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.jspecify.annotations.Nullable;

/** The local partitions of a session store as one. Scans are ordered within each partition only. */
record SessionView<K, V>(PartitionReader<ReadOnlySessionStore<K, V>, V> partitions)
        implements ReadOnlySessionStore<K, V> {
    private static final String END = "earliestSessionEndTime";
    private static final String START = "latestSessionStartTime";

    @Override
    public @Nullable V fetchSession(K key, long startMs, long endMs) {
        return partitions.find(key, store -> store.fetchSession(key, startMs, endMs));
    }

    @Override
    public @Nullable V fetchSession(K key, Instant start, Instant end) {
        return fetchSession(key, millis(start, "sessionStartTime"), millis(end, "sessionEndTime"));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> findSessions(K key, long earliestEndMs, long latestStartMs) {
        return partitions.scan(key, store -> store.findSessions(key, earliestEndMs, latestStartMs));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> findSessions(K key, Instant earliestEnd, Instant latestStart) {
        return findSessions(key, millis(earliestEnd, END), millis(latestStart, START));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> findSessions(K from, K to, long earliestEndMs, long latestStartMs) {
        return partitions.scan(store -> store.findSessions(from, to, earliestEndMs, latestStartMs));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> findSessions(K from, K to, Instant earliestEnd, Instant latestStart) {
        return findSessions(from, to, millis(earliestEnd, END), millis(latestStart, START));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFindSessions(K key, long earliestEndMs, long latestStartMs) {
        return partitions.scan(key, store -> store.backwardFindSessions(key, earliestEndMs, latestStartMs));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFindSessions(K key, Instant earliestEnd, Instant latestStart) {
        return backwardFindSessions(key, millis(earliestEnd, END), millis(latestStart, START));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFindSessions(K from, K to, long earliestEndMs, long latestStartMs) {
        return partitions.scan(store -> store.backwardFindSessions(from, to, earliestEndMs, latestStartMs));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFindSessions(
            K from, K to, Instant earliestEnd, Instant latestStart) {
        return backwardFindSessions(from, to, millis(earliestEnd, END), millis(latestStart, START));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> fetch(K key) {
        return partitions.scan(key, store -> store.fetch(key));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> fetch(K from, K to) {
        return partitions.scan(store -> store.fetch(from, to));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFetch(K key) {
        return partitions.scan(key, store -> store.backwardFetch(key));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFetch(K from, K to) {
        return partitions.scan(store -> store.backwardFetch(from, to));
    }

    @Override
    public ReadOnlySessionStore<K, V> readOnly(IsolationLevel isolation) {
        return new SessionView<>(partitions.at(isolation));
    }
}
