package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.drain;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.KeyValueRows;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.WindowRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapBudgetTest {
    private static final long BUDGET = 1 << 20;

    @TempDir
    Path root;

    private final long othersBytes = TaskMemory.totalBytes();

    @Test
    void stateOfTenTimesTheBudgetStaysWithinItAndTakesMemoryFromAnIdleTask() {
        try (Rig idle = new Rig(root.resolve("idle"), BUDGET);
                Rig busy = new Rig(root.resolve("busy"), BUDGET)) {
            KeyValueRows idleStore = fill(idle, true, 4000);
            assertThat(idle.directory).doesNotExist();

            KeyValueRows store = busy.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
            long highest = 0;
            for (int i = 0; i < 60_000; i++) {
                put(busy, store, i);
                highest = Math.max(highest, usedBytes());
            }

            assertThat(highest).isLessThan(BUDGET + BUDGET / 16);
            assertThat(idle.directory).exists();
            assertThat(drain(idleStore.range(null, null, true), Rig::valueOf)).hasSize(4000);
            assertThat(drain(store.range(null, null, false), Rig::valueOf)).hasSize(60_000);
        }
        assertThat(usedBytes()).isZero();
    }

    @Test
    void readingAloneStaysWithinTheBudget() {
        try (Rig rig = new Rig(root, BUDGET)) {
            KeyValueRows store = fill(rig, true, 20_000);
            for (int i = 0; i < 20_000; i++) {
                assertThat(Rig.valueOf(store.get(bytes("k" + i)))).isEqualTo("v" + i);
            }
            assertThat(usedBytes()).isLessThanOrEqualTo(BUDGET);
        }
    }

    @Test
    void keysThatComeRoundInOrderAndNearlyFitAreOftenInMemory() {
        int rows = (int) (BUDGET / Entry.OVERHEAD_BYTES);
        try (Rig rig = new Rig(root, BUDGET)) {
            KeyValueRows store = fill(rig, true, rows);
            int inMemory = 0;
            for (int i = 0; i < 10 * rows; i++) {
                byte[] key = bytes("k" + i % rows);
                inMemory += ((WriteBackKeyValues) store).store.findLocked(key, 0, 0) == null ? 0 : 1;
                assertThat(store.get(key)).isNotNull();
            }
            assertThat(inMemory).isBetween(3 * rows, 9 * rows);
        }
    }

    @Test
    void aReopenedStoreThatFitsIsWhollyInMemoryAgain() {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            fill(rig, true, 1000);
            long before = usedBytes();
            rig.reopen();
            KeyValueRows store = rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));

            assertThat(usedBytes()).isEqualTo(before);
            assertThat(((WriteBackKeyValues) store).store.segments.oldestFirst())
                    .singleElement()
                    .matches(s -> s.complete);
            assertThat(store.approximateSize()).isEqualTo(1000);
        }
    }

    @Test
    void anInMemoryStoreBeyondTheBudgetDoesNotKeepAskingForCommits() {
        try (Rig rig = new Rig(root, 1)) {
            KeyValueRows store = fill(rig, false, 20_000);
            store.put(bytes("k"), bytes("v"), 0, NO_HEADERS);

            assertThat(rig.state.needsCommit()).isFalse();
        }
    }

    @Test
    void theLimitOnUncommittedBytesAsksForACommitUntilThereIsOne() {
        try (Rig rig = new Rig(root, new StateSettings(Rig.AMPLE, 1, 0, 10_000, null, Map.of()))) {
            KeyValueRows store = rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(false)));
            store.put(bytes("a"), new byte[6000], 0, NO_HEADERS);
            assertThat(rig.state.needsCommit()).isFalse();
            store.put(bytes("b"), new byte[6000], 0, NO_HEADERS);
            assertThat(rig.state.needsCommit()).isTrue();
            rig.commit();
            assertThat(rig.state.needsCommit()).isFalse();
        }
    }

    @Test
    void theCacheFollowsTheHeapBudgetUnlessTheUserHasSetIt() {
        Map<String, Object> configs = new HashMap<>(Map.of(
                "application.id", "app", "bootstrap.servers", "unused:1", "millrace.state.heap.bytes", Rig.AMPLE));
        assertThat(StateSettings.from(new StreamsConfig(configs)).cacheBytes()).isEqualTo(Rig.AMPLE / 4);
        configs.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        assertThat(StateSettings.from(new StreamsConfig(configs)).cacheBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {BUDGET, Rig.AMPLE})
    void aHotKeyKeepsAllItsRowsInOrder(long heapBytes) {
        int rows = 30_000;
        try (Rig rig = new Rig(root, heapBytes)) {
            WindowRows store = rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, true, rows, rows, true)));
            for (int i = 0; i < rows; i++) {
                store.put(bytes("hot"), i * 7919L % rows, bytes("v"), 0, NO_HEADERS);
                if (rig.state.needsCommit()) {
                    rig.commit();
                }
            }
            assertThat(drain(store.fetch(bytes("hot"), 0, rows, true), row -> row.startMs()))
                    .isEqualTo(LongStream.range(0, rows).boxed().toList());
        }
    }

    @Test
    void aSpilledQueueIsDrainedFromItsHeadInOrder() {
        try (Rig rig = new Rig(root, 50_000)) {
            KeyValueRows store = fill(rig, true, 3000);
            List<String> drained = new ArrayList<>();
            for (int i = 0; i < 3000; i++) {
                try (RowIterator head = store.range(null, null, true)) {
                    drained.add(Rig.valueOf(head.peek()));
                    store.put(head.next().key(), null, 0, NO_HEADERS);
                }
                if (rig.state.needsCommit()) {
                    rig.commit();
                }
            }
            assertThat(drained)
                    .isEqualTo(IntStream.range(0, 3000)
                            .mapToObj(i -> "v" + i)
                            .sorted()
                            .toList());
        }
    }

    @Test
    void otherThreadsSeeEveryRowAndNoUncommittedValueUntilTheStoreCloses() {
        try (Rig rig = new Rig(root, 40_000)) {
            KeyValueRows store = fill(rig, true, 300);
            KeyValueRows view = store.shared(IsolationLevel.READ_COMMITTED);
            CountDownLatch scans = new CountDownLatch(30);
            CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> {
                while (true) {
                    assertThat(drain(view.range(null, null, true), Rig::valueOf))
                            .hasSize(300)
                            .doesNotContain("uncommitted");
                    scans.countDown();
                }
            });
            for (int i = 0; (scans.getCount() > 0 || i < 3000) && !reader.isDone(); i++) {
                store.put(bytes("k" + i % 300), i % 2 == 0 ? null : bytes("uncommitted"), 0, NO_HEADERS);
                put(rig, store, i % 300);
            }
            rig.state.close();

            assertThat(reader.handle((unused, failure) -> failure).join())
                    .hasCauseInstanceOf(InvalidStateStoreException.class);
        }
    }

    private long usedBytes() {
        return TaskMemory.totalBytes() - othersBytes;
    }

    private static KeyValueRows fill(Rig rig, boolean persistent, int rows) {
        KeyValueRows store = rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(persistent)));
        for (int i = 0; i < rows; i++) {
            put(rig, store, i);
        }
        rig.commit();
        return store;
    }

    private static void put(Rig rig, KeyValueRows store, int number) {
        store.put(bytes("k" + number), bytes("v" + number), 0, NO_HEADERS);
        if (rig.state.needsCommit()) {
            rig.commit();
        }
    }
}
