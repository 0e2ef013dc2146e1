package io.millrace.state.custom;

import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.RecordRestoreCallback;
import io.millrace.state.StoreLog;
import io.millrace.state.apache.Marks;
import io.millrace.state.apache.RequiredOffsets;
import io.millrace.state.apache.TaskOffsets;
import io.millrace.state.changelog.SealedRecords;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A task's stores that keep their own data. These are user code, and are called outside the task's lock.
 *
 * <p>Their uncommitted writes cannot be dropped. Where the {@link CrashPolicy} asks for exact state, the file with their
 * positions therefore marks them as in use until they are closed just after a commit. Whoever opens the task and finds
 * that mark deletes their files.
 */
public final class RegisteredStores {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredStores.class);

    private record Registered(
            StateStore store,
            @Nullable StoreLog log,
            @Nullable StateRestoreCallback restore,
            @Nullable CommitCallback onCommit,
            StoreProgress progress) {
        boolean isRestoredFrom(TopicPartition partition) {
            return log != null && log.covers(partition);
        }

        boolean keepsPosition() {
            return log != null && store.persistent();
        }

        boolean hasOnlyCopy() {
            return log == null && store.persistent();
        }
    }

    private final @Nullable Path directory;
    private final @Nullable TaskOffsets offsets;
    private final CrashPolicy policy;

    /** Whether there were files without our positions, as Kafka Streams leaves them. */
    private final boolean unexplained;

    /** Whether positions have changed as the stores opened, and so must be saved before a row does. */
    private boolean inherits;

    private boolean allOpen;

    /** What Kafka Streams may trust once the stores are closed. */
    private final Map<StoreLog, Map<Integer, LogPosition>> closedAt = new HashMap<>();

    private final Map<String, Registered> stores = new LinkedHashMap<>();
    private final List<StateStore> enclosing = new ArrayList<>();
    private final Map<String, StoreProgress> saved = new HashMap<>();

    /** By store. The task counts these as uncommitted memory, which bounds them. */
    private final Map<String, QueuedRecords> queued = new LinkedHashMap<>();

    /** By store, the positions in the file. */
    private final Map<String, Map<Integer, LogPosition>> lastSaved = new HashMap<>();

    private boolean writing;
    private boolean markedInUse;

    /** Whether the file with the positions has been there since the stores were opened. */
    private boolean hadFile;

    /** Whether it has vanished since. The stores' own files have then gone too, and no position holds for what is left. */
    private boolean deleted;

    /** Must come before the stores open their files. */
    public RegisteredStores(@Nullable Path directory, @Nullable TaskOffsets offsets, CrashPolicy policy) {
        this.offsets = offsets;
        this.directory = directory;
        this.policy = policy;
        if (directory != null) {
            load(directory);
        }
        this.hadFile = directory != null && Files.exists(file(directory));
        this.unexplained = directory != null
                && !hadFile
                && Files.notExists(LocalFiles.positionOf(directory))
                && LocalFiles.hasUsersFiles(directory);
    }

    /** Whether the task's files may be those of Kafka Streams, since we have saved no positions with them. */
    public boolean isFromApache() {
        return !hadFile;
    }

    /** Takes these as the saved positions of a store that has yet to register. */
    public void inherit(String store, Map<Integer, LogPosition> positions) {
        saved.computeIfAbsent(store, name -> new StoreProgress()).positions.putAll(positions);
        inherits |= !positions.isEmpty();
    }

    /** Has a store that has yet to register restored from the start, because its rows are gone. */
    public void forget(String store) {
        saved.put(store, new StoreProgress());
        inherits = true;
    }

    @SuppressWarnings("deprecation")
    private void inherit(StateStore store, StoreLog log, TaskOffsets left) {
        Map<Integer, LogPosition> positions = left.positionsOf(store.name(), log, Marks.NONE);
        // Under exactly-once, Kafka Streams lists a store only as it closes it.
        boolean interrupted = unexplained
                && policy == CrashPolicy.REBUILD
                && !store.managesOffsets()
                && !left.lists(store.name(), log);
        inherit(store.name(), interrupted ? left.inDoubt() : positions);
    }

    /** To be called before the offsets of Kafka Streams are deleted. */
    public void allOpened() {
        allOpen = true;
        updateMark();
        if (inherits) {
            save(markedInUse);
        }
    }

    public void add(
            StateStore store,
            @Nullable StoreLog log,
            @Nullable StateRestoreCallback restore,
            @Nullable CommitCallback onCommit) {
        Registered registered = new Registered(store, log, restore, onCommit, new StoreProgress());
        stores.put(store.name(), registered);
        if (log != null && store.persistent()) {
            if (offsets != null && !saved.containsKey(store.name())) {
                inherit(store, log, offsets);
            }
            loadPositions(registered, log);
        }
        if (store.persistent()) {
            updateMark();
        }
    }

    @SuppressWarnings("deprecation")
    private void loadPositions(Registered registered, StoreLog log) {
        StateStore store = registered.store;
        saved.getOrDefault(store.name(), new StoreProgress()).positions.forEach((partition, position) -> {
            // The store knows best what it has made durable, but not which topic that came from.
            Long last = store.managesOffsets()
                    ? store.committedOffset(new TopicPartition(log.topic(), partition))
                    : Long.valueOf(position.nextOffset() - 1);
            if (last != null) {
                registered.progress.positions.put(partition, position.at(last + 1));
            }
        });
    }

    /** Says that all stores have registered, and that the task is about to write to them. */
    public void beginWriting() {
        if (!writing) {
            writing = true;
            updateMark();
        }
    }

    // Marking before all stores have registered could doom the files of one that turns out to have no changelog.
    private void updateMark() {
        boolean inUse = switch (policy) {
            case KEEP -> false;
            case REBUILD_IF_ALL_LOGGED -> writing && stores.values().stream().noneMatch(Registered::hasOnlyCopy);
            // Until then, the files around them may be those of built-in stores that have yet to be taken over.
            case REBUILD -> !unexplained || allOpen || writing;
        };
        if (inUse || markedInUse) {
            save(inUse);
            markedInUse = inUse;
        }
    }

    /** Keeps a record for the next seal, and returns its size in the changelog. */
    public int queue(
            String store,
            TopicPartition changelog,
            byte[] key,
            byte @Nullable [] value,
            long timestampMs,
            Header[] headers) {
        beginWriting();
        return queued.computeIfAbsent(store, name -> new QueuedRecords(changelog))
                .add(key, value, timestampMs, headers);
    }

    /** Hands over the queued records. */
    public List<SealedRecords> seal() {
        List<SealedRecords> sealed = List.copyOf(queued.values());
        queued.clear();
        return sealed;
    }

    public boolean isEmpty() {
        return stores.isEmpty() && enclosing.isEmpty();
    }

    /** Returns false if the store has registered itself, and so is looked after already. */
    @SuppressWarnings("ReferenceEquality")
    public boolean enclose(StateStore store) {
        return stores.values().stream().noneMatch(registered -> registered.store == store) && enclosing.add(store);
    }

    public boolean hasSavedPosition(String name) {
        return saved.containsKey(name) && !saved.get(name).positions.isEmpty();
    }

    public boolean contains(String name) {
        return stores.containsKey(name);
    }

    public boolean anyRestoredFrom(TopicPartition partition) {
        return stores.values().stream().anyMatch(registered -> registered.isRestoredFrom(partition));
    }

    public void forEachLog(BiConsumer<StoreLog, StoreProgress> action) {
        for (Registered registered : stores.values()) {
            if (registered.log != null) {
                action.accept(registered.log, registered.progress);
            }
        }
    }

    /** Visits the name and the log of each persistent store. */
    public void forEachPersistent(BiConsumer<String, @Nullable StoreLog> action) {
        stores.forEach((name, registered) -> {
            if (registered.store.persistent()) {
                action.accept(name, registered.log);
            }
        });
    }

    public void restore(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        for (Registered registered : stores.values()) {
            if (registered.restore == null || !registered.isRestoredFrom(partition)) {
                continue;
            }
            List<ConsumerRecord<byte[], byte[]>> keyed =
                    records.stream().filter(record -> record.key() != null).toList();
            if (registered.restore instanceof RecordRestoreCallback whole) {
                whole.restoreRecords(keyed);
            } else if (registered.restore instanceof BatchingStateRestoreCallback batching) {
                List<KeyValue<byte[], byte[]>> pairs = new ArrayList<>();
                keyed.forEach(record -> pairs.add(KeyValue.pair(record.key(), record.value())));
                batching.restoreAll(pairs);
            } else {
                for (ConsumerRecord<byte[], byte[]> record : keyed) {
                    registered.restore.restore(record.key(), record.value());
                }
            }
        }
    }

    /**
     * Has the stores commit, then runs {@code settle}, and only then saves their positions.
     *
     * @param offsetsRequired whether a hand-back needs those also while the stores are in use
     */
    public void commit(Map<TopicPartition, LogPosition> positions, boolean offsetsRequired, Runnable settle) {
        boolean moved = false;
        boolean due = false;
        for (Registered registered : stores.values()) {
            Map<Integer, LogPosition> own = new HashMap<>(registered.progress.positions);
            positions.forEach((partition, position) -> {
                if (registered.isRestoredFrom(partition)) {
                    own.put(partition.partition(), position);
                }
            });
            commit(registered, own);
            moved |= registered.keepsPosition() && !own.equals(registered.progress.positions);
            due |= offsetsRequired
                    && registered.keepsPosition()
                    && RequiredOffsets.isDue(lastSaved.getOrDefault(registered.store.name(), Map.of()), own);
            registered.progress.positions.putAll(own);
        }
        if (!stores.isEmpty()) {
            settle.run();
        }
        if (markedInUse ? due : moved) {
            save(markedInUse);
        }
    }

    private static void commit(Registered registered, Map<Integer, LogPosition> positions) {
        Map<TopicPartition, Long> lastOffsets = new HashMap<>();
        StoreLog log = registered.log;
        positions.forEach((partition, position) -> {
            if (log != null && position.nextOffset() > 0) {
                lastOffsets.put(new TopicPartition(log.topic(), partition), position.nextOffset() - 1);
            }
        });
        registered.store.commit(lastOffsets);
        try {
            if (registered.onCommit != null) {
                registered.onCommit.onCommit();
            }
        } catch (IOException e) {
            throw new ProcessorStateException(
                    "The commit callback of store '%s' failed".formatted(registered.store.name()), e);
        }
    }

    /** Closes the stores, and vouches for their files if nothing has happened since the last commit. */
    public void close(boolean committed, boolean delete) {
        List<StateStore> all = new ArrayList<>(enclosing);
        stores.values().forEach(registered -> all.add(registered.store));
        Closing.each(all, StateStore::close);
        if (delete && directory != null) {
            deleteFiles(directory);
        } else if (markedInUse && committed) {
            save(false);
        }
        for (Registered registered : stores.values()) {
            if (registered.log != null && registered.store.persistent() && (delete || committed || !markedInUse)) {
                closedAt.put(registered.log, delete || deleted ? Map.of() : registered.progress.positions);
            }
        }
    }

    /** Visits the logs of the persistent stores that were closed with files that can be trusted, or with none. */
    public void forEachClosed(BiConsumer<StoreLog, Map<Integer, LogPosition>> visitor) {
        closedAt.forEach(visitor);
    }

    private static Path file(Path directory) {
        return LocalFiles.registeredOf(directory);
    }

    private void deleteFiles(Path directory) {
        Set<String> names = new HashSet<>(saved.keySet());
        stores.values().stream()
                .filter(Registered::keepsPosition)
                .forEach(registered -> names.add(registered.store.name()));
        LocalFiles.deleteUsersFiles(directory, names);
        FileTrees.delete(file(directory));
    }

    private void load(Path directory) {
        SavedPositions found = SavedPositions.in(directory);
        saved.putAll(found.byStore());
        if (found.inUse()) {
            LOG.warn("Rebuilding the custom stores in {}, which may hold uncommitted writes", directory);
            deleteFiles(directory);
            saved.clear();
        }
    }

    private void save(boolean inUse) {
        List<Registered> kept =
                stores.values().stream().filter(Registered::keepsPosition).toList();
        if (directory == null || kept.isEmpty()) {
            return;
        }
        deleted |= hadFile && Files.notExists(file(directory));
        if (deleted) {
            kept = List.of();
        }
        Map<String, StoreProgress> byStore = new LinkedHashMap<>();
        kept.forEach(registered -> byStore.put(registered.store.name(), registered.progress));
        new SavedPositions(inUse, byStore).saveIn(directory);
        byStore.forEach((name, progress) -> lastSaved.put(name, Map.copyOf(progress.positions)));
        hadFile = true;
    }
}
