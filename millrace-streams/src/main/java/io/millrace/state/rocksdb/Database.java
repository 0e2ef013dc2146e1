package io.millrace.state.rocksdb;

import io.millrace.state.LocalFiles;
import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.RocksObject;
import org.rocksdb.Slice;
import org.rocksdb.Snapshot;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteBufferManager;
import org.rocksdb.WriteOptions;

/**
 * One store's RocksDB, opened by its first use. Rows and position share one column family, so whatever survives a
 * crash is a whole number of batches, whichever options the user sets. Threads may read and write side by side, but
 * none may while it is being closed.
 */
public final class Database {
    public interface BatchFiller {
        void fill(WriteBatch batch) throws RocksDBException;
    }

    /** @param stalls whether writes wait until other databases have freed their memtables */
    private record Handles(RocksDB rocks, WriteOptions writeOptions, NativeBudget budget, boolean stalls) {}

    private record Tuning(Options options, NativeBudget budget) {}

    public final Path directory;
    private final String store;
    private final DatabaseSettings settings;

    /** A store that cannot be restored needs the write-ahead log to survive a crash. */
    private final boolean restorable;

    private final Deque<Runnable> releases = new ArrayDeque<>();
    private @Nullable Tuning tuning;
    private volatile @Nullable Handles handles;
    private volatile boolean damaged;

    public Database(Path directory, String store, DatabaseSettings settings, boolean restorable) {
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

    /** It must be released before the database closes. */
    public Snapshot snapshot() {
        return handles().rocks.getSnapshot();
    }

    public void release(Snapshot snapshot) {
        handles().rocks.releaseSnapshot(snapshot);
    }

    public byte @Nullable [] get(Snapshot at, byte[] key) {
        try (ReadOptions options = new ReadOptions()) {
            return handles().rocks.get(options.setSnapshot(at), key);
        } catch (RocksDBException e) {
            throw failure("read", e);
        }
    }

    public byte @Nullable [] get(byte[] key) {
        try {
            return handles().rocks.get(key);
        } catch (RocksDBException e) {
            throw failure("read", e);
        }
    }

    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        try {
            return handles().rocks.multiGetAsList(keys);
        } catch (RocksDBException e) {
            throw failure("read", e);
        }
    }

    /**
     * Visits the keys from the first bound up to the second, exclusive. Returns false if the visitor stopped it.
     *
     * @param at null for the keys as they are now
     */
    public boolean scan(
            @Nullable Snapshot at, byte[] from, byte[] end, boolean forward, Predicate<RocksIterator> visitor) {
        if (Arrays.compareUnsigned(from, end) >= 0) {
            return true;
        }
        RocksDB rocks = handles().rocks;
        try (Slice lower = new Slice(from);
                Slice upper = new Slice(end);
                ReadOptions options = new ReadOptions();
                // A prefix extractor of the user's knows nothing of our keys.
                RocksIterator cursor = rocks.newIterator(options.setSnapshot(at)
                        .setTotalOrderSeek(true)
                        .setIterateLowerBound(lower)
                        .setIterateUpperBound(upper))) {
            Runnable step = forward ? cursor::next : cursor::prev;
            if (forward) {
                cursor.seekToFirst();
            } else {
                cursor.seekToLast();
            }
            for (; cursor.isValid(); step.run()) {
                if (!visitor.test(cursor)) {
                    return false;
                }
            }
            cursor.status();
            return true;
        } catch (RocksDBException e) {
            throw failure("read", e);
        }
    }

    /** A batch that outgrows its expected size is copied each time it doubles. */
    public void write(long expectedBytes, BatchFiller filler) {
        Handles open = handles();
        try (WriteBatch batch = new WriteBatch((int) Math.min(expectedBytes, Integer.MAX_VALUE))) {
            filler.fill(batch);
            open.rocks.write(open.writeOptions, batch);
            // RocksDB frees memtables only on a database's next write, which an idle store never makes.
            if (open.stalls
                    || (open.budget.memtablesAreFull()
                            && property("rocksdb.cur-size-active-mem-table") > NativeBudget.ARENA_BYTES)) {
                flush();
            }
        } catch (RocksDBException e) {
            throw failure("write", e);
        }
    }

    /** Starts writing the memtable to a file. */
    public void flush() {
        flush(false);
    }

    private void flush(boolean wait) {
        RocksDB rocks = handles().rocks;
        try (FlushOptions options = new FlushOptions()) {
            rocks.flush(options.setWaitForFlush(wait));
        } catch (RocksDBException e) {
            throw failure("write", e);
        }
    }

    public long property(String name) {
        try {
            return handles().rocks.getLongProperty(name);
        } catch (RocksDBException e) {
            throw failure("read", e);
        }
    }

    /** Damaged files are deleted in any case if they can be rebuilt. */
    public void close(boolean delete) {
        boolean deletes = delete || (damaged && restorable);
        try {
            if (handles != null && !deletes && !damaged) {
                flush(true);
            }
        } finally {
            release();
        }
        if (deletes) {
            FileTrees.delete(directory);
            damaged = false;
        }
    }

    private Handles handles() {
        Handles open = handles;
        return open != null ? open : openOnce();
    }

    private synchronized Handles openOnce() {
        Handles open = handles;
        if (open == null) {
            try {
                open = open();
                handles = open;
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
        Tuning tuned = tuning();
        Options options = tuned.options;
        WriteBufferManager memtables = options.writeBufferManager();
        WriteOptions writeOptions = own(new WriteOptions()).setDisableWAL(restorable);
        return new Handles(
                own(RocksDB.open(options, directory.toString())),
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
        handles = null;
        tuning = null;
        try {
            Closing.each(releases, Runnable::run);
        } finally {
            releases.clear();
        }
    }

    private ProcessorStateException failure(String action, RocksDBException cause) {
        Status status = cause.getStatus();
        String problem = "Store '%s' cannot %s its files in %s".formatted(store, action, directory);
        // RocksDB reports a lost manifest or table file as an I/O error, like a full disk or a lock that is held.
        if ((status != null && status.getCode() == Status.Code.Corruption)
                || String.valueOf(cause.getMessage()).contains("No such file")) {
            damaged = true;
            return new UnreadableStoreException(
                    problem + ", which are damaged" + (restorable ? " and will be rebuilt when it is opened" : ""),
                    cause);
        }
        return new ProcessorStateException(
                problem + ". Check that the disk has room, and that no other instance uses the same state.dir.", cause);
    }
}
