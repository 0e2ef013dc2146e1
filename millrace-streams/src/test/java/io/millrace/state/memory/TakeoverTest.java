package io.millrace.state.memory;

import static io.millrace.state.memory.Rig.bytes;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.Row;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.rocksdb.ReadOnlyDatabase;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.DBOptions;
import org.rocksdb.DbPath;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

/** Files as Kafka Streams leaves them when things go wrong. {@code MigrationTest} has the real ones. */
class TakeoverTest {
    private static final String UNLOGGED = "unlogged";
    private static final StoreShape WINDOWS = Rig.timed(StoreKind.WINDOW, true, 1_000, 100, false);
    private static final String OFFSET = Rig.CHANGELOG.toString();

    @TempDir
    Path task;

    /** What the application's config setter does. */
    private Consumer<Options> tuning = options -> {};

    @ParameterizedTest
    @CsvSource({"0, exactly_once_v2, true", "1, exactly_once_v2, false", "1, at_least_once, true"})
    void aLoggedStoreThatWasLeftOpenIsTrustedOnlyAtLeastOnce(long status, String guarantee, boolean trusted)
            throws Exception {
        keyValues(Rig.STORE, Map.of("status", status, OFFSET, 41L));
        try (Rig rig = rig(guarantee)) {
            assertThat(Rig.valueOf(openKeyValues(rig, Rig.STORE).get(bytes("k"))))
                    .isEqualTo(trusted ? "new" : null);
            assertThat(rig.state.positions().values())
                    .extracting(LogPosition::nextOffset)
                    .isEqualTo(trusted ? List.of(42L) : List.of());
        }
    }

    @Test
    void rowsFromBeforeTimestampsAreKept() throws Exception {
        keyValues(UNLOGGED, Map.of());
        try (Rig rig = rig("at_least_once")) {
            assertThat(Rig.drain(
                            openKeyValues(rig, UNLOGGED).range(null, null, true),
                            row -> Rig.valueOf(row) + "@" + row.timestampMs()))
                    .containsExactly("new@7", "old@-1");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOnlyCopyOfAnInterruptedExactlyOnceStoreIsRefusedAndKept(boolean marked) throws Exception {
        Map<String, Long> marks = marked ? Map.of("status", 1L) : Map.of();
        keyValues(Rig.STORE, marks);
        keyValues(UNLOGGED, marks);
        for (int start = 0; start < 2; start++) {
            try (Rig rig = rig("exactly_once_v2")) {
                openKeyValues(rig, Rig.STORE);
                assertThatThrownBy(() -> openKeyValues(rig, UNLOGGED))
                        .hasMessageContainingAll(UNLOGGED, "did not close");
            }
        }
        assertThat(familiesOf(UNLOGGED).contains("offsets")).isEqualTo(marked);
        try (Rig rig = rig("at_least_once")) {
            assertThat(Rig.valueOf(openKeyValues(rig, UNLOGGED).get(bytes("k"))))
                    .isEqualTo("new");
        }
    }

    @Test
    void theCheckpointIsGoneWhileRowsChangeAndWhatKafkaStreamsWritesAfterwardsWins() throws Exception {
        keyValues(Rig.STORE, Map.of());
        checkpoint(0);
        try (Rig rig = rig("at_least_once")) {
            KeyValueRows store = openKeyValues(rig, Rig.STORE);
            rig.state.allOpened();
            assertThat(task.resolve(".checkpoint")).doesNotExist();
            List.of("k", "l", "m").forEach(key -> store.put(bytes(key), bytes("ours"), 9, Row.NO_HEADERS));
            rig.commit();
        }
        assertThat(task.resolve(".checkpoint")).hasContent("0\n1\napp-store-changelog 3 2\n");
        assertThat(familiesOf(Rig.STORE)).containsExactlyInAnyOrder("default", "keyValueWithTimestamp");

        keyValues(Rig.STORE, Map.of());
        checkpoint(70);
        try (Rig rig = rig("at_least_once")) {
            assertThat(Rig.valueOf(openKeyValues(rig, Rig.STORE).get(bytes("k"))))
                    .isEqualTo("new");
            assertThat(rig.state.positions().get(Rig.CHANGELOG).nextOffset()).isEqualTo(71);
        }
    }

    @Test
    void damagedSegmentsAreRebuiltIfThereIsAChangelogAndOtherwiseKept() throws Exception {
        checkpoint(41);
        for (String store : List.of(Rig.STORE, UNLOGGED)) {
            Files.writeString(segment(store).resolve("CURRENT"), "damaged");
        }
        List<Path> before = FileTrees.list(task.resolve(UNLOGGED));
        try (Rig rig = rig("at_least_once")) {
            assertThat(window(rig, Rig.STORE)).isNull();
            assertThat(rig.state.positions()).isEmpty();
            assertThat(task.resolve(".checkpoint")).content().endsWith(" -4\n");
            assertThatThrownBy(() -> window(rig, UNLOGGED)).hasMessageContainingAll("no changelog", "damaged");
        }
        assertThat(task.resolve(Rig.STORE)).doesNotExist();
        assertThat(FileTrees.list(task.resolve(UNLOGGED))).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lost", "cut"})
    void damageThatRocksDbWouldPassOverIsNoticed(String damage) throws Exception {
        try (Rig rig = rig("at_least_once")) {
            for (String store : List.of(Rig.STORE, UNLOGGED)) {
                openKeyValues(rig, store).put(bytes("k"), bytes("v"), 1, Row.NO_HEADERS);
            }
            rig.commit();
        }
        for (String store : List.of(Rig.STORE, UNLOGGED)) {
            Path database = LocalFiles.sharedDatabaseOf(task, store);
            Path manifest = database.resolve(
                    Files.readString(database.resolve("CURRENT")).strip());
            if (damage.equals("lost")) {
                Files.delete(database.resolve("CURRENT"));
            } else {
                byte[] whole = Files.readAllBytes(manifest);
                Files.write(manifest, Arrays.copyOf(whole, whole.length / 2));
            }
        }
        for (int start = 0; start < 2; start++) {
            try (Rig rig = rig("at_least_once")) {
                openKeyValues(rig, Rig.STORE);
                assertThat(rig.state.positions()).isEmpty();
                assertThatThrownBy(() -> openKeyValues(rig, UNLOGGED)).hasMessageContaining("no changelog");
            }
        }
    }

    @Test
    void aLateHandBackLeavesWhatKafkaStreamsHasRestoredSince() throws Exception {
        segment(Rig.STORE);
        checkpoint(41);
        try (Rig rig = rig("at_least_once")) {
            assertThat(window(rig, Rig.STORE)).isEqualTo("v");
        }
        segment(Rig.STORE);
        checkpoint(70);
        TaskHandBack.run(task, 3);
        assertThat(LocalFiles.databaseOf(task, Rig.STORE)).doesNotExist();
        assertThat(task.resolve(".checkpoint")).content().endsWith(" 70\n");
    }

    @Test
    void aSecondCopyOfAStoreWithoutAChangelogIsRefused() throws Exception {
        segment(UNLOGGED);
        assertTakenOver();
        segment(UNLOGGED);
        try (Rig rig = rig("at_least_once")) {
            assertThatThrownBy(() -> window(rig, UNLOGGED)).hasMessageContaining("two copies");
        }
        assertThatThrownBy(() -> TaskHandBack.run(task, 3)).hasMessageContaining("two copies");
        FileTrees.delete(task.resolve(UNLOGGED));
        assertTakenOver();
    }

    @ParameterizedTest
    @ValueSource(strings = {"drafting", "addressed", "retired", "moved"})
    void aKillAtAnyStepOfAConversionLosesNothing(String step) throws Exception {
        segment(UNLOGGED);
        assertTakenOver();
        Path ours = LocalFiles.databaseOf(task, UNLOGGED);
        Path work = LocalFiles.ours(task).resolve("converting");
        segment(UNLOGGED);
        LocalFiles.move(ours, work.resolve("new"));
        if (step.equals("drafting")) {
            Files.delete(work.resolve("new/CURRENT"));
        } else {
            Files.writeString(work.resolve("place"), task.relativize(ours).toString());
        }
        if (step.equals("retired") || step.equals("moved")) {
            LocalFiles.move(task.resolve(UNLOGGED), work.resolve("old"));
        }
        if (step.equals("moved")) {
            LocalFiles.move(work.resolve("new"), ours);
        }
        assertTakenOver();
        assertThat(work).doesNotExist();
    }

    @Test
    void aHandBackAfterAKillLeavesADatabaseThatAnyReleaseOpens(@TempDir Path killed) throws Exception {
        try (Rig rig = rig("at_least_once")) {
            openKeyValues(rig, UNLOGGED).put(bytes("k"), bytes("v"), 1, Row.NO_HEADERS);
            rig.commit();
            task = rig.copyFilesTo(killed.resolve("task"));
        }
        assertThat(familiesOf(UNLOGGED)).contains("offsets");
        assertThat(TaskHandBack.run(task, 3)).containsExactly(UNLOGGED);
        assertThat(familiesOf(UNLOGGED)).doesNotContain("offsets");
        assertThat(TaskHandBack.run(task, 3)).isEmpty();
        try (Rig rig = rig("exactly_once_v2")) {
            assertThat(Rig.valueOf(openKeyValues(rig, UNLOGGED).get(bytes("k"))))
                    .isEqualTo("v");
        }
    }

    @Test
    void aWronglyDatedRowExpiresNoOther() throws Exception {
        long futureMs = Instant.parse("2999-01-01T00:00:00Z").toEpochMilli();
        segment(UNLOGGED);
        segment(UNLOGGED, futureMs, options -> {});
        assertTakenOver();
        try (Rig rig = rig("at_least_once")) {
            assertThat(window(rig, UNLOGGED, futureMs)).isEqualTo("v");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 10})
    void aSettersNumberOfLevelsHoldsBothWays(int levels) throws Exception {
        tuning = options -> options.setNumLevels(levels).setCompactionStyle(CompactionStyle.UNIVERSAL);
        Path segment = segment(UNLOGGED, 5, tuning);
        assertTakenOver();
        TaskHandBack.run(task, 3);
        assertThat(FileTrees.children(segment))
                .filteredOn(file -> file.getFileName().toString().startsWith("OPTIONS"))
                .isNotEmpty()
                .allSatisfy(file -> assertThat(file).content().contains("num_levels=" + levels));
        assertTakenOver();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void filesInAComparatorsOrderAreRebuiltIfThereIsAChangelogAndOtherwiseKept(boolean windows) throws Exception {
        Consumer<Options> reversed = options -> options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR);
        checkpoint(41);
        for (String store : List.of(Rig.STORE, UNLOGGED)) {
            if (windows) {
                segment(store, 5, reversed);
            } else {
                write(LocalFiles.sharedDatabaseOf(task, store), Map.of("default", Map.of("k", bytes("v"))), reversed);
            }
        }
        for (int start = 0; start < 2; start++) {
            try (Rig rig = rig("at_least_once")) {
                Consumer<String> open = windows ? store -> window(rig, store) : store -> openKeyValues(rig, store);
                open.accept(Rig.STORE);
                assertThat(rig.state.positions()).isEmpty();
                assertThatThrownBy(() -> open.accept(UNLOGGED)).hasMessageContainingAll("no changelog", "comparator");
            }
        }
    }

    @Test
    void theOnlyCopyOfWindowsWhoseTablesLieElsewhereIsRefusedAndKept(@TempDir Path elsewhere) throws Exception {
        tuning = options -> options.setDbPaths(List.of(new DbPath(elsewhere, 1L << 30)));
        Path segment = segment(UNLOGGED, 5, tuning);
        List<Path> tables = FileTrees.list(elsewhere);
        try (Rig rig = rig("at_least_once")) {
            assertThatThrownBy(() -> window(rig, UNLOGGED)).hasMessageContaining("no changelog");
        }
        assertThat(segment).isNotEmptyDirectory();
        assertThat(FileTrees.list(elsewhere)).isEqualTo(tables);
    }

    private void assertTakenOver() {
        try (Rig rig = rig("at_least_once")) {
            assertThat(window(rig, UNLOGGED)).isEqualTo("v");
        }
        assertThat(task.resolve(UNLOGGED)).doesNotExist();
    }

    private Rig rig(String guarantee) {
        return new Rig(
                task,
                new StateSettings(
                        Rig.AMPLE,
                        16L << 20,
                        0,
                        StateSettings.NO_LIMIT,
                        () -> new RocksDBConfigSetter() {
                            @Override
                            public void setConfig(String store, Options options, Map<String, Object> configs) {
                                tuning.accept(options);
                            }

                            @Override
                            public void close(String store, Options options) {}
                        },
                        Map.of("processing.guarantee", guarantee)));
    }

    private static KeyValueRows openKeyValues(Rig rig, String store) {
        return rig.state.openKeyValue(new StoreSpec(store, StoreShape.keyValue(true), TIMESTAMPED, false, true));
    }

    private static String window(Rig rig, String store) {
        return window(rig, store, 5);
    }

    private static String window(Rig rig, String store, long startMs) {
        return Rig.valueOf(rig.state
                .openWindow(new StoreSpec(store, WINDOWS, DslStoreFormat.PLAIN, false, true))
                .get(bytes("k"), startMs));
    }

    private void checkpoint(long offset) throws IOException {
        Files.writeString(task.resolve(".checkpoint"), "0\n1\napp-store-changelog 3 " + offset + "\n");
    }

    private void keyValues(String store, Map<String, Long> marks) throws Exception {
        Map<String, Map<String, byte[]>> families = new LinkedHashMap<>();
        families.put("default", Map.of("o", bytes("old")));
        families.put(
                "keyValueWithTimestamp",
                Map.of("k", ByteBuffer.allocate(11).putLong(7).put(bytes("new")).array()));
        marks.forEach((key, number) -> families.computeIfAbsent("offsets", name -> new HashMap<>())
                .put(key, ByteBuffer.allocate(8).putLong(number).array()));
        write(LocalFiles.sharedDatabaseOf(task, store), families, options -> {});
    }

    private Path segment(String store) throws Exception {
        return segment(store, 5, options -> {});
    }

    private Path segment(String store, long startMs, Consumer<Options> setter) throws Exception {
        Path segment = task.resolve(store).resolve(store + "." + (startMs - startMs % WINDOWS.segmentMs()));
        String key = Rig.text(
                ByteBuffer.allocate(13).put(bytes("k")).putLong(startMs).array());
        write(segment, Map.of("default", Map.of(key, bytes("v"))), setter);
        return segment;
    }

    private static void write(Path directory, Map<String, Map<String, byte[]>> families, Consumer<Options> setter)
            throws Exception {
        RocksDB.loadLibrary();
        List<ColumnFamilyHandle> handles = new ArrayList<>();
        try (Options options = new Options()) {
            setter.accept(options.setCreateIfMissing(true).setCreateMissingColumnFamilies(true));
            try (DBOptions whole = new DBOptions(options);
                    ColumnFamilyOptions each = new ColumnFamilyOptions(options);
                    RocksDB rocks = RocksDB.open(
                            whole,
                            Files.createDirectories(directory).toString(),
                            families.keySet().stream()
                                    .map(name -> new ColumnFamilyDescriptor(bytes(name), each))
                                    .toList(),
                            handles)) {
                for (ColumnFamilyHandle family : handles) {
                    for (var row : families.get(Rig.text(family.getName())).entrySet()) {
                        rocks.put(family, bytes(row.getKey()), row.getValue());
                    }
                    rocks.compactRange(family);
                }
            }
        }
    }

    private Set<String> familiesOf(String store) {
        try (ReadOnlyDatabase database = new ReadOnlyDatabase(LocalFiles.sharedDatabaseOf(task, store))) {
            return Set.copyOf(database.families());
        }
    }
}
