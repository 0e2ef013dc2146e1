package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.KeyValueRows;
import io.millrace.state.LocalFiles;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.WindowRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

class LocalFilesTest {
    private static final StoreSpec LOGGED = Rig.spec(StoreShape.keyValue(true));
    private static final StoreSpec UNLOGGED =
            new StoreSpec("../unlogged", StoreShape.keyValue(true), DslStoreFormat.PLAIN, false, false);

    @TempDir
    Path root;

    @Test
    void nothingIsWrittenUntilCloseAndThenOnlyForTheOwner() throws IOException {
        try (Rig rig = new Rig(root.resolve("task"), Rig.AMPLE)) {
            put(rig.state.openKeyValue(LOGGED), "v");
            rig.commit();
            assertThat(rig.directory).doesNotExist();

            rig.state.close();
            assertThat(Files.getPosixFilePermissions(rig.directory.resolve(".millrace")))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void aCrashLosesNoCommitOfAStoreWithoutALog() throws IOException {
        try (Rig rig = new Rig(root.resolve("task"), Rig.AMPLE)) {
            KeyValueRows store = rig.state.openKeyValue(UNLOGGED);
            put(store, "committed");
            rig.commit();
            put(store, "uncommitted");

            try (Rig survivor = new Rig(rig.copyFilesTo(root.resolve("copy")), Rig.AMPLE)) {
                assertThat(get(survivor.state.openKeyValue(UNLOGGED))).isEqualTo("committed");
            }
        }
    }

    @Test
    void afterACrashTheRowsMatchTheirPositionAndTheTailIsReplayed() throws IOException {
        try (Rig rig = new Rig(root.resolve("task"), 1)) {
            put(rig.state.openKeyValue(LOGGED), "first");
            rig.commit();
            rig.reopen();
            KeyValueRows store = rig.state.openKeyValue(LOGGED);
            put(store, "second");
            rig.commit();
            put(store, "uncommitted");

            try (Rig survivor = new Rig(rig.copyFilesTo(root.resolve("copy")), 1)) {
                survivor.changelog.addAll(rig.changelog);
                KeyValueRows recovered = survivor.state.openKeyValue(LOGGED);
                assertThat(get(recovered)).isEqualTo("first");
                assertThat(survivor.restore()).isEqualTo(1);
                assertThat(get(recovered)).isEqualTo("second");
            }
        }
    }

    @Test
    void aLongTailIsWrittenWithoutWaitingForClose() {
        try (Rig rig = new Rig(root.resolve("task"), Rig.AMPLE)) {
            KeyValueRows store = rig.state.openKeyValue(LOGGED);
            byte[] megabyte = new byte[1 << 20];
            for (long written = 0; written < Tail.MAX_BYTES; written += megabyte.length) {
                assertThat(rig.directory).doesNotExist();
                store.put(bytes("k"), megabyte, 0, NO_HEADERS);
                rig.commit();
            }
            assertThat(rig.directory).exists();
        }
    }

    @Test
    void aShortTailIsWrittenOnceCommitsHaveBecomeSmall() {
        try (Rig rig = new Rig(root.resolve("task"), Rig.AMPLE)) {
            KeyValueRows store = rig.state.openKeyValue(LOGGED);
            store.put(bytes("backlog"), new byte[(int) Tail.MIN_BYTES], 0, NO_HEADERS);
            rig.commit();
            assertThat(rig.directory).doesNotExist();

            put(store, "calm");
            rig.commit();
            assertThat(rig.directory).exists();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {".sst", "CURRENT", "MANIFEST"})
    void damagedFilesAreRebuilt(String name) throws IOException {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            put(rig.state.openKeyValue(LOGGED), "v");
            rig.commit();
            rig.state.close();
            for (Path file : filesIn(root)) {
                if (file.getFileName().toString().contains(name)) {
                    Files.writeString(file, "damaged ".repeat(20));
                }
            }
            rig.open();
            KeyValueRows store = rig.state.openKeyValue(LOGGED);

            assertThat(rig.state.positions()).isEmpty();
            rig.restore();
            assertThat(get(store)).isEqualTo("v");
        }
    }

    @Test
    @Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aManifestOnWhichRocksDbWouldHangIsRebuilt() throws IOException {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            put(rig.state.openKeyValue(LOGGED), "v");
            rig.commit();
            rig.state.close();
            for (Path file : filesIn(root)) {
                if (file.getFileName().toString().startsWith("MANIFEST")) {
                    byte[] bytes = Files.readAllBytes(file);
                    int secondRecord = 7 + Byte.toUnsignedInt(bytes[4]);
                    assertThat(bytes[secondRecord + 6])
                            .as("the type of a whole record")
                            .isEqualTo((byte) 1);
                    bytes[secondRecord + 6] = 5;
                    Files.write(file, bytes);
                }
            }
            rig.open();
            KeyValueRows store = rig.state.openKeyValue(LOGGED);

            assertThat(rig.state.positions()).isEmpty();
            rig.restore();
            assertThat(get(store)).isEqualTo("v");
        }
    }

    @Test
    void aStoreWhoseFormatHasChangedIsRebuilt() {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            put(rig.state.openKeyValue(LOGGED), "v");
            rig.commit();
            rig.reopen();
            KeyValueRows store = rig.state.openKeyValue(
                    new StoreSpec(Rig.STORE, LOGGED.shape(), DslStoreFormat.HEADERS, true, true));

            assertThat(rig.state.positions()).isEmpty();
            assertThat(get(store)).isNull();
        }
    }

    @Test
    void aStoreWithoutALogIsNeitherMisreadNorDeleted() {
        try (Rig rig = new Rig(root, Rig.AMPLE)) {
            put(rig.state.openKeyValue(UNLOGGED), "v");
            put(rig.state.openKeyValue(LOGGED), "v");
            rig.commit();
            rig.state.wipe(Set.of(Rig.CHANGELOG));
            rig.open();
            StoreShape windows = Rig.timed(StoreKind.WINDOW, true, 100, 40, false);

            assertThatThrownBy(() -> rig.state.openWindow(
                            new StoreSpec(UNLOGGED.name(), windows, DslStoreFormat.PLAIN, false, false)))
                    .isInstanceOf(ProcessorStateException.class)
                    .hasMessageContainingAll("no changelog", "delete that directory");
            assertThat(get(rig.state.openKeyValue(UNLOGGED))).isEqualTo("v");
            assertThat(get(rig.state.openKeyValue(LOGGED))).isNull();
        }
    }

    @Test
    void filesThatAnotherInstanceHasOpenAreLeftAlone() {
        try (Rig first = new Rig(root, 1);
                Rig second = new Rig(root, 1)) {
            KeyValueRows store = first.state.openKeyValue(LOGGED);
            put(store, "v");
            first.commit();

            assertThatThrownBy(() -> second.state.openKeyValue(LOGGED)).hasMessageContaining("no other instance");
            first.reopen();
            assertThat(get(first.state.openKeyValue(LOGGED))).isEqualTo("v");
        }
    }

    @Test
    void expiredSegmentsLeaveTheDisk() throws RocksDBException {
        try (Rig rig = new Rig(root, 1)) {
            WindowRows store = rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, true, 100, 50, false)));
            for (long startMs = 0; startMs < 1000; startMs += 10) {
                store.put(bytes("k"), startMs, bytes("v"), 0, NO_HEADERS);
                rig.commit();
            }
        }
        int keys = 0;
        try (RocksDB rocks = RocksDB.openReadOnly(
                        LocalFiles.databaseOf(root, Rig.STORE).toString());
                RocksIterator cursor = rocks.newIterator()) {
            for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
                keys++;
            }
        }
        assertThat(keys).as("three segments of five rows, and the position").isEqualTo(16);
    }

    @Test
    void theConfigSetterIsCalledAndClosedButCannotBreakTheOrder() {
        List<String> calls = new ArrayList<>();
        RocksDBConfigSetter setter = new RocksDBConfigSetter() {
            @Override
            public void setConfig(String store, Options options, Map<String, Object> configs) {
                calls.add("set " + store + " " + configs);
                options.setTableFormatConfig(((BlockBasedTableConfig) options.tableFormatConfig()).setBlockSize(1024))
                        .setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR)
                        .setCreateIfMissing(false)
                        .useFixedLengthPrefixExtractor(2);
            }

            @Override
            public void close(String store, Options options) {
                calls.add("close " + store);
            }
        };
        try (Rig rig = new Rig(root, new StateSettings(1, 1, 0, -1, () -> setter, Map.of("a", "b")))) {
            KeyValueRows store = rig.state.openKeyValue(LOGGED);
            List.of("y", "x", "z").forEach(key -> store.put(bytes(key), bytes(key), 0, NO_HEADERS));
            rig.commit();
            assertThat(Rig.drain(store.range(null, null, true), Rig::valueOf)).containsExactly("x", "y", "z");
        }
        assertThat(calls).containsExactly("set store {a=b}", "close store");
    }

    private static void put(KeyValueRows store, String value) {
        store.put(bytes("k"), bytes(value), 0, NO_HEADERS);
    }

    private static String get(KeyValueRows store) {
        return Rig.valueOf(store.get(bytes("k")));
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.toList();
        }
    }
}
