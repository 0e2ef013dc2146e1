package io.millrace.state.rocksdb;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.apache.kafka.streams.state.internals.BlockBasedTableConfigWithAccessibleCache;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/** Chooses a database's options: our defaults, then the application's, then those that must hold. */
final class DatabaseOptions {
    /** From how many sorted runs on RocksDB merges them. This is its default. */
    static final int MERGED_RUNS = 4;

    /** The most that this becomes during a restore in bulk. */
    static final int MERGED_RUNS_IN_BULK = 80;

    /** Above what a restore in bulk leaves, so that its task can write while those runs are merged. */
    private static final int SLOWING_RUNS = 96;

    private static final int STOPPING_RUNS = 112;

    private static final long MEMTABLE_BYTES = 16L << 20;
    /** For each file that a flush or compaction reads or writes. These buffers are outside the native budget. */
    private static final long FILE_BUFFER_BYTES = 128L << 10;
    /** As in Kafka Streams. A cache takes memory only as it fills. */
    private static final long SETTER_CACHE_BYTES = 50L << 20;

    private static final int BLOOM_BITS_PER_KEY = 10;

    /** The newest that the RocksDB of Kafka Streams 3.9 reads. */
    private static final int TABLE_FORMAT = 5;

    private DatabaseOptions() {}

    /** @param onClose takes what is to run, last first, once the database has closed or failed to open */
    static Options of(String store, DatabaseSettings settings, NativeBudget budget, Consumer<Runnable> onClose) {
        Options options = new Options();
        onClose.accept(options::close);
        BloomFilter filter = new BloomFilter(BLOOM_BITS_PER_KEY);
        onClose.accept(filter::close);
        var table = new BlockBasedTableConfigWithAccessibleCache();
        table.setFilterPolicy(filter).setFormatVersion(TABLE_FORMAT);
        options.setWriteBufferManager(budget.memtables)
                .setWriteBufferSize(MEMTABLE_BYTES)
                .setArenaBlockSize(NativeBudget.ARENA_BYTES)
                .setMaxWriteBufferNumber(3)
                .setIncreaseParallelism(Math.max(2, Runtime.getRuntime().availableProcessors()))
                .setCompactionReadaheadSize(FILE_BUFFER_BYTES)
                .setWritableFileMaxBufferSize(FILE_BUFFER_BYTES)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setCompactionStyle(CompactionStyle.UNIVERSAL)
                .setInfoLogLevel(InfoLogLevel.ERROR_LEVEL)
                .setKeepLogFileNum(2);
        int usualSlowingRuns = options.level0SlowdownWritesTrigger();
        int usualStoppingRuns = options.level0StopWritesTrigger();
        Supplier<RocksDBConfigSetter> setters = settings.configSetter();
        boolean sharesCache = true;
        if (setters != null) {
            // Setters close the cache that they find, so they must not find the shared one.
            LRUCache own = new LRUCache(SETTER_CACHE_BYTES);
            onClose.accept(own::close);
            options.setTableFormatConfig(table.setBlockCache(own));
            RocksDBConfigSetter setter = setters.get();
            onClose.accept(() -> setter.close(store, options));
            setter.setConfig(store, options, settings.appConfigs());
            sharesCache = table.equals(options.tableFormatConfig())
                    && own.equals(table.blockCache())
                    && !table.noBlockCache();
        }
        if (options.compactionStyle() == CompactionStyle.UNIVERSAL
                && options.level0SlowdownWritesTrigger() == usualSlowingRuns
                && options.level0StopWritesTrigger() == usualStoppingRuns) {
            options.setLevel0SlowdownWritesTrigger(SLOWING_RUNS).setLevel0StopWritesTrigger(STOPPING_RUNS);
        }
        if (sharesCache) {
            options.setTableFormatConfig(withinBudget(table, budget));
        }
        return options.setCreateIfMissing(true)
                .setErrorIfExists(false)
                .setComparator(BuiltinComparator.BYTEWISE_COMPARATOR)
                .setManualWalFlush(false)
                .setAvoidFlushDuringShutdown(true);
    }

    private static BlockBasedTableConfig withinBudget(BlockBasedTableConfig table, NativeBudget budget) {
        if (table.indexType() == IndexType.kBinarySearch) {
            // A whole index of a large file would push all else out of the cache, and be read for each row.
            table.setIndexType(IndexType.kTwoLevelIndexSearch).setPartitionFilters(true);
        }
        return table.setBlockCache(budget.cache)
                .setCacheIndexAndFilterBlocks(true)
                .setCacheIndexAndFilterBlocksWithHighPriority(true);
    }
}
