package io.millrace.state.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * An open RocksDB with the column families of its rows and of its notes, which are whatever is kept about the rows.
 *
 * @param byName all of its families, also those that hold rows in a former format
 */
record Families(
        RocksDB rocks, ColumnFamilyHandle rows, ColumnFamilyHandle notes, Map<String, ColumnFamilyHandle> byName) {
    /** The step in which the memtable of a family without rows takes memory. */
    private static final long SMALL_ARENA_BYTES = 4L << 10;

    /** Creates what is missing. */
    static Families open(Options options, Path directory, FamilyNames names) throws RocksDBException {
        Set<String> all = new LinkedHashSet<>(List.of(FamilyNames.DEFAULT, names.rows(), names.notes()));
        if (names.areApart() && Files.exists(directory.resolve("CURRENT"))) {
            all.addAll(namesIn(options, directory));
        }
        try (DBOptions whole = new DBOptions(options);
                ColumnFamilyOptions ofRows = new ColumnFamilyOptions(options);
                ColumnFamilyOptions ofOthers = new ColumnFamilyOptions(options)) {
            // Each flush adds a table of notes, which would hold a file open until it is merged.
            ofOthers.setArenaBlockSize(SMALL_ARENA_BYTES).setLevel0FileNumCompactionTrigger(2);
            // Without a write-ahead log, only this keeps the notes level with the rows.
            whole.setAtomicFlush(names.areApart()).setCreateMissingColumnFamilies(true);
            List<ColumnFamilyHandle> handles = new ArrayList<>();
            var described = described(all, name -> name.equals(names.rows()) ? ofRows : ofOthers);
            return of(RocksDB.open(whole, directory.toString(), described, handles), all, handles, names);
        }
    }

    /** Changes no file. Rows and notes are both in the default family. */
    static Families openToRead(Options options, Path directory) throws RocksDBException {
        Set<String> all = new LinkedHashSet<>(List.of(FamilyNames.DEFAULT));
        all.addAll(namesIn(options, directory));
        try (DBOptions whole = new DBOptions(options);
                ColumnFamilyOptions each = new ColumnFamilyOptions(options)) {
            List<ColumnFamilyHandle> handles = new ArrayList<>();
            RocksDB rocks = RocksDB.openReadOnly(whole, directory.toString(), described(all, name -> each), handles);
            return of(rocks, all, handles, FamilyNames.SINGLE);
        }
    }

    private static List<String> namesIn(Options options, Path directory) throws RocksDBException {
        return RocksDB.listColumnFamilies(options, directory.toString()).stream()
                .map(name -> new String(name, UTF_8))
                .toList();
    }

    private static List<ColumnFamilyDescriptor> described(
            Set<String> names, Function<String, ColumnFamilyOptions> options) {
        return names.stream()
                .map(name -> new ColumnFamilyDescriptor(name.getBytes(UTF_8), options.apply(name)))
                .toList();
    }

    private static Families of(RocksDB rocks, Set<String> all, List<ColumnFamilyHandle> handles, FamilyNames names) {
        Map<String, ColumnFamilyHandle> byName = new LinkedHashMap<>();
        all.forEach(name -> byName.put(name, handles.get(byName.size())));
        return new Families(
                rocks,
                Objects.requireNonNull(byName.get(names.rows())),
                Objects.requireNonNull(byName.get(names.notes())),
                byName);
    }

    /** The rows first. */
    @SuppressWarnings("ReferenceEquality")
    List<ColumnFamilyHandle> inUse() {
        return rows == notes ? List.of(rows) : List.of(rows, notes);
    }

    boolean hasUnflushedWrites() throws RocksDBException {
        for (ColumnFamilyHandle family : byName.values()) {
            if (rocks.getLongProperty(family, "rocksdb.num-immutable-mem-table") > 0) {
                return true;
            }
        }
        return false;
    }

    ColumnFamilyHandle named(String name) {
        return Objects.requireNonNull(byName.get(name));
    }

    /** Empties another family into that of the rows, 1 MiB at a time, and drops it unless it is the default one. */
    void moveRowsFrom(String name, WriteOptions writing, UnaryOperator<byte[]> converted) throws RocksDBException {
        ColumnFamilyHandle former = named(name);
        boolean moved = false;
        try (ReadOptions reading = new ReadOptions();
                RocksIterator cursor = rocks.newIterator(former, reading.setTotalOrderSeek(true));
                WriteBatch batch = new WriteBatch()) {
            for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
                byte[] key = cursor.key();
                if (rocks.get(rows, key) == null) {
                    batch.put(rows, key, converted.apply(cursor.value()));
                }
                batch.delete(former, key);
                moved = true;
                if (batch.getDataSize() >= Loader.BATCH_BYTES) {
                    rocks.write(writing, batch);
                    batch.clear();
                }
            }
            cursor.status();
            if (batch.count() > 0) {
                rocks.write(writing, batch);
            }
        }
        if (moved) {
            try (FlushOptions flushing = new FlushOptions()) {
                rocks.flush(flushing.setWaitForFlush(true), List.copyOf(byName.values()));
            }
        }
        if (!name.equals(FamilyNames.DEFAULT)) {
            rocks.dropColumnFamily(former);
            byName.remove(name);
        }
    }

    void close() {
        rocks.close();
    }
}
