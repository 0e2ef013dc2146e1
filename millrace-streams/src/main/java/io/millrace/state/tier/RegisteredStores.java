package io.millrace.state.tier;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import io.millrace.state.Checkpoint;
import io.millrace.state.RecordRestoreCallback;
import io.millrace.state.StoreLog;
import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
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
 * <p>Their uncommitted writes cannot be dropped. So under exactly-once the file with their checkpoints says that they
 * are in use until they are closed just after a commit, and whoever finds that mark deletes their files.
 */
final class RegisteredStores {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredStores.class);
    private static final int VERSION = 1;
    private static final String FILE = "registered";

    private record Registered(
            StateStore store,
            @Nullable StoreLog log,
            @Nullable StateRestoreCallback restore,
            @Nullable CommitCallback onCommit,
            Progress progress) {
        boolean isRestoredFrom(TopicPartition partition) {
            return log != null && log.covers(partition);
        }

        boolean keepsCheckpoint() {
            return log != null && store.persistent();
        }
    }

    private final @Nullable Path directory;
    private final boolean exactlyOnce;
    private final Map<String, Registered> stores = new LinkedHashMap<>();
    private final List<StateStore> enclosing = new ArrayList<>();
    private final Map<String, Progress> saved = new HashMap<>();

    /** Must come before the stores open their files. */
    RegisteredStores(@Nullable Path directory, boolean exactlyOnce) {
        this.directory = directory;
        this.exactlyOnce = exactlyOnce;
        if (directory != null && Files.exists(file(directory)) && !load(file(directory))) {
            LOG.warn("Rebuilding the custom stores in {}, which may hold uncommitted writes", directory);
            saved.clear();
            deleteFiles(directory);
        }
    }

    @SuppressWarnings("deprecation")
    void add(
            StateStore store,
            @Nullable StoreLog log,
            @Nullable StateRestoreCallback restore,
            @Nullable CommitCallback onCommit) {
        Registered registered = new Registered(store, log, restore, onCommit, new Progress());
        stores.put(store.name(), registered);
        if (log == null || !store.persistent()) {
            return;
        }
        saved.getOrDefault(store.name(), new Progress()).checkpoints.forEach((partition, checkpoint) -> {
            // The store knows best what it has made durable, but not which topic that came from.
            Long last = store.managesOffsets()
                    ? store.committedOffset(new TopicPartition(log.topic(), partition))
                    : Long.valueOf(checkpoint.nextOffset() - 1);
            if (last != null) {
                registered.progress.checkpoints.put(
                        partition, new Checkpoint(last + 1, checkpoint.topicId(), checkpoint.caughtUpAtMs()));
            }
        });
        if (exactlyOnce) {
            save(true);
        }
    }

    /** Returns false if the store has registered itself, and so is looked after already. */
    @SuppressWarnings("ReferenceEquality")
    boolean enclose(StateStore store) {
        return stores.values().stream().noneMatch(registered -> registered.store == store) && enclosing.add(store);
    }

    boolean hasSavedCheckpoint(String name) {
        return saved.containsKey(name) && !saved.get(name).checkpoints.isEmpty();
    }

    boolean contains(String name) {
        return stores.containsKey(name);
    }

    boolean anyRestoredFrom(TopicPartition partition) {
        return stores.values().stream().anyMatch(registered -> registered.isRestoredFrom(partition));
    }

    void forEachLog(BiConsumer<StoreLog, Progress> action) {
        for (Registered registered : stores.values()) {
            if (registered.log != null) {
                action.accept(registered.log, registered.progress);
            }
        }
    }

    void restore(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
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

    /** @param settle runs when the stores have committed, and before their checkpoints are saved */
    void commit(Map<TopicPartition, Checkpoint> checkpoints, Runnable settle) {
        boolean moved = false;
        for (Registered registered : stores.values()) {
            Map<Integer, Checkpoint> own = new HashMap<>(registered.progress.checkpoints);
            checkpoints.forEach((partition, checkpoint) -> {
                if (registered.isRestoredFrom(partition)) {
                    own.put(partition.partition(), checkpoint);
                }
            });
            commit(registered, own);
            moved |= registered.keepsCheckpoint() && !own.equals(registered.progress.checkpoints);
            registered.progress.checkpoints.putAll(own);
        }
        if (!stores.isEmpty()) {
            settle.run();
        }
        if (moved && !exactlyOnce) {
            save(false);
        }
    }

    private static void commit(Registered registered, Map<Integer, Checkpoint> checkpoints) {
        Map<TopicPartition, Long> lastOffsets = new HashMap<>();
        StoreLog log = registered.log;
        checkpoints.forEach((partition, checkpoint) -> {
            if (log != null && checkpoint.nextOffset() > 0) {
                lastOffsets.put(new TopicPartition(log.topic(), partition), checkpoint.nextOffset() - 1);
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
    void close(boolean committed, boolean delete) {
        List<StateStore> all = new ArrayList<>(enclosing);
        stores.values().forEach(registered -> all.add(registered.store));
        Closing.each(all, StateStore::close);
        if (delete && directory != null) {
            deleteFiles(directory);
        } else if (exactlyOnce && committed) {
            save(false);
        }
    }

    private static Path file(Path directory) {
        return LocalFiles.ours(directory).resolve(FILE);
    }

    private static void deleteFiles(Path directory) {
        LocalFiles.deleteUsersFiles(directory);
        FileTrees.delete(file(directory));
    }

    /** Returns whether the stores' files can be trusted. */
    private boolean load(Path file) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file)))) {
            if (in.readInt() != VERSION || in.readBoolean()) {
                return false;
            }
            for (int left = in.readInt(); left > 0; left--) {
                saved.put(in.readUTF(), Progress.readFrom(in));
            }
            return true;
        } catch (IOException e) {
            LOG.warn("Cannot read {}", file, e);
            return false;
        }
    }

    private void save(boolean inUse) {
        List<Registered> kept =
                stores.values().stream().filter(Registered::keepsCheckpoint).toList();
        if (directory == null || kept.isEmpty()) {
            return;
        }
        LocalFiles.createPrivate(LocalFiles.ours(directory));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(VERSION);
            out.writeBoolean(inUse);
            out.writeInt(kept.size());
            for (Registered registered : kept) {
                out.writeUTF(registered.store.name());
                registered.progress.writeTo(out);
            }
            Path draft = Files.write(
                    LocalFiles.ours(directory).resolve(FILE + ".new"),
                    bytes.toByteArray(),
                    CREATE,
                    TRUNCATE_EXISTING,
                    SYNC);
            Files.move(draft, file(directory), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw LocalFiles.failure(file(directory), e);
        }
    }
}
