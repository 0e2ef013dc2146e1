package io.millrace.state.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.StoreShape;
import io.millrace.state.memory.Rig;
import io.millrace.state.memory.StateSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.apache.kafka.streams.state.internals.BlockBasedTableConfigWithAccessibleCache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;

/** Setters as they are written for Kafka Streams. */
class ConfigSetterTest {
    private static final long MB = 1 << 20;

    @TempDir
    Path root;

    private record Setter(Consumer<Options> change) implements RocksDBConfigSetter {
        @Override
        public void setConfig(String store, Options options, Map<String, Object> configs) {
            change.accept(options);
        }

        @Override
        public void close(String store, Options options) {}
    }

    @Test
    void aBrokenOneFailsAsTheStoreOpens() {
        Setter broken = new Setter(options -> {
            throw new IllegalArgumentException("broken");
        });
        try (Rig rig = new Rig(root, new StateSettings(Rig.AMPLE, MB, 0, -1, () -> broken, Map.of()))) {
            assertThatThrownBy(() -> rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true))))
                    .hasMessage("broken");
        }
    }

    @Test
    void oneMayDoWithoutABlockCache() {
        assertWorks(options -> options.setTableFormatConfig(tableOf(options).setNoBlockCache(true)));
    }

    @Test
    void oneMayCloseTheCacheThatItFindsAndBringItsOwn() {
        RocksDB.loadLibrary();
        try (LRUCache own = new LRUCache(MB)) {
            assertWorks(options -> {
                tableOf(options).blockCache().close();
                options.setTableFormatConfig(tableOf(options).setBlockCache(own));
            });
            assertThat(own.isOwningHandle()).isTrue();
        }
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void idleDatabasesDoNotStallTheOthersForEver() {
        RocksDB.loadLibrary();
        try (LRUCache cache = new LRUCache(8 * MB);
                WriteBufferManager stalling = new WriteBufferManager(MB, cache, true)) {
            assertWorks(options -> options.setWriteBufferManager(stalling));
        }
    }

    private static BlockBasedTableConfigWithAccessibleCache tableOf(Options options) {
        return (BlockBasedTableConfigWithAccessibleCache) options.tableFormatConfig();
    }

    private void assertWorks(Consumer<Options> change) {
        DatabaseSettings settings = new DatabaseSettings(64 * MB, () -> new Setter(change), Map.of());
        List<Database> databases = IntStream.range(0, 4)
                .mapToObj(index -> new Database(root.resolve("store" + index), "store", settings, true))
                .toList();
        byte[] key = {1};
        byte[] value = new byte[600_000];
        try {
            databases.forEach(database -> database.write(value.length, batch -> batch.put(key, value)));
            databases.forEach(database -> assertThat(database.get(key)).hasSameSizeAs(value));
        } finally {
            databases.forEach(database -> database.close(false));
        }
    }
}
