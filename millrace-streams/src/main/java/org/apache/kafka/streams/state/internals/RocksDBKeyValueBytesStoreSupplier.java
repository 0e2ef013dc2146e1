package org.apache.kafka.streams.state.internals;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** Not public API. Use {@link Stores#persistentKeyValueStore} or {@link Stores#persistentTimestampedKeyValueStore}. */
public class RocksDBKeyValueBytesStoreSupplier implements KeyValueBytesStoreSupplier {
    private final KeyValueBytesStoreSupplier supplier;

    public RocksDBKeyValueBytesStoreSupplier(String name, boolean timestamped) {
        supplier = timestamped ? Stores.persistentTimestampedKeyValueStore(name) : Stores.persistentKeyValueStore(name);
    }

    @Override
    public String name() {
        return supplier.name();
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
        return supplier.get();
    }

    @Override
    public String metricsScope() {
        return supplier.metricsScope();
    }
}
