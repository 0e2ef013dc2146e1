package io.millrace.bench;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/** Makes all the peer's stores share one block cache, of which memtables may take half. */
public final class BoundedRocksDb implements RocksDBConfigSetter {
    static final String BYTES = "bench.rocksdb.bytes";

    private record Budget(Cache blocks, WriteBufferManager memtables) {}

    /** The peer makes a setter for each store. */
    private static final Map<Long, Budget> SHARED = new ConcurrentHashMap<>();

    @Override
    public void setConfig(String store, Options options, Map<String, Object> settings) {
        Budget budget = SHARED.computeIfAbsent((Long) Objects.requireNonNull(settings.get(BYTES)), bytes -> {
            var blocks = new LRUCache(bytes);
            return new Budget(blocks, new WriteBufferManager(bytes / 2, blocks));
        });
        // Indexes and filters stay outside the cache. That favours the peer, and shows in its resident memory.
        var table = (BlockBasedTableConfig) options.tableFormatConfig();
        options.setTableFormatConfig(table.setBlockCache(budget.blocks()));
        options.setWriteBufferManager(budget.memtables());
        // With the usual arenas, a few empty memtables would fill a small budget, and every write would flush.
        options.setArenaBlockSize(128 << 10);
    }

    @Override
    public void close(String store, Options options) {}
}
