package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.KeyValueRows;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.WindowRows;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.IsolationLevel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScanBoundsTest {
    @TempDir
    Path root;

    private static KeyValueRows open(Rig rig) {
        return rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
    }

    private static String key(int index) {
        return "%03d".formatted(index);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void pagesThatEndEarlyLeaveOutNoRowOfMemoryOrDisk(boolean forward) {
        Random random = new Random(1);
        TreeMap<String, Integer> sizes = new TreeMap<>();
        try (Rig rig = new Rig(root, 1)) {
            KeyValueRows store = open(rig);
            for (int write = 0; write < 300; write++) {
                String key = key(random.nextInt(200));
                sizes.put(key, random.nextInt(5) == 0 ? 400_000 + write : write);
                store.put(bytes(key), new byte[sizes.get(key)], 0, NO_HEADERS);
                if (write == 200) {
                    rig.commit();
                }
            }

            assertThat(Rig.drain(
                            store.range(null, null, forward),
                            row -> Map.entry(Rig.text(row.key()), row.value().length)))
                    .isEqualTo(List.copyOf((forward ? sizes : sizes.descendingMap()).entrySet()));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void leavesOutNoRowHoweverTheShareInMemoryVaries(boolean forward) {
        Random random = new Random(1);
        TreeMap<String, String> rows = new TreeMap<>();
        try (Rig rig = new Rig(root, Rig.settings(1, Rig.AMPLE, Rig.AMPLE))) {
            KeyValueRows store = open(rig);
            for (String value : List.of("disk", "memory")) {
                for (int index = 10_000; index < 22_000; index++) {
                    int oneIn = value.equals("disk") ? 1 + index / 1_700 % 3 : 1 << (index / 1_100 % 4 * 3);
                    if (random.nextInt(oneIn) == 0) {
                        rows.put(key(index), value);
                        store.put(bytes(key(index)), bytes(value), 0, NO_HEADERS);
                    }
                }
                assertThat(Rig.drain(
                                store.range(null, null, forward),
                                row -> Map.entry(Rig.text(row.key()), Rig.valueOf(row))))
                        .isEqualTo(List.copyOf((forward ? rows : rows.descendingMap()).entrySet()));
                rig.commit();
            }
        }
    }

    @Test
    void aPageDoesNotLookFarPastEntriesThatGiveNoRow() {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            KeyValueRows store = open(rig);
            store.put(bytes("z"), bytes("old"), 0, NO_HEADERS);
            rig.commit();
            IntStream.range(0, 2 * Scan.MAX_SKIPPED).forEach(i -> store.put(bytes(key(i)), bytes("a"), 0, NO_HEADERS));
            RowIterator query = store.shared(IsolationLevel.READ_COMMITTED).range(null, null, true);

            store.put(bytes("z"), bytes("new"), 0, NO_HEADERS);
            rig.commit();

            assertThat(Rig.drain(query, Rig::valueOf))
                    .as("the last row had not been read")
                    .endsWith("new");
        }
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void staysASnapshotPastLongStretchesOfWrites(boolean forward, boolean spilled) {
        Random random = new Random(1);
        TreeMap<String, String> rows = new TreeMap<>();
        try (Rig rig = new Rig(root, Rig.settings(spilled ? 1 : Rig.AMPLE, Rig.AMPLE, Rig.AMPLE))) {
            KeyValueRows store = open(rig);
            for (int index = 10_000; index < 30_000; index++) {
                if (index / 1_900 % 2 == 0 || random.nextInt(300) == 0) {
                    rows.put(key(index), "old");
                    store.put(bytes(key(index)), bytes("old"), 0, NO_HEADERS);
                }
            }
            rig.commit();
            RowIterator open = store.range(null, null, forward);

            for (int index = 10_000; index < 30_000; index++) {
                if (index / 1_300 % 3 != 0 && random.nextInt(100) != 0) {
                    store.put(bytes(key(index)), index / 1_300 % 3 == 1 ? bytes("new") : null, 0, NO_HEADERS);
                }
            }

            RowIterator committed = store.shared(IsolationLevel.READ_COMMITTED).range(null, null, forward);
            for (RowIterator scan : List.of(open, committed)) {
                assertThat(Rig.drain(scan, row -> Map.entry(Rig.text(row.key()), Rig.valueOf(row))))
                        .isEqualTo(List.copyOf((forward ? rows : rows.descendingMap()).entrySet()));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFewKeysOfAnInMemoryWindowStoreAreFoundWithoutPassingTheOthers(boolean forward) {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            WindowRows store = rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, false, 1000, 0, false)));
            int middle = 10_000 + 2 * Scan.MAX_SKIPPED;
            for (int index = 10_000; index < middle + 2 * Scan.MAX_SKIPPED; index++) {
                store.put(bytes(key(index)), 1, bytes("first"), 0, NO_HEADERS);
                store.put(bytes(key(index)), 2, bytes("second"), 0, NO_HEADERS);
            }
            RowIterator query = store.shared(IsolationLevel.READ_UNCOMMITTED)
                    .range(bytes(key(middle)), bytes(key(middle + 1)), 0, 10, forward);

            store.put(bytes(key(middle)), forward ? 2 : 1, bytes("new"), 0, NO_HEADERS);

            List<String> inOrder = List.of("first", "first", "second", "second");
            List<String> inReverse = List.of("second", "second", "first", "first");
            assertThat(Rig.drain(query, Rig::valueOf))
                    .as("the first page reached all four")
                    .isEqualTo(forward ? inOrder : inReverse);
        }
    }

    @Test
    void aPageHoldsFewLargeRows() {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            KeyValueRows store = open(rig);
            IntStream.range(0, 4).forEach(i -> store.put(bytes(key(i)), new byte[Scan.MAX_PAGE_BYTES], 0, NO_HEADERS));
            RowIterator query = store.shared(IsolationLevel.READ_UNCOMMITTED).range(null, null, true);

            store.put(bytes(key(1)), bytes("new"), 0, NO_HEADERS);

            assertThat(Rig.drain(query, row -> row.value().length).get(1))
                    .as("the second row had not been read")
                    .isEqualTo(3);
        }
    }

    @Test
    void anIteratorThatIsDroppedWithoutBeingClosedIsNotKept() {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            KeyValueRows store = open(rig);
            IntStream.range(0, 100).forEach(i -> store.put(bytes(key(i)), bytes("old"), 0, NO_HEADERS));
            RowIterator inUse = store.range(null, null, true);
            WeakReference<RowIterator> dropped = new WeakReference<>(store.range(null, null, true));

            System.gc();
            store.put(bytes(key(99)), bytes("new"), 0, NO_HEADERS);

            assertThat(dropped.get()).isNull();
            assertThat(Rig.drain(inUse, Rig::valueOf)).hasSize(100).containsOnly("old");
        }
    }

    @Test
    void forgottenIteratorsStopBeingSnapshotsAndOneInUseDoesNot() {
        int rows = 3 * OpenScans.MAX;
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            KeyValueRows store = open(rig);
            IntStream.range(0, rows).forEach(i -> store.put(bytes(key(i)), bytes("old"), 0, NO_HEADERS));
            RowIterator inUse = store.range(null, null, true);
            List<RowIterator> forgotten = new ArrayList<>();
            for (int i = 0; i < OpenScans.MAX + 1; i++) {
                inUse.next();
                forgotten.add(store.range(null, null, true));
            }

            store.put(bytes(key(rows - 1)), bytes("new"), 0, NO_HEADERS);

            assertThat(Rig.drain(inUse, Rig::valueOf)).containsOnly("old");
            assertThat(Rig.drain(forgotten.get(0), Rig::valueOf)).endsWith("new");
        }
    }
}
