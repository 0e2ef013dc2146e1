package org.apache.kafka.streams.state;

/** The types of store that the DSL can use without further code. */
public class BuiltInDslStoreSuppliers {
    public static final DslStoreSuppliers ROCKS_DB = new RocksDBDslStoreSuppliers();
    public static final DslStoreSuppliers IN_MEMORY = new InMemoryDslStoreSuppliers();
    /** Stores that spill to RocksDB. */
    public static class RocksDBDslStoreSuppliers implements DslStoreSuppliers {
        @Override public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) { throw new UnsupportedOperationException(); }
        @Override public WindowBytesStoreSupplier windowStore(DslWindowParams params) { throw new UnsupportedOperationException(); }
        @Override public SessionBytesStoreSupplier sessionStore(DslSessionParams params) { throw new UnsupportedOperationException(); }
    }
    /** Stores that stay on the heap. */
    public static class InMemoryDslStoreSuppliers implements DslStoreSuppliers {
        @Override public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) { throw new UnsupportedOperationException(); }
        @Override public WindowBytesStoreSupplier windowStore(DslWindowParams params) { throw new UnsupportedOperationException(); }
        @Override public SessionBytesStoreSupplier sessionStore(DslSessionParams params) { throw new UnsupportedOperationException(); }
    }
}
