package io.millrace.state.rocksdb;

import io.millrace.state.LocalFiles;
import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.RocksObject;
import org.rocksdb.Snapshot;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteBufferManager;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One store's RocksDB, opened by its first use. Rows and notes share one column family or are flushed together, so whatever survives a
 * crash is a whole number of batches, whichever options the user sets. Threads may read and write side by side, but
 * none may while it is being closed.
 *
 * <p>RocksDB holds its files open, so it can still read them after they have been deleted. The database is then written
 * anew from those, which also saves the rows that no topic has. That can fail if a config setter limits the open files.
 */
public final class Database {
    public interface BatchFiller {
        void fill(Batch batch) throws RocksDBException;
    }

    /** @param stalls whether writes wait until other databases have freed their memtables */
    private record Handles(Families families, WriteOptions writeOptions, NativeBudget budget, boolean stalls) {
        RocksDB rocks() {
            return families.rocks();
        }
    }

    private record Tuning(Options options, NativeBudget budget) {}

    private interface Call<T> {
        T on(Handles open) throws RocksDBException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(Database.class);
    private static final Set<Database> OPEN = ConcurrentHashMap.newKeySet();

    public final Path directory;
    private final String store;
    private final FamilyNames names;
    private final DatabaseSettings settings;

    /** A store that cannot be restored needs the write-ahead log to survive a crash. */
    private final boolean restorable;

    private final Deque<Runnable> releases = new ArrayDeque<>();
    private @Nullable Tuning tuning;
    private volatile @Nullable Handles handles;
    private volatile boolean damaged;

    /** From how many sorted runs on RocksDB was last asked to merge them. */
    private volatile int mergedRuns = DatabaseOptions.MERGED_RUNS;

    /** Read for each use of the handles, and written to replace or close them. */
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();

    private final Snapshots snapshots = new Snapshots();
    private final SpareCursor spare = new SpareCursor();

    /** Why deleted files could not be written again. An empty database must not take their place. */
    private volatile @Nullable ProcessorStateException loss;

    public Database(Path directory, String store, DatabaseSettings settings, boolean restorable) {
        this(directory, FamilyNames.SINGLE, store, settings, restorable);
    }

    public Database(Path directory, FamilyNames names, String store, DatabaseSettings settings, boolean restorable) {
        this.names = names;
        this.directory = directory;
        this.store = store;
        this.settings = settings;
        this.restorable = restorable;
    }

    public boolean exists() {
        return Files.isDirectory(directory);
    }

    /** Runs the application's config setter now, so that a broken one fails at the start. */
    public synchronized void runSetter() {
        if (settings.configSetter() != null) {
            tuning();
        }
    }

    public boolean isOpen() {
        return handles != null;
    }

    /** Whether it is open, and nothing has been found wrong with its files. */
    public boolean isSound() {
        return handles != null && !damaged;
    }

    /** It must be released before the database closes. */
    public Snapshot snapshot() {
        return read(open -> snapshots.take(open.rocks()));
    }

    public void release(Snapshot snapshot) {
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

    public byte @Nullable [] get(Snapshot at, byte[] key) {
        try (ReadOptions options = new ReadOptions()) {
            return read(open -> {
                        Families source = snapshots.source(open.families, at, options);
                        return Optional.ofNullable(source.rocks().get(source.rows(), options, key));
                    })
                    .orElse(null);
        }
    }

    public byte @Nullable [] get(byte[] key) {
        return read(open -> Optional.ofNullable(open.rocks().get(open.families.rows(), key)))
                .orElse(null);
    }

    public byte @Nullable [] getNote(byte[] key) {
        return read(open -> Optional.ofNullable(open.rocks().get(open.families.notes(), key)))
                .orElse(null);
    }

    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return read(open -> {
            List<byte @Nullable []> values = new ArrayList<>(
                    open.rocks().multiGetAsList(Collections.nCopies(keys.size(), open.families.rows()), keys));
            for (int i = 0; i < values.size(); i++) {
                if (values.get(i) == null) {
                    // Null may also stand for a read that has failed, for which only this call throws.
                    values.set(i, open.rocks().get(open.families.rows(), keys.get(i)));
                }
            }
            return values;
        });
    }

    /**
     * Visits the keys from the first bound up to the second, exclusive. Returns false if the visitor stopped it.
     *
     * @param at null for the keys as they are now
     * @param end null for no bound
     */
    public boolean scan(
            @Nullable Snapshot at,
            byte[] from,
            byte @Nullable [] end,
            boolean forward,
            Predicate<RocksIterator> visitor) {
        // Under a manager that stalls, a memtable that a spare cursor keeps would hold up other databases' writes.
        if (at != null || read(Handles::stalls)) {
            return scan(Families::rows, at, from, end, forward, visitor);
        }
        return isEmpty(from, end) || read(open -> spare.scan(open.families, from, end, forward, visitor));
    }

    /** A forward {@link #scan} of rows that nobody is about to read, which must not push others out of the block cache. */
    public boolean sweep(byte[] from, byte @Nullable [] end, Predicate<RocksIterator> visitor) {
        return isEmpty(from, end)
                || read(open -> {
                    try (ReadOptions options = new ReadOptions().setFillCache(false);
                            Cursor cursor = new Cursor(open.rocks(), open.families.rows(), options, from, end)) {
                        return cursor.scan(from, end, true, visitor);
                    }
                });
    }

    public boolean scanNotes(byte[] from, byte @Nullable [] end, boolean forward, Predicate<RocksIterator> visitor) {
        return scan(Families::notes, null, from, end, forward, visitor);
    }

    private boolean scan(
            Function<Families, ColumnFamilyHandle> family,
            @Nullable Snapshot at,
            byte[] from,
            byte @Nullable [] end,
            boolean forward,
            Predicate<RocksIterator> visitor) {
        return isEmpty(from, end)
                || read(open -> {
                    try (ReadOptions options = new ReadOptions()) {
                        Families source = snapshots.source(open.families, at, options);
                        try (Cursor cursor = new Cursor(source.rocks(), family.apply(source), options, from, end)) {
                            return cursor.scan(from, end, forward, visitor);
                        }
                    }
                });
    }

    private static boolean isEmpty(byte[] from, byte @Nullable [] end) {
        return end != null && Arrays.compareUnsigned(from, end) >= 0;
    }

    /** A batch that outgrows its expected size is copied each time it doubles. The filler may be called again. */
    public void write(long expectedBytes, BatchFiller filler) {
        change(open -> {
            write(open, open.writeOptions, expectedBytes, filler);
            // RocksDB frees memtables only on a database's next write, which an idle store never makes.
            boolean full = open.stalls
                    || (open.budget.memtablesAreFull()
                            && property("rocksdb.cur-size-active-mem-table") > NativeBudget.ARENA_BYTES);
            return full ? flush(open, false) : open;
        });
    }

    /** Writes a batch that survives a killed process at once, also in a database that can be restored. */
    public void writeAhead(BatchFiller filler) {
        change(open -> {
            try (WriteOptions logged = new WriteOptions()) {
                write(open, logged, 0, filler);
                return open;
            }
        });
    }

    private static void write(Handles open, WriteOptions options, long expectedBytes, BatchFiller filler)
            throws RocksDBException {
        try (WriteBatch changes = new WriteBatch((int) Math.min(expectedBytes, Integer.MAX_VALUE))) {
            filler.fill(new Batch(changes, open.families));
            open.rocks().write(options, changes);
        }
    }

    /** Saves all that has been written. Nobody may write meanwhile. */
    public void flushAndWait() {
        change(open -> flush(open, true));
    }

    /**
     * Once this returns, the rows survive a crash. One that comes sooner leaves all of them or none. Tables are seldom
     * merged until {@link #endIngesting}.
     *
     * @param databases how many are being filled in this way
     */
    public void ingest(SortedRows rows, int databases) {
        mergeFrom(Ingestion.mergedRunsAmong(databases));
        change(open -> {
            Ingestion.add(open.families, tuning().options, directory, rows);
            return open;
        });
    }

    public void endIngesting() {
        mergeFrom(DatabaseOptions.MERGED_RUNS);
    }

    private void mergeFrom(int runs) {
        if (runs != mergedRuns) {
            change(open -> {
                Ingestion.mergeFrom(runs, open.families, tuning().options);
                return open;
            });
            mergedRuns = runs;
        }
    }

    /** Grows with each write, whoever makes it. */
    public long sequence() {
        return read(open -> open.rocks().getLatestSequenceNumber());
    }

    /** Whether any family but that of the notes has a key. */
    public boolean hasRows() {
        return read(open -> open.families.byName().keySet()).stream()
                .filter(name -> !name.equals(names.notes()))
                .anyMatch(name ->
                        !scan(families -> families.named(name), null, new byte[0], null, true, cursor -> false));
    }

    /** Moves the rows of other families to this one's own, which win. After a crash it can be done again. */
    public void gatherRows(BiFunction<String, byte[], byte[]> convertedFrom) {
        for (String name : List.copyOf(read(open -> open.families.byName().keySet()))) {
            if (!name.equals(names.rows()) && !name.equals(names.notes())) {
                change(open -> {
                    open.families.moveRowsFrom(name, open.writeOptions, value -> convertedFrom.apply(name, value));
                    return open;
                });
            }
        }
    }

    /** Starts writing the memtable to a file. */
    public void flush() {
        change(open -> flush(open, false));
    }

    private static Handles flush(Handles open, boolean wait) throws RocksDBException {
        try (FlushOptions options = new FlushOptions()) {
            // RocksDB may wait only for a flush that is under way, if some families have had no write since that began.
            do {
                open.rocks()
                        .flush(
                                options.setWaitForFlush(wait),
                                List.copyOf(open.families.byName().values()));
            } while (wait && open.families.hasUnflushedWrites());
            return open;
        }
    }

    public long property(String name) {
        return read(open -> open.rocks().getLongProperty(open.families.rows(), name));
    }

    /** Damaged files are deleted in any case if they can be rebuilt. */
    public void close(boolean delete) {
        close(delete, null);
    }

    /** Closes it without its family of notes. Whoever needs them saves them elsewhere, once given the last {@link #sequence}. */
    public void closeWithoutNotes(LongConsumer saver) {
        close(false, saver);
    }

    private void close(boolean delete, @Nullable LongConsumer saver) {
        lock.writeLock().lock();
        try {
            if (handles != null && !delete && !damaged) {
                flushAndWait();
                rewriteIfIncomplete();
                if (saver != null) {
                    saver.accept(sequence());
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

    private <T> T read(Call<T> call) {
        try {
            return use(call);
        } catch (RocksDBException e) {
            throw failure("read", e);
        }
    }

    /** The call must be one that can be repeated. */
    private void change(Call<Handles> call) {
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

    /** Looks after the open databases in a directory. An idle one would not notice a deletion, nor let go of merged files. */
    public static void tendAllIn(Path stateDirectory) {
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
