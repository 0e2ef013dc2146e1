package io.millrace.state.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.state.InputCursor;
import io.millrace.state.LogPosition;
import io.millrace.state.NextKeys;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.TaskId;

/** Plays the runtime for one task, whose store {@value #STORE} has a changelog that is kept in a list. */
public final class Rig implements AutoCloseable {
    public static final String STORE = "store";
    public static final TopicPartition CHANGELOG = new TopicPartition("app-store-changelog", 3);
    public static final long AMPLE = 1L << 30;
    private static final Uuid TOPIC_ID = new Uuid(7, 7);

    public final InputCursor input = new InputCursor();
    public final List<ConsumerRecord<byte[], byte[]>> changelog = new ArrayList<>();
    public final Path directory;
    private final TieredBackend backend;
    public TaskState state;

    public Rig(Path directory, StateSettings settings) {
        this(directory, settings, Runnable::run);
    }

    public Rig(Path directory, StateSettings settings, Executor writers) {
        this.directory = directory;
        this.backend = new TieredBackend(settings, writers);
        open();
    }

    public Rig(Path directory, long heapBytes) {
        this(directory, settings(heapBytes, AMPLE));
    }

    public static StateSettings settings(long heapBytes, long cacheBytes) {
        return new StateSettings(heapBytes, 16L << 20, cacheBytes, StateSettings.NO_LIMIT, null, Map.of());
    }

    public static StateSettings settings(long heapBytes, long cacheBytes, long overflowBytes) {
        return new StateSettings(
                heapBytes, 16L << 20, cacheBytes, StateSettings.NO_LIMIT, overflowBytes, null, Map.of());
    }

    public static StoreSpec spec(StoreShape shape) {
        return new StoreSpec(STORE, shape, DslStoreFormat.TIMESTAMPED, true, true);
    }

    public static StoreShape timed(
            StoreKind kind, boolean persistent, long retentionMs, long segmentMs, boolean duplicates) {
        long sizeMs = kind == StoreKind.WINDOW ? 10 : 0;
        return new StoreShape(kind, persistent, retentionMs, segmentMs, sizeMs, duplicates, StoreShape.UNBOUNDED);
    }

    public void open() {
        state = backend.open(
                new TaskId(0, CHANGELOG.partition()),
                directory,
                Map.of(STORE, new StoreLog(CHANGELOG.topic(), true)),
                input);
    }

    public void reopen() {
        state.close();
        open();
    }

    /** Replays the changelog from the position, and returns how many records that took. */
    public int restore() {
        LogPosition position = state.positions().get(CHANGELOG);
        int first = position == null ? 0 : (int) position.nextOffset();
        for (int from = first; from < changelog.size(); from += 100) {
            int to = Math.min(from + 100, changelog.size());
            state.restore(CHANGELOG, changelog.subList(from, to));
            state.confirm(upTo(to));
        }
        return changelog.size() - first;
    }

    /** Returns the records that the commit has added to the changelog. */
    public List<ConsumerRecord<byte[], byte[]>> commit() {
        return confirm(seal());
    }

    public StateChanges seal() {
        state.emitCached();
        return state.seal();
    }

    /** Appends a seal to the changelog and confirms it. Returns the new records. */
    public List<ConsumerRecord<byte[], byte[]>> confirm(StateChanges changes) {
        int before = changelog.size();
        append(changes);
        state.confirm(upTo(changelog.size()));
        return List.copyOf(changelog.subList(before, changelog.size()));
    }

    /** Commits a seal in Kafka without telling the state. */
    public void append(StateChanges changes) {
        changes.forEach(record -> changelog.add(new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                changelog.size(),
                record.timestamp() == null ? ConsumerRecord.NO_TIMESTAMP : record.timestamp(),
                TimestampType.CREATE_TIME,
                -1,
                -1,
                record.key(),
                record.value(),
                record.headers(),
                Optional.empty())));
    }

    /** All that a seal's records hold, as text. */
    public static List<String> contentsOf(StateChanges changes) {
        List<String> records = new ArrayList<>();
        changes.forEach(record -> records.add("%s=%s@%s %s"
                .formatted(text(record.key()), text(record.value()), record.timestamp(), record.headers())));
        return records;
    }

    private static Map<TopicPartition, LogPosition> upTo(long offset) {
        return Map.of(CHANGELOG, new LogPosition(offset, TOPIC_ID, 1000));
    }

    public void expect(long timestampMs, byte[]... keys) {
        state.expect(
                new NextKeys(Stream.of(keys)
                        .map(key -> new ConsumerRecord<byte[], byte[]>("input", 0, 0, key, null))
                        .iterator()),
                timestampMs);
    }

    /** Copies the files as a killed process would leave them, and returns the copy. */
    public Path copyFilesTo(Path copy) throws IOException {
        // RocksDB flushes and compacts meanwhile. A copy is of one moment only if no file has come, gone or grown.
        while (true) {
            Map<Path, Long> sizes = fileSizes();
            try {
                for (Path file : sizes.keySet()) {
                    Files.copy(file, copy.resolve(directory.relativize(file)));
                }
                if (sizes.equals(fileSizes())) {
                    return copy;
                }
            } catch (NoSuchFileException e) {
                if (sizes.equals(fileSizes())) {
                    throw e;
                }
            }
            FileTrees.delete(copy);
        }
    }

    private Map<Path, Long> fileSizes() {
        Map<Path, Long> sizes = new TreeMap<>();
        FileTrees.list(directory).forEach(file -> sizes.put(file, file.toFile().length()));
        return sizes;
    }

    @Override
    public void close() {
        backend.close();
    }

    public static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(ISO_8859_1);
    }

    public static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, ISO_8859_1);
    }

    public static String valueOf(Row row) {
        return row == null ? null : text(row.value());
    }

    public static <T> List<T> drain(RowIterator rows, Function<Row, T> show) {
        List<T> all = new ArrayList<>();
        try (rows) {
            rows.forEachRemaining(row -> all.add(show.apply(row)));
        }
        return all;
    }
}
