package io.millrace.state.rocksdb;

import io.millrace.state.rocksdb.DatabaseFiles.Handles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Snapshot;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * One store's RocksDB, opened by its first use. Rows and notes share one column family or are flushed together, so whatever survives a
 * crash is a whole number of batches, whichever options the user sets. Threads may read and write side by side, but
 * none may while it is being closed.
 */
public final class Database {
    public interface BatchFiller {
        void fill(Batch batch) throws RocksDBException;
    }

    public final Path directory;
    private final FamilyNames names;
    private final DatabaseFiles files;

    /** From how many sorted runs on RocksDB was last asked to merge them. */
    private volatile int mergedRuns = DatabaseOptions.MERGED_RUNS;

    public Database(Path directory, String store, DatabaseSettings settings, boolean restorable) {
        this(directory, FamilyNames.SINGLE, store, settings, restorable);
    }

    public Database(Path directory, FamilyNames names, String store, DatabaseSettings settings, boolean restorable) {
        this.names = names;
        this.directory = directory;
        this.files = new DatabaseFiles(directory, names, store, settings, restorable);
    }

    public boolean exists() {
        return Files.isDirectory(directory);
    }

    /** Runs the application's config setter now, so that a broken one fails at the start. */
    public void runSetter() {
        files.runSetter();
    }

    public boolean isOpen() {
        return files.isOpen();
    }

    /** Whether it is open, and nothing has been found wrong with its files. */
    public boolean isSound() {
        return files.isSound();
    }

    /** It must be released before the database closes. */
    public Snapshot snapshot() {
        return files.read(open -> files.snapshots.take(open.rocks()));
    }

    public void release(Snapshot snapshot) {
        files.release(snapshot);
    }

    public byte @Nullable [] get(Snapshot at, byte[] key) {
        try (ReadOptions options = new ReadOptions()) {
            return files.read(open -> {
                        Families source = files.snapshots.source(open.families(), at, options);
                        return Optional.ofNullable(source.rocks().get(source.rows(), options, key));
                    })
                    .orElse(null);
        }
    }

    public byte @Nullable [] get(byte[] key) {
        return files.read(open ->
                        Optional.ofNullable(open.rocks().get(open.families().rows(), key)))
                .orElse(null);
    }

    public byte @Nullable [] getNote(byte[] key) {
        return files.read(open ->
                        Optional.ofNullable(open.rocks().get(open.families().notes(), key)))
                .orElse(null);
    }

    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return files.read(open -> {
            List<byte @Nullable []> values = new ArrayList<>(open.rocks()
                    .multiGetAsList(
                            Collections.nCopies(keys.size(), open.families().rows()), keys));
            for (int i = 0; i < values.size(); i++) {
                if (values.get(i) == null) {
                    // Null may also stand for a read that has failed, for which only this call throws.
                    values.set(i, open.rocks().get(open.families().rows(), keys.get(i)));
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
        if (at != null || files.read(Handles::stalls)) {
            return scan(Families::rows, at, from, end, forward, visitor);
        }
        return isEmpty(from, end) || files.read(open -> files.spare.scan(open.families(), from, end, forward, visitor));
    }

    /** A forward {@link #scan} of rows that nobody is about to read, which must not push others out of the block cache. */
    public boolean sweep(byte[] from, byte @Nullable [] end, Predicate<RocksIterator> visitor) {
        return isEmpty(from, end)
                || files.read(open -> {
                    try (ReadOptions options = new ReadOptions().setFillCache(false);
                            Cursor cursor =
                                    new Cursor(open.rocks(), open.families().rows(), options, from, end)) {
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
                || files.read(open -> {
                    try (ReadOptions options = new ReadOptions()) {
                        Families source = files.snapshots.source(open.families(), at, options);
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
        files.change(open -> {
            write(open, open.writeOptions(), expectedBytes, filler);
            // RocksDB frees memtables only on a database's next write, which an idle store never makes.
            boolean full = open.stalls()
                    || (open.budget().memtablesAreFull()
                            && property("rocksdb.cur-size-active-mem-table") > NativeBudget.ARENA_BYTES);
            return full ? open.flush(false) : open;
        });
    }

    /** Writes a batch that survives a killed process at once, also in a database that can be restored. */
    public void writeAhead(BatchFiller filler) {
        files.change(open -> {
            try (WriteOptions logged = new WriteOptions()) {
                write(open, logged, 0, filler);
                return open;
            }
        });
    }

    private static void write(Handles open, WriteOptions options, long expectedBytes, BatchFiller filler)
            throws RocksDBException {
        try (WriteBatch changes = new WriteBatch((int) Math.min(expectedBytes, Integer.MAX_VALUE))) {
            filler.fill(new Batch(changes, open.families()));
            open.rocks().write(options, changes);
        }
    }

    /** Saves all that has been written. Nobody may write meanwhile. */
    public void flushAndWait() {
        files.change(open -> open.flush(true));
    }

    /**
     * Once this returns, the rows survive a crash. One that comes sooner leaves all of them or none. Tables are seldom
     * merged until {@link #endIngesting}.
     *
     * @param databases how many are being filled in this way
     */
    public void ingest(SortedRows rows, int databases) {
        mergeFrom(Ingestion.mergedRunsAmong(databases));
        files.change(open -> {
            Ingestion.add(open.families(), files.options(), directory, rows);
            return open;
        });
    }

    public void endIngesting() {
        mergeFrom(DatabaseOptions.MERGED_RUNS);
    }

    private void mergeFrom(int runs) {
        if (runs != mergedRuns) {
            files.change(open -> {
                Ingestion.mergeFrom(runs, open.families(), files.options());
                return open;
            });
            mergedRuns = runs;
        }
    }

    /** Grows with each write, whoever makes it. */
    public long sequence() {
        return files.read(open -> open.rocks().getLatestSequenceNumber());
    }

    /** Whether any family but that of the notes has a key. */
    public boolean hasRows() {
        return files.read(open -> open.families().byName().keySet()).stream()
                .filter(name -> !name.equals(names.notes()))
                .anyMatch(name ->
                        !scan(families -> families.named(name), null, new byte[0], null, true, cursor -> false));
    }

    /** Moves the rows of other families to this one's own, which win. After a crash it can be done again. */
    public void gatherRows(BiFunction<String, byte[], byte[]> convertedFrom) {
        for (String name :
                List.copyOf(files.read(open -> open.families().byName().keySet()))) {
            if (!name.equals(names.rows()) && !name.equals(names.notes())) {
                files.change(open -> {
                    open.families().moveRowsFrom(name, open.writeOptions(), value -> convertedFrom.apply(name, value));
                    return open;
                });
            }
        }
    }

    /** Starts writing the memtable to a file. */
    public void flush() {
        files.change(open -> open.flush(false));
    }

    public long property(String name) {
        return files.read(open -> open.rocks().getLongProperty(open.families().rows(), name));
    }

    /** Damaged files are deleted in any case if they can be rebuilt. */
    public void close(boolean delete) {
        files.close(delete, null);
    }

    /** Closes it without its family of notes. Whoever needs them saves them elsewhere, once given the last {@link #sequence}. */
    public void closeWithoutNotes(LongConsumer saver) {
        files.close(false, saver);
    }

    /** Looks after the open databases in a directory. An idle one would not notice a deletion, nor let go of merged files. */
    public static void tendAllIn(Path stateDirectory) {
        DatabaseFiles.tendAllIn(stateDirectory);
    }
}
