package io.millrace.state.rocksdb;

import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Snapshot;

/** The open snapshots of a database. One that must outlive the database gets a copy of its rows to stand in for it. */
final class Snapshots {
    private record StandIn(Families families, Options options, Path directory) {
        void close() {
            families.close();
            options.close();
            FileTrees.delete(directory);
        }
    }

    private final Set<Snapshot> held = ConcurrentHashMap.newKeySet();
    private final Map<Snapshot, StandIn> standIns = new ConcurrentHashMap<>();
    private int copies;

    Snapshot take(RocksDB rocks) {
        Snapshot snapshot = rocks.getSnapshot();
        held.add(snapshot);
        return snapshot;
    }

    void release(RocksDB rocks, Snapshot snapshot) {
        StandIn standIn = standIns.remove(snapshot);
        if (standIn != null) {
            standIn.close();
        } else if (held.remove(snapshot)) {
            rocks.releaseSnapshot(snapshot);
        }
    }

    /** The database to read with these options, which it sets to the snapshot if need be. */
    Families source(Families families, @Nullable Snapshot at, ReadOptions options) {
        StandIn standIn = at == null ? null : standIns.get(at);
        if (standIn != null) {
            return standIn.families;
        }
        options.setSnapshot(at);
        return families;
    }

    /** Nobody may use the database meanwhile. */
    void detachFrom(Families families, FamilyNames names, Path directory) throws RocksDBException, IOException {
        for (Snapshot snapshot : List.copyOf(held)) {
            Path place = directory.resolveSibling(directory.getFileName() + ".snapshot" + copies++);
            Options options = new Options().setCreateIfMissing(true);
            try (DatabaseCopy rows = DatabaseCopy.of(families, names, snapshot, options, place)) {
                standIns.put(snapshot, new StandIn(rows.open(), options, place));
            } finally {
                if (!standIns.containsKey(snapshot)) {
                    options.close();
                }
            }
            held.remove(snapshot);
            families.rocks().releaseSnapshot(snapshot);
        }
    }

    /** For a database that is being closed. */
    void clear() {
        List<StandIn> open = List.copyOf(standIns.values());
        standIns.clear();
        held.clear();
        Closing.each(open, StandIn::close);
    }
}
