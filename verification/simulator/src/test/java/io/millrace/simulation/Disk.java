package io.millrace.simulation;

import io.millrace.simulation.cluster.Timeline;
import io.millrace.state.LogPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;

/** A machine's state directory: its process id, and its stores as RocksDB's files or as {@link Image}s. */
public final class Disk {
    /** The setting through which a disk reaches its {@link Tuning}. */
    static final String SETTING = "simulation.disk";

    /** The rows of one task as they are in its logs, and how far they reach. */
    record Image(
            Map<TopicPartition, Map<Bytes, ConsumerRecord<byte[], byte[]>>> rows,
            Map<TopicPartition, LogPosition> checkpoints,
            Map<String, Long> timeLimitsMs) {
        Image() {
            this(new LinkedHashMap<>(), new HashMap<>(), new HashMap<>());
        }

        Image copy() {
            Image copy = new Image();
            rows.forEach((log, ofLog) -> copy.rows.put(log, new LinkedHashMap<>(ofLog)));
            copy.checkpoints.putAll(checkpoints);
            copy.timeLimitsMs.putAll(timeLimitsMs);
            return copy;
        }

        /** @param versioned whether a key has a row for each timestamp */
        void apply(ConsumerRecord<byte[], byte[]> record, boolean versioned) {
            Bytes key = Bytes.wrap(
                    versioned
                            ? ByteBuffer.allocate(record.key().length + Long.BYTES)
                                    .put(record.key())
                                    .putLong(record.timestamp())
                                    .array()
                            : record.key());
            var ofLog = rows.computeIfAbsent(
                    new TopicPartition(record.topic(), record.partition()), first -> new LinkedHashMap<>());
            ofLog.remove(key);
            if (record.value() != null) {
                ofLog.put(key, record);
            }
        }

        void forget(Set<TopicPartition> logs) {
            rows.keySet().removeAll(logs);
            checkpoints.keySet().removeAll(logs);
        }
    }

    /** Keeps RocksDB from changing files in the background, and from opening while the disk fails. */
    public static final class Tuning implements RocksDBConfigSetter {
        private Disk disk;

        @Override
        public void setConfig(String store, Options options, Map<String, Object> settings) {
            options.setDisableAutoCompactions(true)
                    .setMaxFileOpeningThreads(1)
                    .setStatsDumpPeriodSec(0)
                    .setStatsPersistPeriodSec(0);
            disk = (Disk) settings.get(SETTING);
            disk.databases.add(options);
            disk.applyFailure(options);
        }

        @Override
        public void close(String store, Options options) {
            disk.databases.remove(options);
        }
    }

    final Path directory;
    final Map<TaskId, Image> images = new TreeMap<>();
    UUID processId;
    int highestThread;
    private boolean failing;
    /** The options of its stores, whose databases may yet have to open. */
    private final List<Options> databases = new ArrayList<>();

    Disk(Path directory, UUID processId) {
        this.directory = directory;
        this.processId = processId;
    }

    boolean isFailing() {
        return failing;
    }

    void setFailing(boolean now) {
        failing = now;
        databases.forEach(this::applyFailure);
    }

    private void applyFailure(Options options) {
        options.setWalDir(failing ? blocker().resolve("wal").toString() : "");
    }

    /** What a crash would leave: RocksDB's memtables are not in it. */
    Disk copyTo(Path target) {
        Disk copy = new Disk(target, processId);
        copy.highestThread = highestThread;
        copy.images.putAll(images);
        try {
            for (Path file : filesOf(directory)) {
                Files.copy(file, target.resolve(directory.relativize(file)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return copy;
    }

    /** Cuts short, garbles or deletes one of RocksDB's files. An image that is damaged is as good as gone. */
    void damage(Timeline dice) {
        images.keySet().removeIf(task -> dice.oneIn(2));
        List<Path> files = filesOf(directory).stream()
                .filter(file -> file.getFileName().toString().matches(".*\\.sst|MANIFEST.*|CURRENT|position"))
                .toList();
        if (files.isEmpty()) {
            return;
        }
        Path file = dice.oneOf(files);
        String how = dice.oneOf(List.of("cut short", "garbled", "deleted"));
        dice.note("disk", "%s is %s", directory.relativize(file), how);
        try {
            byte[] bytes = Files.readAllBytes(file);
            switch (how) {
                case "cut short" -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
                case "garbled" -> {
                    Arrays.fill(bytes, 0, Math.min(bytes.length, 16), (byte) '?');
                    Files.write(file, bytes);
                }
                default -> Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A plain file, under which no directory can be made. */
    private Path blocker() {
        try {
            return Files.writeString(Files.createDirectories(directory).resolve("blocker"), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Parents come before their children. */
    static List<Path> filesOf(Path directory) {
        if (!directory.toFile().exists()) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(directory)) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
