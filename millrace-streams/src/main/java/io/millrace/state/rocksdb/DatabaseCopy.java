package io.millrace.state.rocksdb;

import io.millrace.state.LocalFiles;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Snapshot;
import org.rocksdb.SstFileWriter;

/** All rows of a database in a table file for each family. The files are held open, since the deletion that called for it may go on. */
final class DatabaseCopy implements AutoCloseable {
    /** A deletion that is still under way can spoil an attempt to outlive it. */
    static final int ATTEMPTS = 5;

    private interface Step<T> {
        T run() throws RocksDBException, IOException;
    }

    private record Table(Path file, FileChannel held) {}

    private final Path directory;
    private final FamilyNames names;
    private final Options options;

    /** By position in {@link Families#inUse}. A family without keys has none, as a table file cannot express that. */
    private final Map<Integer, Table> tables = new TreeMap<>();

    /**
     * @param at null for the rows as they are now
     * @param directory where the copy is to be opened
     */
    static DatabaseCopy of(Families source, FamilyNames names, @Nullable Snapshot at, Options options, Path directory)
            throws RocksDBException, IOException {
        return persist(directory, () -> {
            DatabaseCopy copy = new DatabaseCopy(names, options, directory);
            try {
                for (int family = 0; family < source.inUse().size(); family++) {
                    copy.add(source, family, at);
                }
                return copy;
            } catch (RocksDBException | IOException e) {
                copy.close();
                throw e;
            }
        });
    }

    private DatabaseCopy(FamilyNames names, Options options, Path directory) {
        this.names = names;
        this.options = options;
        this.directory = directory;
    }

    private void add(Families source, int family, @Nullable Snapshot at) throws RocksDBException, IOException {
        Path file = directory.resolveSibling(directory.getFileName() + ".copy" + family);
        try (ReadOptions reading = new ReadOptions();
                RocksIterator rows = source.rocks()
                        .newIterator(
                                source.inUse().get(family),
                                reading.setSnapshot(at).setTotalOrderSeek(true).setFillCache(false));
                EnvOptions environment = new EnvOptions();
                SstFileWriter writer = new SstFileWriter(environment, options)) {
            rows.seekToFirst();
            rows.status();
            if (!rows.isValid()) {
                return;
            }
            writer.open(file.toString());
            for (; rows.isValid(); rows.next()) {
                writer.put(rows.key(), rows.value());
            }
            rows.status();
            writer.finish();
            tables.put(family, new Table(file, FileChannel.open(file)));
        } catch (RocksDBException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }

    /** Opens a new database in place of whatever is in the directory. After a crash it has all the rows or none, and no notes without them. */
    Families open() throws RocksDBException, IOException {
        return persist(directory, this::openOnce);
    }

    private Families openOnce() throws RocksDBException, IOException {
        RocksDB.destroyDB(directory.toString(), options);
        Families target = Families.open(options, directory, names);
        try (IngestExternalFileOptions ingestion = new IngestExternalFileOptions()) {
            for (Map.Entry<Integer, Table> family : tables.entrySet()) {
                Table table = family.getValue();
                if (Files.notExists(table.file)) {
                    Files.copy(Channels.newInputStream(table.held.position(0)), table.file);
                }
                target.rocks()
                        .ingestExternalFile(
                                target.inUse().get(family.getKey()),
                                List.of(table.file.toString()),
                                ingestion.setMoveFiles(true));
            }
            return target;
        } catch (RocksDBException | IOException e) {
            target.close();
            throw e;
        }
    }

    private static <T> T persist(Path directory, Step<T> step) throws RocksDBException, IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                LocalFiles.createPrivate(directory);
                return step.run();
            } catch (RocksDBException | IOException | ProcessorStateException e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (Table table : tables.values()) {
            table.held.close();
            Files.deleteIfExists(table.file);
        }
    }
}
