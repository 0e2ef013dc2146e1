package io.millrace.state.memory;

import static io.millrace.state.memory.Rig.CHANGELOG;
import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.KeyValueRows;
import io.millrace.state.LogPosition;
import io.millrace.state.Row;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;

class BulkRestoreTest {
    private static final long BUDGET_BYTES = 1 << 20;
    private static final int RECORDS = 30_000;
    private static final int KEYS = 12_000;
    private static final int POLL = 100;
    private static final int KILLS = Integer.getInteger("millrace.kills", 6);
    private static final List<ConsumerRecord<byte[], byte[]>> LOG = log(KEYS);

    @TempDir
    Path directory;

    /** Has keys that begin with each other, deletions, and values from empty to larger than a chunk. */
    private static List<ConsumerRecord<byte[], byte[]>> log(int keys) {
        Random random = new Random(1);
        List<ConsumerRecord<byte[], byte[]>> log = new ArrayList<>();
        for (int offset = 0; offset < RECORDS; offset++) {
            String key = "row"
                    + Integer.toString(random.nextInt(keys), 3)
                            .replace('0', '\0')
                            .replace('2', '\377');
            int repeats = keys == KEYS && offset % 5_000 == 4_999 ? 40_000 : random.nextInt(30);
            String value = random.nextInt(10) == 0 ? null : (offset + " ").repeat(repeats);
            var headers = new RecordHeaders().add("h", bytes("at " + offset));
            log.add(new ConsumerRecord<>(
                    CHANGELOG.topic(),
                    CHANGELOG.partition(),
                    offset,
                    offset,
                    TimestampType.CREATE_TIME,
                    -1,
                    -1,
                    bytes(key),
                    bytes(value),
                    headers,
                    Optional.empty()));
        }
        return log;
    }

    private static KeyValueRows open(Rig rig, DslStoreFormat format) {
        return rig.state.openKeyValue(new StoreSpec(Rig.STORE, StoreShape.keyValue(true), format, false, true));
    }

    private static int position(Rig rig) {
        LogPosition position = rig.state.positions().get(CHANGELOG);
        return position == null ? 0 : (int) position.nextOffset();
    }

    /** Does what the runtime does, and tells of each position that it reaches. */
    private static void restore(Rig rig, List<ConsumerRecord<byte[], byte[]>> log, int until, IntConsumer reached) {
        for (int end = position(rig) + POLL; end <= until; end += POLL) {
            rig.state.restore(CHANGELOG, log.subList(end - POLL, end));
            var positions = Map.of(CHANGELOG, new LogPosition(end, Uuid.ONE_UUID, 0));
            if (end == RECORDS) {
                rig.state.confirm(positions);
            } else {
                rig.state.confirmMidRestore(positions);
                rig.state.expectToRestore(CHANGELOG, RECORDS - end);
            }
            reached.accept(end);
        }
    }

    private static void assertHolds(KeyValueRows store, List<ConsumerRecord<byte[], byte[]>> log) {
        Map<String, ConsumerRecord<byte[], byte[]>> latest = new TreeMap<>();
        log.forEach(record -> latest.put(text(record.key()), record));
        DslStoreFormat format = store.spec().format();
        List<String> expected = latest.values().stream()
                .filter(record -> record.value() != null)
                .map(record -> text(record.key()) + "=" + text(record.value())
                        + (format == DslStoreFormat.PLAIN ? "" : "@" + record.offset())
                        + (format == DslStoreFormat.HEADERS ? "at " + record.offset() : ""))
                .toList();
        assertThat(Rig.drain(
                        store.range(null, null, true),
                        row -> text(row.key()) + "=" + text(row.value())
                                + (format == DslStoreFormat.PLAIN ? "" : "@" + row.timestampMs())
                                + (format == DslStoreFormat.HEADERS ? text(row.headers()[0].value()) : "")))
                .isEqualTo(expected);
    }

    private static long rowsInMemory(KeyValueRows store) {
        return ((WriteBackKeyValues) store).rowsInMemory();
    }

    @ParameterizedTest
    @EnumSource(DslStoreFormat.class)
    void aLargeStoreGoesPastTheHeapWithinTheBudget(DslStoreFormat format) {
        long before = TaskMemory.totalBytes();
        Queue<Runnable> neverRun = new ArrayDeque<>();
        try (Rig rig = new Rig(directory, Rig.settings(BUDGET_BYTES, 0), neverRun::add)) {
            KeyValueRows store = open(rig, format);
            restore(rig, LOG, RECORDS, end -> {
                if (end > RECORDS / 10 && end < RECORDS) {
                    assertThat(rowsInMemory(store)).isZero();
                    // The largest rows here are a quarter of the budget.
                    assertThat(TaskMemory.totalBytes() - before).isLessThan(BUDGET_BYTES * 3 / 2);
                }
            });
            assertHolds(store, LOG);
            rig.reopen();
            assertHolds(open(rig, format), LOG);
            assertThat(position(rig)).isEqualTo(RECORDS);
        }
        assertThat(TaskMemory.totalBytes()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"levels", "compression", "low triggers", "own table", "prefixes"})
    void theOptionsOfASetterWork(String choice) {
        RocksDBConfigSetter setter = new RocksDBConfigSetter() {
            @Override
            public void setConfig(String store, Options options, Map<String, Object> configs) {
                switch (choice) {
                    case "levels" -> options.setCompactionStyle(CompactionStyle.LEVEL);
                    case "compression" -> options.setCompressionType(CompressionType.LZ4_COMPRESSION);
                    case "low triggers" ->
                        options.setLevel0SlowdownWritesTrigger(5).setLevel0StopWritesTrigger(6);
                    case "own table" -> options.setTableFormatConfig(new BlockBasedTableConfig());
                    default -> options.useFixedLengthPrefixExtractor(5).setMaxOpenFiles(20);
                }
            }

            @Override
            public void close(String store, Options options) {}
        };
        var settings = new StateSettings(BUDGET_BYTES, 16L << 20, 0, StateSettings.NO_LIMIT, () -> setter, Map.of());
        try (Rig rig = new Rig(directory, settings)) {
            KeyValueRows store = open(rig, DslStoreFormat.TIMESTAMPED);
            restore(rig, LOG, RECORDS / 2, end -> {});
            assertThat(rowsInMemory(store)).isZero();
            restore(rig, LOG, RECORDS, end -> {});
            assertHolds(store, LOG);
        }
    }

    @Test
    void aLongLogOfFewRowsStaysOnTheHeap() {
        try (Rig rig = new Rig(directory, BUDGET_BYTES)) {
            KeyValueRows store = open(rig, DslStoreFormat.TIMESTAMPED);
            var log = log(1_000);
            restore(rig, log, RECORDS, end -> assertThat(rowsInMemory(store)).isPositive());
            assertHolds(store, log);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"get", "scan", "close", "close unconfirmed", "confirm and put"})
    void anyOtherUseFindsAllThatIsRestored(String use) {
        int half = RECORDS / 2 + POLL;
        long before = TaskMemory.totalBytes();
        try (Rig rig = new Rig(directory, BUDGET_BYTES)) {
            KeyValueRows store = open(rig, DslStoreFormat.TIMESTAMPED);
            restore(rig, LOG, half, end -> {});
            assertThat(rowsInMemory(store)).isZero();
            KeyValueRows queried = store.shared(IsolationLevel.READ_COMMITTED);
            var last = LOG.get(half - 1);
            switch (use) {
                case "get" -> assertThat(Rig.valueOf(queried.get(last.key()))).isEqualTo(text(last.value()));
                case "scan" -> assertHolds(queried, LOG.subList(0, half));
                case "confirm and put" -> {
                    rig.state.confirm(Map.of());
                    store.put(last.key(), bytes("uncommitted"), 0, Row.NO_HEADERS);
                    assertHolds(queried, LOG.subList(0, half));
                }
                case "close unconfirmed" -> rig.state.restore(CHANGELOG, LOG.subList(half, half + POLL));
                default -> {}
            }
            if (use.startsWith("c")) {
                rig.reopen();
                store = open(rig, DslStoreFormat.TIMESTAMPED);
                assertThat(position(rig)).isBetween(use.equals("close unconfirmed") ? half - 3_000 : half, half);
                assertHolds(store, LOG.subList(0, position(rig)));
            }
            restore(rig, LOG, RECORDS, end -> {});
            assertHolds(store, LOG);
        }
        assertThat(TaskMemory.totalBytes()).isEqualTo(before);
    }

    @Test
    void aLinkThatAKillHasLeftDoesNotHarmItsTable() throws IOException {
        try (Rig rig = new Rig(directory, BUDGET_BYTES)) {
            open(rig, DslStoreFormat.TIMESTAMPED);
            restore(rig, LOG, RECORDS / 2, end -> {});
            rig.state.close();
            try (Stream<Path> files = Files.walk(directory)) {
                Path table = files.filter(file -> file.toString().endsWith(".sst"))
                        .sorted()
                        .findFirst()
                        .orElseThrow();
                Files.createLink(table.resolveSibling("ingesting"), table);
            }
            rig.open();
            KeyValueRows store = open(rig, DslStoreFormat.TIMESTAMPED);
            restore(rig, LOG, RECORDS, end -> {});
            assertHolds(store, LOG);
        }
    }

    /** Each process goes on from the files of the one before, and is killed at another point of a run. */
    @Test
    void aKillLosesOnlyTheLatestRuns() throws IOException, InterruptedException {
        Random random = new Random(KILLS);
        Path task = directory.resolve("task");
        for (int kill = 1; kill <= KILLS; kill++) {
            int at = RECORDS / (KILLS + 1) * kill + random.nextInt(1_000);
            Process process = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-Djava.io.tmpdir=" + directory,
                            "-cp",
                            System.getProperty("java.class.path"),
                            Restoring.class.getName(),
                            task.toString())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try (BufferedReader positions = process.inputReader()) {
                assertThat(positions
                                .lines()
                                .filter(line -> line.matches("\\d+"))
                                .anyMatch(line -> Integer.parseInt(line) >= at))
                        .isTrue();
                LockSupport.parkNanos(random.nextInt(5_000_000));
                process.destroyForcibly().waitFor();
            } finally {
                process.destroyForcibly();
            }
            Path copy = directory.resolve("copy" + kill);
            try (Stream<Path> files = Files.walk(task)) {
                for (Path file : files.toList()) {
                    Files.copy(file, copy.resolve(task.relativize(file)));
                }
            }
            try (Rig rig = new Rig(copy, BUDGET_BYTES)) {
                KeyValueRows store = open(rig, DslStoreFormat.TIMESTAMPED);
                // A run holds about 1,500 of these records.
                assertThat(position(rig)).isGreaterThan(at - 4_000);
                restore(rig, LOG, RECORDS, end -> {});
                assertHolds(store, LOG);
            }
        }
    }

    static final class Restoring {
        private Restoring() {}

        public static void main(String[] arguments) throws IOException {
            Rig rig =
                    new Rig(Path.of(arguments[0]), Rig.settings(BUDGET_BYTES, 0), Executors.newSingleThreadExecutor());
            open(rig, DslStoreFormat.TIMESTAMPED);
            restore(rig, LOG, RECORDS, System.out::println);
            // It ends with the test's process, if that has not killed it.
            System.exit(System.in.read());
        }
    }
}
