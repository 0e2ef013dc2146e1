package io.millrace.state.query;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** The local partitions of a key-value store as one. Scans are ordered within each partition only. */
record KeyValueView<K, V>(PartitionReader<ReadOnlyKeyValueStore<K, V>, V> partitions)
        implements ReadOnlyKeyValueStore<K, V> {
    @Override
    public @Nullable V get(K key) {
        return partitions.find(key, store -> store.get(key));
    }

    @Override
    public KeyValueIterator<K, V> range(K from, K to) {
        return partitions.scan(store -> store.range(from, to));
    }

    @Override
    public KeyValueIterator<K, V> reverseRange(K from, K to) {
        return partitions.scan(store -> store.reverseRange(from, to));
    }

    @Override
    public KeyValueIterator<K, V> all() {
        return partitions.scan(ReadOnlyKeyValueStore::all);
    }

    @Override
    public KeyValueIterator<K, V> reverseAll() {
        return partitions.scan(ReadOnlyKeyValueStore::reverseAll);
    }

    @Override
    public <S extends Serializer<P>, P> KeyValueIterator<K, V> prefixScan(P prefix, S prefixKeySerializer) {
        return partitions.scan(store -> store.prefixScan(prefix, prefixKeySerializer));
    }

    @Override
    public long approximateNumEntries() {
        return partitions.current().stream()
                .mapToLong(ReadOnlyKeyValueStore::approximateNumEntries)
                .reduce(0, (sum, size) -> sum + size < 0 ? Long.MAX_VALUE : sum + size);
    }

    @Override
    public ReadOnlyKeyValueStore<K, V> readOnly(IsolationLevel isolation) {
        return new KeyValueView<>(partitions.at(isolation));
    }
}
