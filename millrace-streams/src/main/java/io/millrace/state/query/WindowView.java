package io.millrace.state.query;

import java.time.Instant;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** The local partitions of a window store as one. Scans are ordered within each partition only. */
record WindowView<K, V>(PartitionReader<ReadOnlyWindowStore<K, V>, V> partitions) implements ReadOnlyWindowStore<K, V> {
    @Override
    public @Nullable V fetch(K key, long startMs) {
        return partitions.find(key, store -> store.fetch(key, startMs));
    }

    @Override
    public WindowStoreIterator<V> fetch(K key, Instant from, Instant to) {
        return new Starts<>(partitions.scan(key, store -> store.fetch(key, from, to)));
    }

    @Override
    public WindowStoreIterator<V> backwardFetch(K key, Instant from, Instant to) {
        return new Starts<>(partitions.scan(key, store -> store.backwardFetch(key, from, to)));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> fetch(K fromKey, K toKey, Instant from, Instant to) {
        return partitions.scan(store -> store.fetch(fromKey, toKey, from, to));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFetch(K fromKey, K toKey, Instant from, Instant to) {
        return partitions.scan(store -> store.backwardFetch(fromKey, toKey, from, to));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> fetchAll(Instant from, Instant to) {
        return partitions.scan(store -> store.fetchAll(from, to));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardFetchAll(Instant from, Instant to) {
        return partitions.scan(store -> store.backwardFetchAll(from, to));
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> all() {
        return partitions.scan(ReadOnlyWindowStore::all);
    }

    @Override
    public KeyValueIterator<Windowed<K>, V> backwardAll() {
        return partitions.scan(ReadOnlyWindowStore::backwardAll);
    }

    @Override
    public ReadOnlyWindowStore<K, V> readOnly(IsolationLevel isolation) {
        return new WindowView<>(partitions.at(isolation));
    }

    private record Starts<V>(KeyValueIterator<Long, V> entries) implements WindowStoreIterator<V> {
        @Override
        public boolean hasNext() {
            return entries.hasNext();
        }

        @Override
        public KeyValue<Long, V> next() {
            return entries.next();
        }

        @Override
        public Long peekNextKey() {
            return entries.peekNextKey();
        }

        @Override
        public void close() {
            entries.close();
        }
    }
}
