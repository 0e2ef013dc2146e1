package io.millrace.state.rocksdb;

import io.millrace.state.LocalFiles;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

/** All rows of a database in one table file. The file is held open, since the deletion that called for it may go on. */
final class DatabaseCopy implements AutoCloseable {
    /** A deletion that is still under way can spoil an attempt to outlive it. */
    static final int ATTEMPTS = 5;

    private interface Step<T> {
        T run() throws RocksDBException, IOException;
    }

    private final Path directory;
    private final Path file;
    private final Options options;

    /** Null if there are no rows, which a table file cannot express. */
    private final @Nullable FileChannel held;

    /**
     * @param at null for the rows as they are now
     * @param directory where the copy is to be opened
     */
    static DatabaseCopy of(RocksDB source, @Nullable Snapshot at, Options options, Path directory)
            throws RocksDBException, IOException {
        return persist(directory, () -> new DatabaseCopy(source, at, options, directory));
    }

    private DatabaseCopy(RocksDB source, @Nullable Snapshot at, Options options, Path directory)
            throws RocksDBException, IOException {
        this.directory = directory;
        this.file = directory.resolveSibling(directory.getFileName() + ".copy");
        this.options = options;
        try (ReadOptions reading = new ReadOptions();
                RocksIterator rows = source.newIterator(
                        reading.setSnapshot(at).setTotalOrderSeek(true).setFillCache(false));
                EnvOptions environment = new EnvOptions();
                SstFileWriter writer = new SstFileWriter(environment, options)) {
            rows.seekToFirst();
            rows.status();
            if (!rows.isValid()) {
                this.held = null;
                return;
            }
            writer.open(file.toString());
            for (; rows.isValid(); rows.next()) {
                writer.put(rows.key(), rows.value());
            }
            rows.status();
            writer.finish();
            this.held = FileChannel.open(file);
        } catch (RocksDBException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }

    /** Opens a new database in place of whatever is in the directory. After a crash it has all the rows, or none. */
    RocksDB open() throws RocksDBException, IOException {
        return persist(directory, this::openOnce);
    }

    private RocksDB openOnce() throws RocksDBException, IOException {
        RocksDB.destroyDB(directory.toString(), options);
        RocksDB target = RocksDB.open(options, directory.toString());
        try (IngestExternalFileOptions ingestion = new IngestExternalFileOptions()) {
            if (held != null) {
                if (Files.notExists(file)) {
                    Files.copy(Channels.newInputStream(held.position(0)), file);
                }
                target.ingestExternalFile(List.of(file.toString()), ingestion.setMoveFiles(true));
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
        if (held != null) {
            held.close();
            Files.deleteIfExists(file);
        }
    }
}
