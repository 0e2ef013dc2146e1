package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.KeyValueRows;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.WindowRows;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

class KeyFilterTest {
    private static final long BUDGET_BYTES = 2 << 20;

    @TempDir
    Path directory;

    private static KeyValueRows open(Rig rig) {
        return rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
    }

    private static void commitNowAndThen(Rig rig, int step) {
        if (step % 500 == 499) {
            rig.commit();
        }
    }

    @Test
    void hidesNoRowWhileItIsBuiltAndBuiltAgain() {
        long before = TaskMemory.totalBytes();
        Random random = new Random(1);
        Map<String, String> model = new HashMap<>();
        ExecutorService writer = Executors.newSingleThreadExecutor();
        try (Rig rig = new Rig(directory, Rig.settings(BUDGET_BYTES, 0), writer)) {
            KeyValueRows store = open(rig);
            for (int step = 0; step < 100_000; step++) {
                String key = "key" + random.nextInt(1 + 2 * step);
                if (step % 7 == 0) {
                    rig.expect(0, bytes(key));
                }
                String value = random.nextInt(10) == 0 ? null : "value" + step;
                assertThat(Rig.valueOf(store.get(bytes(key)))).isEqualTo(model.put(key, value));
                store.put(bytes(key), bytes(value), 0, NO_HEADERS);
                commitNowAndThen(rig, step);
                if (step == 60_000 - 1) {
                    rig.reopen();
                    store = open(rig);
                }
            }
        } finally {
            writer.shutdown();
        }
        assertThat(TaskMemory.totalBytes()).isEqualTo(before);
    }

    @Test
    void sparesTheDiskMostReadsOfNewKeys() {
        int rows = 60_000;
        assertThat(diskReadsOf(rig -> {
                    KeyValueRows store = open(rig);
                    for (int step = 0; step < rows; step++) {
                        assertThat(store.get(bytes("key" + step))).isNull();
                        store.put(bytes("key" + step), bytes("value"), 0, NO_HEADERS);
                        commitNowAndThen(rig, step);
                    }
                }))
                .isBetween(1L, rows / 4L);
    }

    @Test
    void doesTheSameForNewWindowsOfOldKeysAndHidesNone() {
        int keys = 20_000;
        int rows = 4 * keys;
        assertThat(diskReadsOf(rig -> {
                    WindowRows store =
                            rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, true, 120_000, 60_000, false)));
                    for (int step = 0; step < rows; step++) {
                        long startMs = step / keys * 50_000L;
                        assertThat(store.get(bytes("key" + step % keys), startMs))
                                .isNull();
                        store.put(bytes("key" + step % keys), startMs, bytes("value" + step), startMs, NO_HEADERS);
                        if (step >= keys && step % 16 == 0) {
                            assertThat(Rig.valueOf(store.get(bytes("key" + step % keys), startMs - 50_000)))
                                    .isEqualTo("value" + (step - keys));
                        }
                        commitNowAndThen(rig, step);
                    }
                }))
                .isBetween(1L, rows / 4L);
    }

    @Test
    void rowsThatAreOnlyReplacedOrDeletedAreNotRead() {
        int keys = 20_000;
        assertThat(diskReadsOf(rig -> {
                    KeyValueRows store = open(rig);
                    for (int step = 0; step < 3 * keys; step++) {
                        byte[] key = bytes("key" + step % keys);
                        rig.expect(0, key, key, key, key);
                        store.put(key, step < 2 * keys ? bytes("value") : null, 0, NO_HEADERS);
                        commitNowAndThen(rig, step);
                    }
                    assertThat(Rig.drain(store.range(null, null, true), Rig::valueOf))
                            .isEmpty();
                    assertThat(store.get(bytes("other"))).isNull();
                }))
                .isEqualTo(1);
    }

    private long diskReadsOf(Consumer<Rig> work) {
        RocksDB.loadLibrary();
        try (Statistics statistics = new Statistics()) {
            RocksDBConfigSetter setter = new RocksDBConfigSetter() {
                @Override
                public void setConfig(String store, Options options, Map<String, Object> configs) {
                    options.setStatistics(statistics);
                }

                @Override
                public void close(String store, Options options) {}
            };
            var settings =
                    new StateSettings(BUDGET_BYTES, 16L << 20, 0, StateSettings.NO_LIMIT, () -> setter, Map.of());
            try (Rig rig = new Rig(directory, settings)) {
                work.accept(rig);
                return statistics.getTickerCount(TickerType.MEMTABLE_MISS);
            }
        }
    }
}
