package io.millrace.state.memory;

import static io.millrace.state.memory.DiskCodec.ROWS;
import static io.millrace.state.memory.DiskCodec.TIME_INDEX;

import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreSpec;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.rocksdb.Batch;
import io.millrace.state.rocksdb.Database;
import io.millrace.state.rocksdb.DatabaseSettings;
import io.millrace.state.rocksdb.FamilyNames;
import io.millrace.state.rocksdb.Loader;
import io.millrace.state.rocksdb.ReadOnlyDatabase;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Snapshot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One store's rows as RocksDB keys and values, in the format that {@code docs/internals/formats.md} describes. */
final class DiskRows {
    private static final Logger LOG = LoggerFactory.getLogger(DiskRows.class);
    private static final int VERSION = 1;

    /** The version of a database that has an {@link UndoLog}, whose rows no release without one may trust. */
    private static final int VERSION_WITH_UNDO = 2;

    static final byte[] PROGRESS_KEY = {0};

    /** The first byte of the keys of {@link UndecidedBatches}. */
    static final byte UNDECIDED = 3;

    /** The same for the {@link UndoLog}. */
    static final byte UNDO = 4;

    private static final int INDEX_BATCH_ROWS = 10_000;

    /** The rows of one segment that the disk lacks. */
    record Unwritten(long segment, boolean indexedByTime, List<Entry> rows) {
        private static final int FRAME_BYTES = 40;

        long approximateBytes() {
            long bytes = 0;
            for (int i = 0; i < rows.size(); i++) {
                Entry row = Prefetch.row(rows, i);
                bytes += FRAME_BYTES + row.key.length + Entry.length(row.value);
            }
            return bytes;
        }

        /** The same rows in entries that nothing changes. */
        Unwritten detached() {
            List<Entry> copies = new ArrayList<>(rows.size());
            for (int i = 0; i < rows.size(); i++) {
                Entry entry = Prefetch.row(rows, i);
                Entry row = entry.image(true);
                copies.add(row == null ? new Entry(entry.layout, entry.key, entry.time, entry.minor) : row.copy());
            }
            return new Unwritten(segment, indexedByTime, copies);
        }
    }

    final Database database;
    final UndoLog undo;
    private final StoreSpec spec;
    final RowLayout layout;
    private final @Nullable StoreLog log;
    private final DiskCodec codec;

    /** Null if the files are Millrace's alone. */
    private final @Nullable SharedDatabase shared;

    /** Where the files go if they turn out to be unreadable. Null if they may then be deleted, or are the only copy. */
    private @Nullable Path refuge;

    /** The positions that the files reflect once they are closed. */
    private volatile Map<Integer, LogPosition> savedPositions = Map.of();

    /** The segments before this one have been deleted. */
    private long firstSegment = Long.MIN_VALUE;

    /** Whether the rows that are written are ahead of the progress that is written with them. No write may be under way as it is set. */
    boolean needsUndo;

    /** The same as of the last write. */
    private boolean hasUndo;

    DiskRows(
            Path directory,
            StoreSpec spec,
            @Nullable StoreLog log,
            DatabaseSettings settings,
            @Nullable SharedDatabase shared) {
        this.database = new Database(
                directory,
                shared == null ? FamilyNames.SINGLE : shared.values.families,
                spec.givenName(),
                settings,
                log != null);
        this.spec = spec;
        this.layout = new RowLayout(spec);
        this.undo = new UndoLog(database, layout);
        this.log = log;
        this.shared = shared;
        this.codec = new DiskCodec(layout, shared == null ? null : shared.values.layout);
    }

    /** Has unreadable files set aside, and not deleted, if the store is filled from an input topic. */
    DiskRows keptIfDamaged(Path taskDirectory) {
        refuge = log == null || log.written() ? null : LocalFiles.damagedOf(taskDirectory, spec.givenName());
        return this;
    }

    boolean isRestorable() {
        return log != null;
    }

    long property(String name) {
        return database.isOpen() ? database.property(name) : 0;
    }

    boolean isOpen() {
        return database.isOpen();
    }

    /** Returns the progress that the files reflect. Without files, RocksDB is not touched. */
    StoreProgress open() {
        database.runSetter();
        if (!database.exists()) {
            return new StoreProgress();
        }
        QuietDamage.check(database.directory);
        byte[] stored = shared == null ? database.getNote(PROGRESS_KEY) : shared.resume(database, this::encode);
        StoreProgress progress = stored == null ? new StoreProgress() : resume(stored);
        if (shared != null) {
            database.gatherRows(shared.values::convertedFrom);
        }
        savedPositions = Map.copyOf(progress.positions);
        return progress;
    }

    private StoreProgress resume(byte[] stored) {
        try {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
            int version = in.readInt();
            if ((version != VERSION && version != VERSION_WITH_UNDO)
                    || !in.readUTF().equals(signature())) {
                throw new UnreadableStoreException("its kind, segment interval or file version has changed", null);
            }
            String origin = in.readUTF();
            StoreProgress progress = StoreProgress.readFrom(in);
            if (log == null) {
                // The rows are about to move on without their log.
                progress.positions.clear();
            } else if (progress.positions.isEmpty()) {
                throw new OtherLogException();
            } else if (!origin.equals(origin())) {
                if (log.written() || !origin.endsWith("/" + log.topic())) {
                    throw new OtherLogException();
                }
                // The rows can still be read, so they are rebuilt only if the input has them all.
                progress.positions.replaceAll((partition, position) ->
                        new LogPosition(position.nextOffset(), position.topicId(), LogPosition.IN_DOUBT));
            }
            if (version == VERSION_WITH_UNDO) {
                if (shared != null) {
                    // The undo log must find the rows that it deletes in the family that is in use now.
                    database.gatherRows(shared.values::convertedFrom);
                }
                undo.apply((batch, row) -> write(batch, layout.segmentOf(row.time), false, row));
                hasUndo = true;
                write(List.of(), progress, List.of());
            }
            return progress;
        } catch (IOException e) {
            throw new UnreadableStoreException("its position is damaged", e);
        }
    }

    /** In a shared database, only the family says what a value holds, unless the builder stores less than the supplier could. */
    private String signature() {
        boolean storesLess = shared != null
                && !spec.isWrapped()
                && spec.format() != spec.apache().supplied();
        return layout.signature()
                + (storesLess ? "/%s/%s".formatted(spec.format(), spec.apache().supplied()) : "");
    }

    /** What may change without making rows unreadable, but would make them differ from a restored store's. */
    private String origin() {
        return log == null
                ? ""
                : "%s/%d/%s".formatted(spec.format(), spec.shape().retentionMs(), log.topic());
    }

    void startOver(UnreadableStoreException cause) {
        if (log == null) {
            close(false);
            throw refusal(spec, database.directory, cause);
        }
        savedPositions = Map.of();
        setAside(cause);
        if (shared != null) {
            shared.abandon(database);
        } else {
            database.close(true);
        }
        LOG.warn("Rebuilding store '{}' from {}: {}", spec.name(), log.topic(), cause.getMessage());
    }

    /** To be called before closing files that have failed in this way. */
    void setAside(UnreadableStoreException cause) {
        if (refuge != null && !(cause instanceof OtherLogException)) {
            if (database.isSound()) {
                database.close(false);
            }
            setAside();
        }
    }

    /** A database deletes damaged files as it closes, so they must be gone by then. */
    private void setAside() {
        if (refuge != null && ReadOnlyDatabase.existsIn(database.directory)) {
            LocalFiles.moveInto(refuge, database.directory);
        }
    }

    static ProcessorStateException refusal(StoreSpec spec, Path files, UnreadableStoreException cause) {
        return new ProcessorStateException(
                ("Store '%s' cannot use its files in %s, and has no changelog to rebuild them from: %s. "
                                + "Define the store as it was before, or delete that directory to start it empty.")
                        .formatted(spec.name(), files, cause.getMessage()),
                cause);
    }

    List<Long> segments() {
        List<Long> ids = new ArrayList<>();
        byte[] from = codec.start(ROWS, Long.MIN_VALUE);
        while (from != null
                && database.isOpen()
                && !database.scan(null, from, codec.end(ROWS, Long.MAX_VALUE), true, cursor -> {
                    ids.add(codec.segmentOf(cursor.key()));
                    return false;
                })) {
            from = codec.end(ROWS, ids.get(ids.size() - 1));
        }
        return ids;
    }

    /** Fills in the row at this address, if there is one. Here and below, a null snapshot means now. */
    Entry read(@Nullable Snapshot at, long segment, Entry address) {
        byte[] key = codec.rowKey(segment, address);
        byte[] stored = at == null ? database.get(key) : database.get(at, key);
        return stored == null ? address : codec.rowOf(stored, address);
    }

    /** Does what {@link #read} does, for each address. */
    void readAll(long segment, List<Entry> addresses) {
        List<byte @Nullable []> stored = database.getAll(addresses.stream()
                .map(address -> codec.rowKey(segment, address))
                .toList());
        for (int i = 0; i < addresses.size(); i++) {
            byte[] row = stored.get(i);
            if (row != null) {
                codec.rowOf(row, addresses.get(i));
            }
        }
    }

    /** Visits the wanted rows between two inclusive addresses, and returns false if the visitor stopped it. */
    boolean scan(
            @Nullable Snapshot at,
            long segment,
            Entry from,
            @Nullable Entry to,
            boolean forward,
            Predicate<Entry> wanted,
            Predicate<Entry> visitor) {
        byte[] end = to == null ? codec.end(ROWS, segment) : justAbove(codec.rowKey(segment, to));
        return database.scan(at, codec.rowKey(segment, from), end, forward, cursor -> {
            Entry address = codec.addressOfRow(cursor.key());
            return !wanted.test(address) || visitor.test(codec.rowOf(cursor.value(), address));
        });
    }

    /** Visits the addresses of all rows, or from this one on, and returns false if the visitor stopped it. */
    boolean scanAddresses(@Nullable Entry from, Predicate<Entry> visitor) {
        byte[] first =
                from == null ? codec.start(ROWS, Long.MIN_VALUE) : codec.rowKey(layout.segmentOf(from.time), from);
        return database.sweep(
                first, codec.end(ROWS, Long.MAX_VALUE), cursor -> visitor.test(codec.addressOfRow(cursor.key())));
    }

    void scanByTime(
            @Nullable Snapshot at,
            long segment,
            Entry from,
            @Nullable Entry to,
            Predicate<Entry> wanted,
            Predicate<Entry> visitor) {
        byte[] end = to == null ? codec.end(TIME_INDEX, segment) : justAbove(codec.timeKey(segment, to));
        database.scan(null, codec.timeKey(segment, from), end, true, cursor -> {
            Entry address = codec.addressInIndex(cursor.key());
            // An index that has seen an earlier run or an overflow may list rows that are gone.
            return !wanted.test(address) || read(at, segment, address).value == null || visitor.test(address);
        });
    }

    /** Lists the segment's rows by time. Only stores that both spill and are read by time pay for this. */
    void indexByTime(@Nullable Snapshot at, long segment) {
        List<byte[]> keys = new ArrayList<>();
        Runnable writeKeys = () -> {
            database.write(0, batch -> {
                for (byte[] key : keys) {
                    batch.put(key, RowLayout.NO_BYTES);
                }
            });
            keys.clear();
        };
        database.scan(at, codec.start(ROWS, segment), codec.end(ROWS, segment), true, cursor -> {
            keys.add(codec.timeKey(segment, codec.addressOfRow(cursor.key())));
            if (keys.size() == INDEX_BATCH_ROWS) {
                writeKeys.run();
            }
            return true;
        });
        writeKeys.run();
    }

    /** Writes these rows as they were last confirmed, and their progress, and deletes these keys, all or nothing. */
    void write(List<Unwritten> parts, StoreProgress confirmed, List<byte[]> obsoleteKeys) {
        long oldest = layout.segmentOf(Math.min(layout.oldestTime(confirmed.clock), confirmed.pastFromMs));
        boolean expires = codec.hasSegments() && oldest > firstSegment && database.isOpen();
        long expectedBytes = 0;
        for (Unwritten part : parts) {
            expectedBytes += part.approximateBytes();
            // A memtable takes sorted rows several times as fast.
            RadixSort.byKey(part.rows, layout.keyOrder);
        }
        database.write(expectedBytes, batch -> {
            if (expires) {
                for (byte tag : new byte[] {ROWS, TIME_INDEX}) {
                    batch.deleteRange(codec.start(tag, firstSegment), codec.start(tag, oldest));
                }
            }
            for (Unwritten part : parts) {
                for (int i = 0; i < part.rows.size(); i++) {
                    write(batch, part.segment, part.indexedByTime, Prefetch.row(part.rows, i));
                }
            }
            for (byte[] key : obsoleteKeys) {
                batch.deleteNote(key);
            }
            if (hasUndo && !needsUndo) {
                UndoLog.delete(batch);
            }
            batch.putNote(PROGRESS_KEY, encode(confirmed));
        });
        firstSegment = oldest;
        hasUndo = needsUndo;
        savedPositions = Map.copyOf(confirmed.positions);
    }

    private void write(Batch batch, long segment, boolean indexedByTime, Entry entry) throws RocksDBException {
        Entry row = entry.image(true);
        if (row == null) {
            batch.delete(codec.rowKey(segment, entry));
        } else {
            batch.put(codec.rowKey(segment, entry), codec.valueOf(row));
        }
        if (indexedByTime && row != null) {
            batch.put(codec.timeKey(segment, entry), RowLayout.NO_BYTES);
        } else if (indexedByTime && !needsUndo) {
            batch.delete(codec.timeKey(segment, entry));
        }
    }

    /** Adds a row of a key-value store, or its deletion, to the run. */
    void pack(Entry row, PackedRun run) {
        run.add(codec.rowKey(0, row), row.value == null ? null : codec.valueOf(row));
    }

    /** Saves the run, and then its progress. All earlier writes must have been flushed. */
    void ingest(PackedRun run, StoreProgress confirmed) {
        if (!run.isEmpty()) {
            database.ingest(run, RunSpace.users());
        }
        database.writeAhead(batch -> batch.putNote(PROGRESS_KEY, encode(confirmed)));
        savedPositions = Map.copyOf(confirmed.positions);
    }

    void flush() {
        database.flush();
    }

    long approximateRows() {
        return Math.max(0, database.property("rocksdb.estimate-num-keys") - (shared == null ? 1 : 0));
    }

    long approximateBytes() {
        return database.property("rocksdb.estimate-live-data-size");
    }

    long approximateHeapBytes() {
        return approximateRows() * Entry.OVERHEAD_BYTES + approximateBytes();
    }

    /** Visits all rows, by segment and then by key. */
    void forEach(Consumer<Entry> visitor) {
        for (long segment : segments()) {
            scan(null, segment, new Entry(layout, RowLayout.NO_BYTES, 0, 0), null, true, address -> true, row -> {
                visitor.accept(row);
                return true;
            });
        }
    }

    /** Fills a new database with whatever rows the source gives. They count once a progress has been written. */
    void load(Consumer<Consumer<Entry>> source) {
        Loader loader = new Loader(database);
        source.accept(row -> loader.put(codec.rowKey(layout.segmentOf(row.time), row), codec.valueOf(row)));
        loader.finish();
    }

    void close(boolean delete) {
        Map<Integer, LogPosition> positions = savedPositions;
        savedPositions = Map.of();
        boolean kept = !delete && database.isSound();
        try {
            if (!delete && database.isOpen() && !database.isSound()) {
                setAside();
            }
        } finally {
            if (shared == null) {
                database.close(delete);
            } else {
                shared.close(database, delete, positions);
            }
        }
        if (kept) {
            QuietDamage.noteClosed(database.directory);
        }
    }

    private static byte[] justAbove(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    private byte[] encode(StoreProgress progress) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(needsUndo ? VERSION_WITH_UNDO : VERSION);
            out.writeUTF(signature());
            out.writeUTF(origin());
            progress.writeTo(out);
            new StoreDescription(spec, log).writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
