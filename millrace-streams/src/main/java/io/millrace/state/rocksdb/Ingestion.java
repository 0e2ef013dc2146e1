package io.millrace.state.rocksdb;

import io.millrace.support.FileTrees;
import java.nio.file.Path;
import java.util.List;
import org.rocksdb.CompactionStyle;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** Adds rows to a database as a finished table, which spares them the memtable. */
final class Ingestion {
    /** RocksDB ignores a file of this name. */
    private static final String FILE = "ingesting";

    /** How many the databases of a process may leave unmerged between them. */
    private static final int MAX_TABLES = 640;

    private Ingestion() {}

    static void add(Families families, Options options, Path directory, SortedRows rows) throws RocksDBException {
        clear(directory);
        String file = directory.resolve(FILE).toString();
        try (EnvOptions environment = new EnvOptions();
                SstFileWriter table = new SstFileWriter(environment, options);
                IngestExternalFileOptions how = new IngestExternalFileOptions()) {
            table.open(file);
            rows.writeTo((key, value) -> {
                if (value == null) {
                    table.delete(key);
                } else {
                    table.put(key, value);
                }
            });
            table.finish();
            how.setWriteGlobalSeqno(false);
            try {
                families.rocks().ingestExternalFile(families.rows(), List.of(file), how.setMoveFiles(true));
            } catch (RocksDBException e) {
                // Some file systems have no hard links. Any other failure recurs.
                families.rocks().ingestExternalFile(families.rows(), List.of(file), how.setMoveFiles(false));
            }
        } finally {
            clear(directory);
        }
    }

    /** What a kill has left may be a second link to a table that is in use, so it must never be written over. */
    static void clear(Path directory) {
        FileTrees.delete(directory.resolve(FILE));
    }

    /** Merging many tables once costs much less than merging a few again and again. But each holds a file open. */
    static int mergedRunsAmong(int databases) {
        return Math.max(
                DatabaseOptions.MERGED_RUNS, Math.min(DatabaseOptions.MERGED_RUNS_IN_BULK, MAX_TABLES / databases));
    }

    /** A setter's own choice stands. */
    static void mergeFrom(int runs, Families families, Options options) throws RocksDBException {
        if (options.compactionStyle() == CompactionStyle.UNIVERSAL
                && options.level0FileNumCompactionTrigger() == DatabaseOptions.MERGED_RUNS
                && options.level0SlowdownWritesTrigger() > DatabaseOptions.MERGED_RUNS_IN_BULK) {
            families.rocks()
                    .setOptions(
                            families.rows(),
                            MutableColumnFamilyOptions.builder()
                                    .setLevel0FileNumCompactionTrigger(runs)
                                    .build());
        }
    }
}
