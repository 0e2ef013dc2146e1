package io.millrace.state.memory;

import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Snapshot;

/** A store's disk as it was at one moment of an {@link Overflow}, when it had every row. Used under the task's lock. */
final class FrozenRows implements AutoCloseable {
    private final DiskRows disk;
    private final Snapshot snapshot;

    /** The segments whose index by time lists all these rows. During an overflow, nothing leaves an index. */
    private final Set<Long> indexed;

    FrozenRows(DiskRows disk, Set<Long> indexed) {
        this.disk = disk;
        this.snapshot = disk.database.snapshot();
        this.indexed = indexed;
    }

    /** Null if there is no row at this address. */
    @Nullable
    Entry read(Segment segment, Entry address) {
        return disk.read(snapshot, segment.id, address).image(false);
    }

    /** As {@link Residency#scanMissing}, for all rows. */
    void scan(
            Segment segment,
            boolean byTime,
            Entry from,
            @Nullable Entry to,
            boolean forward,
            Predicate<Entry> visitor) {
        if (!byTime) {
            disk.scan(snapshot, segment.id, from, to, forward, address -> true, visitor);
            return;
        }
        if (!indexed.contains(segment.id)) {
            disk.indexByTime(snapshot, segment.id);
            indexed.add(segment.id);
        }
        disk.scanByTime(snapshot, segment.id, from, to, address -> true, visitor);
    }

    @Override
    public void close() {
        disk.database.release(snapshot);
    }
}
