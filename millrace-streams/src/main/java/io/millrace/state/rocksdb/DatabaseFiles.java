package io.millrace.state.rocksdb;

import io.millrace.state.LocalFiles;
import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongConsumer;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksObject;
import org.rocksdb.Snapshot;
import org.rocksdb.Status;
import org.rocksdb.WriteBufferManager;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the files of a {@link Database} open from its first use to its close, and says what a failure means for them.
 *
 * <p>RocksDB can still read open files after they have been deleted. The database is then written anew from those, which
 * also saves the rows that no topic has. That can fail if a config setter limits the open files.
 */
final class DatabaseFiles {
    /** @param stalls whether writes wait until other databases have freed their memtables */
    record Handles(Families families, WriteOptions writeOptions, NativeBudget budget, boolean stalls) {
        RocksDB rocks() {
            return families.rocks();
        }

        Handles flush(boolean wait) throws RocksDBException {
            try (FlushOptions options = new FlushOptions()) {
                // RocksDB may wait only for a flush that is under way, if some families have had no write since that
                // began.
                do {
                    rocks().flush(
                                    options.setWaitForFlush(wait),
                                    List.copyOf(families.byName().values()));
                } while (wait && families.hasUnflushedWrites());
                return this;
            }
        }
    }

    private record Tuning(Options options, NativeBudget budget) {}

    interface Call<T> {
        T on(Handles open) throws RocksDBException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(DatabaseFiles.class);
    private static final Set<DatabaseFiles> OPEN = ConcurrentHashMap.newKeySet();

    private final Path directory;
    private final String store;
    private final FamilyNames names;
    private final DatabaseSettings settings;

    /** A store that cannot be restored needs the write-ahead log to survive a crash. */
    private final boolean restorable;

    private final Deque<Runnable> releases = new ArrayDeque<>();
    private @Nullable Tuning tuning;
    private volatile @Nullable Handles handles;
    private volatile boolean damaged;

    /** Read for each use of the handles, and written to replace or close them. */
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();

    final Snapshots snapshots = new Snapshots();
    final SpareCursor spare = new SpareCursor();

    /** Why deleted files could not be written again. An empty database must not take their place. */
    private volatile @Nullable ProcessorStateException loss;

    DatabaseFiles(Path directory, FamilyNames names, String store, DatabaseSettings settings, boolean restorable) {
        this.directory = directory;
        this.names = names;
        this.store = store;
        this.settings = settings;
        this.restorable = restorable;
    }

    synchronized void runSetter() {
        if (settings.configSetter() != null) {
            tuning();
        }
    }

    boolean isOpen() {
        return handles != null;
    }

    boolean isSound() {
        return handles != null && !damaged;
    }

    void release(Snapshot snapshot) {
        lock.readLock().lock();
        try {
            Handles open = handles;
            if (open != null) {
                snapshots.release(open.rocks(), snapshot);
            }
        } finally {
            lock.readLock().unlock();
        }
    }

    /** See {@link Database#close} and {@link Database#closeWithoutNotes}. */
    void close(boolean delete, @Nullable LongConsumer saver) {
        lock.writeLock().lock();
        try {
            if (handles != null && !delete && !damaged) {
                change(open -> open.flush(true));
                rewriteIfIncomplete();
                if (saver != null) {
                    saver.accept(read(open -> open.rocks().getLatestSequenceNumber()));
                    change(open -> {
                        open.rocks().dropColumnFamily(open.families.notes());
                        return open;
                    });
                }
            }
        } catch (LostFilesException e) {
            LOG.warn(e.getMessage());
        } finally {
            try {
                release();
            } finally {
                lock.writeLock().unlock();
            }
        }
        if (delete || (damaged && restorable)) {
            FileTrees.delete(directory);
            damaged = false;
            loss = null;
        }
    }

    private <T> T use(Call<T> call) throws RocksDBException {
        lock.readLock().lock();
        try {
            return call.on(handles());
        } finally {
            lock.readLock().unlock();
        }
    }

    <T> T read(Call<T> call) {
        try {
            return use(call);
        } catch (RocksDBException e) {
            throw failure("read", e);
        }
    }

    /** The call must be one that can be repeated. */
    void change(Call<Handles> call) {
        for (int attempt = 1; ; attempt++) {
            rewriteIfDeleted();
            if (loss != null) {
                throw loss;
            }
            Handles used = handles;
            try {
                use(call);
                return;
            } catch (RocksDBException e) {
                if (attempt == DatabaseCopy.ATTEMPTS || !missesFile(e)) {
                    throw failure("write", e);
                }
                rewrite(used);
            } finally {
                spare.discard();
            }
        }
    }

    static void tendAllIn(Path stateDirectory) {
        Closing.each(
                OPEN.stream()
                        .filter(database -> database.directory.startsWith(stateDirectory))
                        .toList(),
                database -> {
                    database.spare.discard();
                    database.rewriteIfDeleted();
                });
    }

    private void rewriteIfDeleted() {
        Handles open = handles;
        if (open != null && Files.notExists(directory.resolve("CURRENT"))) {
            rewrite(open);
        }
    }

    /** A deletion may have taken some files only, or have gone on among those that were written again. */
    private void rewriteIfIncomplete() {
        Handles open = handles();
        boolean complete = read(same -> {
            // Otherwise a compaction could take away a file that is listed.
            open.rocks().disableFileDeletions();
            try {
                return open.rocks().getLiveFiles(false).files.stream()
                        .allMatch(file -> Files.exists(Path.of(directory + file)));
            } finally {
                open.rocks().enableFileDeletions();
            }
        });
        if (!complete) {
            rewrite(open);
        }
    }

    /** Does nothing within a scan, or if these handles have been replaced or closed meanwhile. */
    @SuppressWarnings("ReferenceEquality")
    private void rewrite(@Nullable Handles deleted) {
        if (deleted == null || lock.getReadHoldCount() > 0) {
            return;
        }
        lock.writeLock().lock();
        try {
            if (handles == deleted && loss == null) {
                LOG.warn("The files of store '{}' in {} have been deleted, and are written again.", store, directory);
                replace(deleted);
            }
        } catch (RocksDBException | IOException | ProcessorStateException e) {
            throw lost(e);
        } finally {
            lock.writeLock().unlock();
        }
    }

    private void replace(Handles deleted) throws RocksDBException, IOException {
        spare.discard();
        snapshots.detachFrom(deleted.families, names, directory);
        try (DatabaseCopy rows = DatabaseCopy.of(deleted.families, names, null, tuning().options, directory)) {
            // As it closes, RocksDB may write to its directory and delete there, so it goes before its successor comes.
            deleted.rocks().close();
            Handles successor = null;
            try {
                successor = new Handles(rows.open(), deleted.writeOptions, deleted.budget, deleted.stalls);
            } finally {
                handles = successor;
            }
        }
    }

    private ProcessorStateException lost(Exception cause) {
        String problem = "The files of store '%s' in %s have been deleted, and cannot be written again"
                .formatted(store, directory);
        ProcessorStateException failure = restorable
                ? new LostFilesException(problem + ". It is restored from its topic.", cause)
                : new ProcessorStateException(
                        problem + ". They were its only copy. Check that the disk has room.", cause);
        // The only copy is worth further attempts, for as long as it is open.
        if (restorable || handles == null) {
            damaged = true;
            loss = failure;
        }
        return failure;
    }

    private Handles handles() {
        Handles open = handles;
        return open != null ? open : openOnce();
    }

    private synchronized Handles openOnce() {
        if (loss != null) {
            throw loss;
        }
        Handles open = handles;
        if (open == null) {
            try {
                open = open();
                handles = open;
                OPEN.add(this);
            } catch (RocksDBException e) {
                throw failure("open", e);
            } finally {
                if (open == null) {
                    release();
                }
            }
        }
        return open;
    }

    private Handles open() throws RocksDBException {
        LocalFiles.createPrivate(directory);
        Manifests.check(directory);
        Ingestion.clear(directory);
        Tuning tuned = tuning();
        Options options = tuned.options;
        WriteBufferManager memtables = options.writeBufferManager();
        WriteOptions writeOptions = own(new WriteOptions()).setDisableWAL(restorable);
        return new Handles(
                Families.open(options, directory, names),
                writeOptions,
                tuned.budget,
                memtables != null && memtables.allowStall());
    }

    Options options() {
        return tuning().options;
    }

    private Tuning tuning() {
        if (tuning == null) {
            NativeBudget budget = NativeBudget.acquire(settings.nativeBytes());
            releases.push(budget::release);
            tuning = new Tuning(DatabaseOptions.of(store, settings, budget, releases::push), budget);
        }
        return tuning;
    }

    private <T extends RocksObject> T own(T object) {
        releases.push(object::close);
        return object;
    }

    private synchronized void release() {
        OPEN.remove(this);
        Handles open = handles;
        if (open != null) {
            releases.push(open.families::close);
        }
        releases.push(snapshots::clear);
        releases.push(spare::discard);
        handles = null;
        tuning = null;
        try {
            Closing.each(releases, Runnable::run);
        } finally {
            releases.clear();
        }
    }

    private static boolean missesFile(RocksDBException failure) {
        return String.valueOf(failure.getMessage()).contains("No such file");
    }

    /** RocksDB reports a lost manifest or table file as an I/O error, like a full disk or a lock that is held. */
    static boolean isDamage(RocksDBException failure) {
        Status status = failure.getStatus();
        return (status != null && status.getCode() == Status.Code.Corruption) || missesFile(failure);
    }

    static boolean hasOtherOrder(RocksDBException failure) {
        return String.valueOf(failure.getMessage()).contains("does not match existing comparator");
    }

    static UnreadableStoreException otherOrder(RocksDBException cause) {
        return new UnreadableStoreException(
                "its keys were sorted by a config setter's comparator, which Millrace does not use", cause);
    }

    private ProcessorStateException failure(String action, RocksDBException cause) {
        if (hasOtherOrder(cause)) {
            return otherOrder(cause);
        }
        if (restorable && handles != null && missesFile(cause)) {
            return lost(cause);
        }

        String problem = "Store '%s' cannot %s its files in %s".formatted(store, action, directory);
        if (isDamage(cause)) {
            damaged = true;
            return new UnreadableStoreException(
                    problem + ", which are damaged" + (restorable ? " and will be rebuilt when it is opened" : ""),
                    cause);
        }
        return new ProcessorStateException(
                problem + ". Check that the disk has room, and that no other instance uses the same state.dir.", cause);
    }
}
