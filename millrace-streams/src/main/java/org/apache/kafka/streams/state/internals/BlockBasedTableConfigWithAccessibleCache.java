package org.apache.kafka.streams.state.internals;

import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;

/** The table settings that a {@code RocksDBConfigSetter} finds. Unlike RocksDB's own, they tell which cache they have. */
public class BlockBasedTableConfigWithAccessibleCache extends BlockBasedTableConfig {
    private @Nullable Cache cache;

    @Override
    public BlockBasedTableConfig setBlockCache(Cache cache) {
        this.cache = cache;
        return super.setBlockCache(cache);
    }

    public @Nullable Cache blockCache() {
        return cache;
    }
}
