package io.millrace.state.memory;

import io.millrace.config.MillraceSettings;
import io.millrace.state.rocksdb.DatabaseSettings;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.jspecify.annotations.Nullable;

/**
 * The limits of local state.
 *
 * @param heapBytes for the rows of persistent stores and for uncommitted writes, over the whole process
 * @param nativeBytes for RocksDB's block cache and memtables, over the whole process
 * @param cacheBytes for the updates that the caching stores of one backend hold back
 * @param uncommittedBytes for the uncommitted writes of one backend, or {@link #NO_LIMIT}
 * @param minOverflowBytes how much a task writes before its writes may leave the heap uncommitted, and between two such times
 */
public record StateSettings(
        long heapBytes,
        long nativeBytes,
        long cacheBytes,
        long uncommittedBytes,
        long minOverflowBytes,
        @Nullable Supplier<RocksDBConfigSetter> configSetter,
        Map<String, Object> appConfigs) {
    public static final long NO_LIMIT = -1;

    private static final long MIN_OVERFLOW_BYTES = 1L << 20;

    public StateSettings(
            long heapBytes,
            long nativeBytes,
            long cacheBytes,
            long uncommittedBytes,
            @Nullable Supplier<RocksDBConfigSetter> configSetter,
            Map<String, Object> appConfigs) {
        this(heapBytes, nativeBytes, cacheBytes, uncommittedBytes, MIN_OVERFLOW_BYTES, configSetter, appConfigs);
    }

    @SuppressWarnings("deprecation")
    public static StateSettings from(StreamsConfig config) {
        MillraceSettings own = new MillraceSettings(config);
        Map<String, Object> given = config.originals();
        boolean cacheIsSet = given.containsKey(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG)
                || given.containsKey(StreamsConfig.CACHE_MAX_BYTES_BUFFERING_CONFIG);
        String uncommitted = StreamsConfig.STATESTORE_UNCOMMITTED_MAX_BYTES_CONFIG;
        String setter = StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG;
        return new StateSettings(
                own.heapBytes(),
                own.nativeBytes(),
                // Never below the usual default, so that a small heap budget does not change what is emitted.
                cacheIsSet ? own.cacheBytes() : Math.max(own.cacheBytes(), own.heapBytes() / 4),
                given.containsKey(uncommitted) ? config.getLong(uncommitted) : NO_LIMIT,
                config.getClass(setter) == null
                        ? null
                        : () -> config.getConfiguredInstance(setter, RocksDBConfigSetter.class),
                given);
    }

    DatabaseSettings database() {
        return new DatabaseSettings(nativeBytes, configSetter, appConfigs);
    }

    boolean commitIntervalIsSet() {
        return appConfigs.containsKey(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG);
    }

    /** Leaves out the application's configs, which may hold secrets. */
    @Override
    public String toString() {
        return "StateSettings[heapBytes=%d, nativeBytes=%d, cacheBytes=%d, uncommittedBytes=%d]"
                .formatted(heapBytes, nativeBytes, cacheBytes, uncommittedBytes);
    }
}
