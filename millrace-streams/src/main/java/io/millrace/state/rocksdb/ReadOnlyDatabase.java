package io.millrace.state.rocksdb;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Reads a database from end to end, whoever has written it, and changes none of its files. */
public final class ReadOnlyDatabase implements AutoCloseable {
    /** Each open table file keeps its index in memory. */
    private static final int MAX_OPEN_FILES = 64;

    private final Path directory;
    private final Options options;
    private final Families families;

    /** Damaged files cause an {@link UnreadableStoreException}, here or when they are read. */
    public ReadOnlyDatabase(Path directory) {
        RocksDB.loadLibrary();
        this.directory = directory;
        this.options = new Options()
                .setMaxOpenFiles(MAX_OPEN_FILES)
                .setNumLevels(Levels.of(directory).count());
        try {
            Manifests.check(directory);
            this.families = Families.openToRead(options, directory);
        } catch (RocksDBException e) {
            options.close();
            throw failure(directory, e);
        }
    }

    /** False for a directory in which RocksDB has not got as far as a first file of rows or a manifest in use. */
    public static boolean existsIn(Path directory) {
        return Stream.of(Objects.requireNonNullElse(directory.toFile().list(), new String[0]))
                .anyMatch(file -> file.equals("CURRENT") || file.endsWith(".sst"));
    }

    public Set<String> families() {
        return families.byName().keySet();
    }

    public byte @Nullable [] get(String family, byte[] key) {
        ColumnFamilyHandle handle = families.byName().get(family);
        try {
            return handle == null ? null : families.rocks().get(handle, key);
        } catch (RocksDBException e) {
            throw failure(directory, e);
        }
    }

    /** Visits keys and values until the visitor returns false, and returns whether it never did. A missing family is empty. */
    public boolean scan(String family, BiPredicate<byte[], byte[]> visitor) {
        ColumnFamilyHandle handle = families.byName().get(family);
        if (handle == null) {
            return true;
        }
        try (ReadOptions reading = new ReadOptions();
                RocksIterator cursor = families.rocks().newIterator(handle, reading.setFillCache(false))) {
            for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
                if (!visitor.test(cursor.key(), cursor.value())) {
                    return false;
                }
            }
            cursor.status();
            return true;
        } catch (RocksDBException e) {
            throw failure(directory, e);
        }
    }

    private static ProcessorStateException failure(Path directory, RocksDBException cause) {
        if (DatabaseFiles.hasOtherOrder(cause)) {
            return DatabaseFiles.otherOrder(cause);
        }
        return DatabaseFiles.isDamage(cause)
                ? new UnreadableStoreException("the files in %s are damaged".formatted(directory), cause)
                : new ProcessorStateException("Cannot read %s. Check its permissions.".formatted(directory), cause);
    }

    @Override
    public void close() {
        families.close();
        options.close();
    }
}
