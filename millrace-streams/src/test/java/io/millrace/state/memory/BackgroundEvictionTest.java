package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Logger;
import org.rocksdb.Options;

/** The task waits for a write to disk only once the budget is exceeded. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BackgroundEvictionTest {
    private static final long BUDGET = 1 << 20;
    private static final StoreSpec SPEC = Rig.spec(StoreShape.keyValue(true));

    /** Large enough that copies of all rows fit into the last eighth of the budget. */
    private static final byte[] VALUE = new byte[1000];

    @TempDir
    Path root;

    private final long othersBytes = TaskMemory.totalBytes();
    private final Queue<Runnable> background = new ArrayDeque<>();
    private int rows;

    @Test
    void aWriterFreesMemoryBeforeTheBudgetIsReached() {
        try (Rig rig = new Rig(root.resolve("task"), Rig.settings(BUDGET, 0), background::add)) {
            KeyValueRows store = fillUntilAWriterIsAsked(rig);
            assertThat(usedBytes()).isBetween(BUDGET / 8 * 7, BUDGET);
            assertThat(rig.directory).doesNotExist();

            background.remove().run();

            assertThat(usedBytes()).isLessThanOrEqualTo(BUDGET / 4 * 3);
            assertThat(drain(store.range(null, null, true), Rig::valueOf)).hasSize(rows);
        }
    }

    @Test
    void theTaskEvictsForItselfIfNoWriterKeepsUp() {
        try (Rig rig = new Rig(root.resolve("task"), Rig.settings(BUDGET, 0), background::add)) {
            KeyValueRows store = rig.state.openKeyValue(SPEC);
            for (int i = 0; i < 5000; i++) {
                addRow(rig, store);
                assertThat(usedBytes()).isLessThanOrEqualTo(BUDGET);
            }
            assertThat(drain(store.range(null, null, true), Rig::valueOf)).hasSize(rows);
        }
    }

    @Test
    void theTaskReadsWritesAndCommitsWhileAWriterIsStuckOnTheDisk() {
        CompletableFuture<Void> stuck = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        RocksDBConfigSetter slowDisk = new RocksDBConfigSetter() {
            private Logger logger;

            @Override
            public void setConfig(String store, Options options, Map<String, Object> configs) {
                // RocksDB logs as it opens, which the first write makes it do.
                logger = new Logger(InfoLogLevel.INFO_LEVEL) {
                    @Override
                    protected void log(InfoLogLevel level, String message) {
                        stuck.complete(null);
                        released.join();
                    }
                };
                options.setLogger(logger);
            }

            @Override
            public void close(String store, Options options) {
                logger.close();
            }
        };
        StateSettings settings = new StateSettings(BUDGET, 1, 0, StateSettings.NO_LIMIT, () -> slowDisk, Map.of());
        try (Rig rig = new Rig(root.resolve("task"), settings, background::add)) {
            KeyValueRows store = fillUntilAWriterIsAsked(rig);
            CompletableFuture<Void> writer =
                    CompletableFuture.runAsync(background.remove(), job -> new Thread(job).start());
            try {
                stuck.join();
                store.put(bytes("k0"), null, 0, NO_HEADERS);
                store.put(bytes("k1"), bytes("newer"), 0, NO_HEADERS);
                rig.commit();
                assertThat(drain(store.range(null, null, true), Rig::valueOf)).hasSize(rows - 1);
            } finally {
                released.complete(null);
            }
            writer.join();
            rig.reopen();

            KeyValueRows reopened = rig.state.openKeyValue(SPEC);
            assertThat(rig.restore()).isZero();
            assertThat(reopened.get(bytes("k0"))).isNull();
            assertThat(Rig.valueOf(reopened.get(bytes("k1")))).isEqualTo("newer");
        }
    }

    @Test
    void readingARowFromDiskDoesNotWaitForAQueuedWrite() {
        try (Rig rig = new Rig(root.resolve("task"), Rig.settings(BUDGET, 0), background::add)) {
            KeyValueRows store = fillUntilAWriterIsAsked(rig);
            background.remove().run();
            while (background.isEmpty()) {
                store.put(bytes("k0"), VALUE, 0, NO_HEADERS);
                rig.commit();
            }
            store.put(bytes("k1"), null, 0, NO_HEADERS);
            rig.commit();

            assertThat(drain(store.range(null, null, true), Rig::valueOf)).hasSize(rows - 1);

            long withCopies = usedBytes();
            background.remove().run();
            assertThat(usedBytes()).as("the write was still to be done").isLessThan(withCopies);
        }
    }

    @Test
    void aWriteThatFailsEvictsNothingAndFailsTheNextCommit() throws IOException {
        try (Rig rig = new Rig(root.resolve("task"), Rig.settings(BUDGET, 0), background::add)) {
            KeyValueRows store = fillUntilAWriterIsAsked(rig);
            Files.createFile(rig.directory);

            background.remove().run();

            assertThat(drain(store.range(null, null, true), Rig::valueOf)).hasSize(rows);
            assertThatThrownBy(rig::commit).isInstanceOf(ProcessorStateException.class);
        }
    }

    @Test
    void noRowIsLostOrRevivedWhileRealThreadsEvict() {
        ExecutorService writers = Executors.newFixedThreadPool(2);
        Random random = new Random(1);
        Map<String, String> expected = new TreeMap<>();
        try (Rig rig = new Rig(root.resolve("task"), Rig.settings(BUDGET / 4, 0), writers)) {
            KeyValueRows store = rig.state.openKeyValue(SPEC);
            StateChanges inFlight = rig.seal();
            for (int step = 0; step < 100_000; step++) {
                String key = "k" + random.nextInt(4000);
                assertThat(Rig.valueOf(store.get(bytes(key)))).isEqualTo(expected.get(key));
                String value = random.nextInt(3) == 0 ? null : "v" + step;
                store.put(bytes(key), bytes(value), 0, NO_HEADERS);
                expected.compute(key, (same, old) -> value);
                if (step % 50 == 0) {
                    rig.confirm(inFlight);
                    inFlight = rig.seal();
                }
            }
            rig.confirm(inFlight);
            rig.commit();
            rig.reopen();

            assertThat(drain(rig.state.openKeyValue(SPEC).range(null, null, true), Rig::valueOf))
                    .containsExactlyElementsOf(expected.values());
        } finally {
            writers.shutdown();
        }
    }

    private KeyValueRows fillUntilAWriterIsAsked(Rig rig) {
        KeyValueRows store = rig.state.openKeyValue(SPEC);
        while (background.isEmpty()) {
            addRow(rig, store);
        }
        return store;
    }

    private void addRow(Rig rig, KeyValueRows store) {
        store.put(bytes("k" + rows++), VALUE, 0, NO_HEADERS);
        rig.commit();
    }

    private long usedBytes() {
        return TaskMemory.totalBytes() - othersBytes;
    }
}
