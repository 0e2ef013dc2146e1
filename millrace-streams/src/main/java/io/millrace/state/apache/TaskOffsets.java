package io.millrace.state.apache;

import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.custom.CrashPolicy;
import io.millrace.state.rocksdb.UnreadableStoreException;
import io.millrace.support.FileTrees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file {@code .checkpoint} of one task, through which the engines tell each other how far its stores have come, and the
 * judge of what Kafka Streams has left.
 *
 * <p>The file never claims more than the files of Kafka Streams hold. A store's entry is taken back before its files go, the
 * whole file goes before any row changes, and closing the task writes it again.
 */
public final class TaskOffsets {
    private static final Logger LOG = LoggerFactory.getLogger(TaskOffsets.class);

    /** Tells Kafka Streams to restore a store from the start. Under exactly-once, a missing entry makes it delete the task. */
    private static final long UNKNOWN = -4;

    private final Path directory;
    private final Path file;
    private final int partition;
    private final CrashPolicy policy;
    private final Map<TopicPartition, Long> found;
    private final long foundAtMs;

    /** Whether a release before 4.3 has left stores that it would have listed, had it closed them. */
    private final boolean unlisted;

    private final Map<TopicPartition, Long> listed;
    private final Map<TopicPartition, Long> closed = new HashMap<>();

    /** The partition is negative for the global stores. */
    public TaskOffsets(Path directory, int partition, Set<String> loggedStores, CrashPolicy policy) {
        this.directory = directory;
        this.file = directory.resolve(LocalFiles.CHECKPOINT);
        this.partition = partition;
        this.policy = policy;
        this.found = OffsetFile.read(file);
        this.foundAtMs = file.toFile().lastModified();
        this.listed = new HashMap<>(found);
        this.unlisted = Files.exists(LocalFiles.refusalOf(directory))
                || (foundAtMs == 0
                        && loggedStores.stream()
                                .anyMatch(store -> Files.exists(LocalFiles.sharedDatabaseOf(directory, store))
                                        || Files.exists(directory.resolve(store))));
    }

    /**
     * The progress with which a store goes on from the files of Kafka Streams.
     *
     * @throws UnreadableStoreException if they cannot be trusted, and there is a changelog
     * @throws ProcessorStateException if they cannot be trusted, and are the only copy
     */
    public StoreProgress inherit(String store, @Nullable StoreLog log, Marks marks, Path files) {
        StoreProgress progress = new StoreProgress();
        OffsetFile.read(queryPositionOf(store)).forEach(progress::reflect);
        marks.inputs().forEach(progress::reflect);
        if (log == null) {
            requireClosed(store, marks, files);
            return progress;
        }
        progress.positions.putAll(positionsOf(store, log, marks));
        if (progress.positions.isEmpty() && log.written()) {
            throw new UnreadableStoreException("it was not closed properly, or its files name no offset", null);
        }
        if (progress.positions.isEmpty()) {
            progress.positions.putAll(inDoubt());
        }
        return progress;
    }

    /** For rows that may be anything. They are rebuilt, unless their topic is an input that has lost its start. */
    public Map<Integer, LogPosition> inDoubt() {
        return Map.of(Math.max(0, partition), new LogPosition(0, LogPosition.ANY_TOPIC, LogPosition.IN_DOUBT));
    }

    /** Empty if they are not known, or if a changelog may lack some of the rows. */
    public Map<Integer, LogPosition> positionsOf(String store, StoreLog log, Marks marks) {
        boolean interrupted = marks.status() == Marks.Status.OPEN && policy != CrashPolicy.KEEP && partition >= 0;
        Path own = checkpointOf(store);
        Map<Integer, Long> offsets = new HashMap<>();
        BiConsumer<TopicPartition, Long> take = (listedLog, offset) -> {
            if (log.covers(listedLog) && offset >= 0) {
                offsets.put(listedLog.partition(), offset);
            }
        };
        if (marks.status() == Marks.Status.UNMARKED) {
            found.forEach(take);
        }
        OffsetFile.read(own).forEach(take);
        marks.offsets().forEach((key, offset) -> {
            int dash = key.lastIndexOf('-');
            if (key.substring(dash + 1).matches("\\d{1,9}") && dash > 0) {
                take.accept(
                        new TopicPartition(key.substring(0, dash), Integer.parseInt(key.substring(dash + 1))), offset);
            }
        });
        long savedAtMs =
                Math.max(marks.writtenAtMs(), Math.max(foundAtMs, own.toFile().lastModified()));
        Map<Integer, LogPosition> positions = new HashMap<>();
        if (!interrupted || !log.written()) {
            offsets.forEach((index, offset) -> positions.put(
                    index,
                    new LogPosition(
                            offset + lag(), LogPosition.ANY_TOPIC, interrupted ? LogPosition.IN_DOUBT : savedAtMs)));
        }
        return positions;
    }

    /** Whether Kafka Streams has listed a store when it last closed it, if only as being empty. */
    public boolean lists(String store, StoreLog log) {
        return found.keySet().stream().anyMatch(log::covers) || Files.exists(checkpointOf(store));
    }

    /** Whether the file gives an offset in this log. */
    public boolean hasOffset(StoreLog log) {
        return listed.entrySet().stream().anyMatch(entry -> log.covers(entry.getKey()) && entry.getValue() >= 0);
    }

    /** A task's offset is the last one applied, and a global store's the next one to read. */
    private int lag() {
        return partition < 0 ? 0 : 1;
    }

    private void requireClosed(String store, Marks marks, Path files) {
        boolean exactlyOnce = policy == CrashPolicy.REBUILD;
        if (marks.status() == Marks.Status.UNMARKED && unlisted && exactlyOnce) {
            // The stores that show it are being rebuilt, so the next start could not tell.
            LocalFiles.replace(LocalFiles.refusalOf(directory), new byte[0]);
        } else if (marks.status() != Marks.Status.OPEN) {
            return;
        }
        String problem =
                "Store '%s' has no changelog, and Kafka Streams did not close its files in %s. They may lack the last writes, or hold some that were never committed."
                        .formatted(store, files);
        if (exactlyOnce) {
            throw new ProcessorStateException(
                    problem
                            + " To go on with them, start once without processing.guarantee. To start the store empty, delete that directory.");
        }
        LOG.warn(problem);
    }

    /** To be called before a store's files leave the place where Kafka Streams looks for them. */
    public void takeBack(String store, @Nullable StoreLog log) {
        FileTrees.delete(checkpointOf(store));
        Map<TopicPartition, Long> before = Map.copyOf(listed);
        listed.replaceAll((entry, offset) -> log != null && log.covers(entry) ? UNKNOWN : offset);
        if (!listed.equals(before)) {
            write();
        }
    }

    /** To be called once all stores are open, and before a row changes. */
    public void takeBackAll(Collection<String> stores) {
        listed.clear();
        FileTrees.delete(file);
        FileTrees.delete(LocalFiles.refusalOf(directory));
        for (String store : stores) {
            FileTrees.delete(checkpointOf(store));
            FileTrees.delete(queryPositionOf(store));
        }
    }

    /** Takes the positions of the files that Kafka Streams will find of a closed store, which are empty if there are none. */
    public void noteClosed(StoreLog log, Map<Integer, LogPosition> positions) {
        if (positions.isEmpty()) {
            closed.put(new TopicPartition(log.topic(), Math.max(0, partition)), UNKNOWN);
        }
        positions.forEach((index, position) -> closed.merge(
                new TopicPartition(log.topic(), index),
                position.nextOffset() == 0 || position.caughtUpAtMs() == LogPosition.IN_DOUBT
                        ? UNKNOWN
                        : position.nextOffset() - lag(),
                Math::min));
    }

    /** Lists the stores that have been closed, unless the task has no files. */
    public void publish() {
        listed.putAll(closed);
        closed.clear();
        if (!listed.isEmpty() && Files.isDirectory(directory)) {
            write();
        }
    }

    private void write() {
        // A global store without an entry is read from the start.
        listed.values().removeIf(offset -> partition < 0 && offset == UNKNOWN);
        OffsetFile.write(file, listed);
    }

    private Path checkpointOf(String store) {
        return directory.resolve(LocalFiles.CHECKPOINT + "_" + LocalFiles.fileNameOf(store));
    }

    private Path queryPositionOf(String store) {
        return directory.resolve(LocalFiles.fileNameOf(store) + ".position");
    }
}
