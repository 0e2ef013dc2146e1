package io.millrace.state.memory;

import io.millrace.state.Row;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.rocksdb.Database;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Snapshot;
import org.rocksdb.WriteBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One store's rows as RocksDB keys and values, in the format that {@code docs/formats.md} describes. */
final class DiskRows {
    private static final Logger LOG = LoggerFactory.getLogger(DiskRows.class);
    private static final int VERSION = 1;

    /** The version of a database that has an {@link UndoLog}, whose rows no release without one may trust. */
    private static final int VERSION_WITH_UNDO = 2;

    private static final byte[] PROGRESS_KEY = {0};
    private static final byte ROWS = 1;
    private static final byte TIME_INDEX = 2;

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
    private final RowLayout layout;
    private final @Nullable StoreLog log;
    private final int prefixLength;

    /** The segments before this one have been deleted. */
    private long firstSegment = Long.MIN_VALUE;

    /** Whether the rows that are written are ahead of the progress that is written with them. No write may be under way as it is set. */
    boolean needsUndo;

    /** The same as of the last write. */
    private boolean hasUndo;

    DiskRows(Path directory, StoreSpec spec, RowLayout layout, @Nullable StoreLog log, StateSettings settings) {
        this.database = new Database(
                directory, spec.name().replace(TaskState.REGISTERED_ROWS_SUFFIX, ""), settings.database(), log != null);
        this.undo = new UndoLog(database, layout);
        this.spec = spec;
        this.layout = layout;
        this.log = log;
        this.prefixLength = layout.suffixLength == 0 ? 1 : 1 + Long.BYTES;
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
        byte[] stored = database.exists() ? database.get(PROGRESS_KEY) : null;
        if (stored == null) {
            return new StoreProgress();
        }
        try {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
            int version = in.readInt();
            if ((version != VERSION && version != VERSION_WITH_UNDO)
                    || !in.readUTF().equals(layout.signature())) {
                throw new UnreadableStoreException("its kind, segment interval or file version has changed", null);
            }
            boolean sameOrigin = in.readUTF().equals(origin());
            StoreProgress progress = StoreProgress.readFrom(in);
            if (log == null) {
                // The rows are about to move on without their log.
                progress.positions.clear();
            } else if (!sameOrigin || progress.positions.isEmpty()) {
                throw new UnreadableStoreException(
                        "its format, retention or log is not the one it was built from", null);
            }
            if (version == VERSION_WITH_UNDO) {
                undo.apply((batch, row) -> write(batch, layout.segmentOf(row.time), false, row));
                hasUndo = true;
                write(List.of(), progress, List.of());
            }
            return progress;
        } catch (IOException e) {
            throw new UnreadableStoreException("its position is damaged", e);
        }
    }

    /** What may change without making rows unreadable, but would make them differ from a restored store's. */
    private String origin() {
        return log == null
                ? ""
                : "%s/%d/%s".formatted(spec.format(), spec.shape().retentionMs(), log.topic());
    }

    void startOver(UnreadableStoreException cause) {
        database.close(log != null);
        if (log == null) {
            throw new ProcessorStateException(
                    ("Store '%s' cannot use its files in %s, and has no changelog to rebuild them from: %s. "
                                    + "Define the store as it was before, or delete that directory to start it empty.")
                            .formatted(spec.name(), database.directory, cause.getMessage()),
                    cause);
        }
        LOG.warn("Rebuilding store '{}' from {}: {}", spec.name(), log.topic(), cause.getMessage());
    }

    List<Long> segments() {
        List<Long> ids = new ArrayList<>();
        byte[] from = {ROWS};
        while (database.isOpen()
                && !database.scan(null, from, new byte[] {ROWS + 1}, true, cursor -> {
                    ids.add(
                            prefixLength == 1
                                    ? 0L
                                    : ByteBuffer.wrap(cursor.key()).getLong(1) ^ Long.MIN_VALUE);
                    return false;
                })) {
            from = end(ROWS, ids.get(ids.size() - 1));
        }
        return ids;
    }

    /** Fills in the row at this address, if there is one. Here and below, a null snapshot means now. */
    Entry read(@Nullable Snapshot at, long segment, Entry address) {
        byte[] key = rowKey(segment, address);
        byte[] stored = at == null ? database.get(key) : database.get(at, key);
        return stored == null ? address : decode(stored, address);
    }

    /** Does what {@link #read} does, for each address. */
    void readAll(long segment, List<Entry> addresses) {
        List<byte @Nullable []> stored = database.getAll(
                addresses.stream().map(address -> rowKey(segment, address)).toList());
        for (int i = 0; i < addresses.size(); i++) {
            byte[] row = stored.get(i);
            if (row != null) {
                decode(row, addresses.get(i));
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
        byte[] end = to == null ? end(ROWS, segment) : justAbove(rowKey(segment, to));
        return database.scan(at, rowKey(segment, from), end, forward, cursor -> {
            Entry address = layout.readInKeyOrder(withoutPrefix(cursor.key()));
            return !wanted.test(address) || visitor.test(decode(cursor.value(), address));
        });
    }

    void scanByTime(
            @Nullable Snapshot at,
            long segment,
            Entry from,
            @Nullable Entry to,
            Predicate<Entry> wanted,
            Predicate<Entry> visitor) {
        byte[] end = to == null ? end(TIME_INDEX, segment) : justAbove(timeKey(segment, to));
        database.scan(null, timeKey(segment, from), end, true, cursor -> {
            Entry address = layout.readInTimeOrder(withoutPrefix(cursor.key()));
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
        database.scan(at, prefix(ROWS, segment, 0).array(), end(ROWS, segment), true, cursor -> {
            keys.add(timeKey(segment, layout.readInKeyOrder(withoutPrefix(cursor.key()))));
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
        boolean expires = prefixLength > 1 && oldest > firstSegment && database.isOpen();
        long expectedBytes = 0;
        for (Unwritten part : parts) {
            expectedBytes += part.approximateBytes();
            // A memtable takes sorted rows several times as fast.
            RadixSort.byKey(part.rows, layout.keyOrder);
        }
        database.write(expectedBytes, batch -> {
            if (expires) {
                for (byte tag : new byte[] {ROWS, TIME_INDEX}) {
                    batch.deleteRange(
                            prefix(tag, firstSegment, 0).array(),
                            prefix(tag, oldest, 0).array());
                }
            }
            for (Unwritten part : parts) {
                for (int i = 0; i < part.rows.size(); i++) {
                    write(batch, part.segment, part.indexedByTime, Prefetch.row(part.rows, i));
                }
            }
            for (byte[] key : obsoleteKeys) {
                batch.delete(key);
            }
            if (hasUndo && !needsUndo) {
                UndoLog.delete(batch);
            }
            batch.put(PROGRESS_KEY, encode(confirmed));
        });
        firstSegment = oldest;
        hasUndo = needsUndo;
    }

    private void write(WriteBatch batch, long segment, boolean indexedByTime, Entry entry) throws RocksDBException {
        Entry row = entry.image(true);
        if (row == null) {
            batch.delete(rowKey(segment, entry));
        } else {
            batch.put(rowKey(segment, entry), encode(row));
        }
        if (indexedByTime && row != null) {
            batch.put(timeKey(segment, entry), RowLayout.NO_BYTES);
        } else if (indexedByTime && !needsUndo) {
            batch.delete(timeKey(segment, entry));
        }
    }

    void flush() {
        database.flush();
    }

    long approximateRows() {
        return Math.max(0, database.property("rocksdb.estimate-num-keys") - 1);
    }

    long approximateHeapBytes() {
        return approximateRows() * Entry.OVERHEAD_BYTES + database.property("rocksdb.estimate-live-data-size");
    }

    void close(boolean delete) {
        database.close(delete);
    }

    private ByteBuffer prefix(byte tag, long segment, int restLength) {
        ByteBuffer key = ByteBuffer.allocate(prefixLength + restLength).put(tag);
        return prefixLength == 1 ? key : key.putLong(segment ^ Long.MIN_VALUE);
    }

    private ByteBuffer withoutPrefix(byte[] key) {
        return ByteBuffer.wrap(key, prefixLength, key.length - prefixLength);
    }

    private byte[] end(byte tag, long segment) {
        return prefixLength == 1 || segment == Long.MAX_VALUE
                ? new byte[] {(byte) (tag + 1)}
                : prefix(tag, segment + 1, 0).array();
    }

    private static byte[] justAbove(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    private byte[] rowKey(long segment, Entry address) {
        ByteBuffer key = prefix(ROWS, segment, address.key.length + layout.suffixLength);
        return layout.putInKeyOrder(key, address.key, address.time, address.minor)
                .array();
    }

    private byte[] timeKey(long segment, Entry address) {
        return layout.putInTimeOrder(prefix(TIME_INDEX, segment, address.key.length + layout.suffixLength), address)
                .array();
    }

    private byte[] encode(StoreProgress progress) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(needsUndo ? VERSION_WITH_UNDO : VERSION);
            out.writeUTF(layout.signature());
            out.writeUTF(origin());
            progress.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static byte[] encode(Entry row) {
        int length = Long.BYTES + Integer.BYTES + Entry.length(row.value);
        for (Header header : row.headers) {
            length += 2 * Integer.BYTES + nameOf(header).length + Entry.length(header.value());
        }
        ByteBuffer out = ByteBuffer.allocate(length).putLong(row.timestampMs).putInt(row.headers.length);
        for (Header header : row.headers) {
            putSized(out, nameOf(header));
            putSized(out, header.value());
        }
        return out.put(row.value()).array();
    }

    static Entry decode(byte[] stored, Entry address) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        long timestampMs = in.getLong();
        int count = in.getInt();
        Header[] headers = count == 0 ? Row.NO_HEADERS : new Header[count];
        for (int i = 0; i < count; i++) {
            String name = new String(RowLayout.take(in, in.getInt()), StandardCharsets.UTF_8);
            int length = in.getInt();
            headers[i] = new RecordHeader(name, length < 0 ? null : RowLayout.take(in, length));
        }
        address.onDisk = true;
        return address.holding(
                RowLayout.take(in, in.remaining()),
                timestampMs,
                address.layout.keepsHeaders ? headers : Row.NO_HEADERS);
    }

    private static byte[] nameOf(Header header) {
        return header.key().getBytes(StandardCharsets.UTF_8);
    }

    private static void putSized(ByteBuffer out, byte @Nullable [] bytes) {
        out.putInt(bytes == null ? -1 : bytes.length).put(bytes == null ? RowLayout.NO_BYTES : bytes);
    }
}
