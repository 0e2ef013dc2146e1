package io.millrace.state.rocksdb;

import org.jspecify.annotations.Nullable;
import org.rocksdb.LRUCache;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;

/**
 * The block cache that all databases of the process share, and to which their memtables, indexes and filters are
 * charged. It lives while any database is open, with the size that the first of them asked for.
 */
final class NativeBudget {
    /** The step in which a memtable takes memory. Small, as there may be hundreds of them. */
    static final long ARENA_BYTES = 128L << 10;

    /** With less than this, every write would become a file of its own. */
    private static final long MIN_BYTES = 8L << 20;

    /** Few shards, so that each has room for the filter of a large file. */
    private static final int SHARD_BITS = 2;

    private static final double INDEX_AND_FILTER_SHARE = 0.5;

    private static @Nullable NativeBudget shared;

    final LRUCache cache;
    final WriteBufferManager memtables;
    private final long memtableBytes;
    private int users;

    private NativeBudget(long bytes) {
        memtableBytes = bytes / 2;
        cache = new LRUCache(bytes, SHARD_BITS, false, INDEX_AND_FILTER_SHARE);
        memtables = new WriteBufferManager(memtableBytes, cache);
    }

    static synchronized NativeBudget acquire(long bytes) {
        if (shared == null) {
            RocksDB.loadLibrary();
            shared = new NativeBudget(Math.max(bytes, MIN_BYTES));
        }
        shared.users++;
        return shared;
    }

    void release() {
        release(this);
    }

    private static synchronized void release(NativeBudget budget) {
        if (--budget.users == 0) {
            shared = null;
            budget.memtables.close();
            budget.cache.close();
        }
    }

    boolean memtablesAreFull() {
        return cache.getPinnedUsage() > memtableBytes;
    }
}
