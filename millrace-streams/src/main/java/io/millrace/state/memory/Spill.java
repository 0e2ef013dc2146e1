package io.millrace.state.memory;

import io.millrace.state.NextKeys;
import io.millrace.state.StoreKind;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.memory.DiskRows.Unwritten;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Moves one persistent store's entries between the heap and the disk. Used under the task's lock. */
final class Spill {
    /** How much changelog a store replays after a crash, give or take a commit. */
    static final long MAX_TAIL_BYTES = 8L << 20;
    /** The same for windows and sessions, many of which expire while they wait and are never written. */
    private static final long MAX_EXPIRING_TAIL_BYTES = 64L << 20;

    /** The same in the middle of a restore, where most rows that were written now would soon be written again. */
    static final long MAX_RESTORING_TAIL_BYTES = 256L << 20;
    /** A shorter tail is replayed in about the time that a flush takes. */
    static final long MIN_TAIL_BYTES = 1L << 20;

    /** A store is calm, and can spare the time to shorten its tail, if that would take this many commits like the last. */
    private static final int CALM_COMMITS = 64;

    /** Counted for each changelog record beside its key and value, as replaying a record has a cost of its own. */
    private static final int RECORD_OVERHEAD_BYTES = 64;

    /** Loading more would hold up a restart. Rows are then read as they are needed, until a long tail is next flushed. */
    private static final long MAX_LOADED_AT_OPEN_BYTES = 16L << 20;

    /** A longer run is read from the disk page by page instead of being kept. */
    private static final int MAX_LOADED_RUN_ROWS = 4096;

    /** How many rows beyond the wanted time are worth reading to have all the rest of a run. */
    private static final int MAX_READ_AHEAD_ROWS = 64;

    private final Segments segments;
    private final RowLayout layout;
    /** Their rows are reached only through {@link #disk}. */
    private final DiskRows files;

    final UndecidedBatches undecided;

    private final TaskMemory memory;
    private final WriteBehind behind;
    private final ReadAhead readAhead;

    /** The changelog that the files do not reflect. Memtables do not count as files. */
    private long tailBytes;

    private boolean calm;

    Spill(Segments segments, DiskRows files, TaskMemory memory, Executor writers) {
        this.behind = new WriteBehind(writers);
        this.readAhead = new ReadAhead(segments);
        this.segments = segments;
        this.layout = segments.layout;
        this.files = files;
        this.undecided = new UndecidedBatches(files.database, layout);
        this.memory = memory;
    }

    /** Finds what an earlier run has left. */
    StoreProgress open() {
        try {
            StoreProgress progress = disk().open();
            if (undecided.open() && files.isRestorable()) {
                throw new UnreadableStoreException("it was last written without a changelog", null);
            }
            for (long id : disk().segments()) {
                segments.getOrCreate(layout.firstTimeOf(id)).complete = false;
            }
            segments.dropBefore(layout.oldestTime(progress.clock));
            if (disk().isOpen() && disk().approximateHeapBytes() <= MAX_LOADED_AT_OPEN_BYTES) {
                reload();
            }
            return progress;
        } catch (UnreadableStoreException e) {
            segments.clear();
            disk().startOver(e);
            return new StoreProgress();
        }
    }

    /** The row as the disk has it, in an entry that has no value if there is none. */
    Entry read(Segment segment, byte[] key, long time, long minor) {
        return disk().read(segment.id, new Entry(layout, key, time, minor));
    }

    void readAhead(Segment segment, NextKeys keys) {
        readAhead.load(disk(), segment, keys);
    }

    /** Visits the rows on disk that have no entry in memory, until the visitor returns false. Bounds are inclusive. */
    void scanMissing(
            Segment segment,
            boolean byTime,
            Entry from,
            @Nullable Entry to,
            boolean forward,
            Predicate<Entry> visitor) {
        Predicate<Entry> missing = address -> segment.at(address) == null;
        if (byTime) {
            if (!segment.timeIndexOnDisk) {
                disk().indexByTime(segment.id);
                segment.timeIndexOnDisk = true;
            }
            disk().scanByTime(segment.id, from, to, missing, visitor);
        } else if (forward && layout.kind == StoreKind.KEY_VALUE) {
            scanFromFloor(segment, from, to, missing, visitor);
        } else {
            disk().scan(segment.id, from, to, forward, missing, visitor);
        }
    }

    /** Keeps a queue, which is read and deleted at its head, from stepping over the same deleted rows again. */
    private void scanFromFloor(
            Segment segment, Entry from, @Nullable Entry to, Predicate<Entry> missing, Predicate<Entry> visitor) {
        Entry floor = segment.diskFloor != null ? segment.diskFloor : new Entry(layout, RowLayout.NO_BYTES, 0, 0);
        if (layout.keyOrder.compare(from, floor) > 0) {
            disk().scan(segment.id, from, to, true, missing, visitor);
        } else if (to == null || layout.keyOrder.compare(floor, to) <= 0) {
            List<Entry> first = new ArrayList<>(1);
            disk().scan(segment.id, floor, to, true, missing, row -> {
                if (first.isEmpty()) {
                    first.add(row);
                }
                return visitor.test(row);
            });
            Entry reached = !first.isEmpty() ? first.get(0) : to != null ? to : floor;
            segment.diskFloor = new Entry(layout, reached.key, 0, 0);
        }
    }

    /** Brings the key's rows from this time on into memory, and returns false if they are too many. */
    boolean loadRun(Segment segment, byte[] key, int hash, long fromTime, long toTime) {
        Entry coverage = segment.coverage(key, hash);
        Entry from = new Entry(layout, key, Math.max(fromTime, segment.firstTime), 0);
        Entry to = new Entry(layout, key, coverage == null ? segment.lastTime : coverage.timestampMs, -1);
        Query.Keys only = Query.Keys.between(key, key);
        List<Entry> rows = new ArrayList<>();
        boolean readAll = disk().scan(
                        segment.id,
                        from,
                        to,
                        true,
                        address -> only.contain(address.key) && segment.at(address) == null,
                        row -> {
                            rows.add(row);
                            int ahead = rows.size() - MAX_READ_AHEAD_ROWS;
                            return rows.size() < MAX_LOADED_RUN_ROWS && (ahead < 0 || rows.get(ahead).time <= toTime);
                        });
        if (!readAll) {
            return false;
        }
        rows.forEach(row -> segments.add(segment, row, hash));
        if (coverage == null) {
            coverage = new Entry(layout, key, Segment.COVERAGE, Segment.COVERAGE);
            segments.add(segment, coverage, hash);
        }
        coverage.timestampMs = from.time;
        return true;
    }

    long approximateSize(Segment segment) {
        long onlyInMemory = segment.unwritten.stream()
                .filter(entry -> entry.unwritten && !entry.onDisk)
                .count();
        return Math.max(segment.rows, disk().approximateRows() + onlyInMemory);
    }

    long property(String name) {
        return files.property(name);
    }

    static int replayBytes(int payloadBytes) {
        return RECORD_OVERHEAD_BYTES + payloadBytes;
    }

    void countTail(long bytes) {
        tailBytes += bytes;
    }

    /** Counts what one commit of the task's own writes has logged. */
    void countCommit(long bytes) {
        countTail(bytes);
        if (!files.isRestorable()) {
            undecided.confirm();
        }
        calm = tailBytes >= Math.max(MIN_TAIL_BYTES, CALM_COMMITS * bytes);
    }

    /** Writes after a commit if nothing else could bring the rows back, or if replaying them would take too long. */
    void writeIfDue(StoreProgress confirmed, boolean midRestore) {
        behind.check();
        boolean overdue = tailBytes >= (midRestore ? MAX_RESTORING_TAIL_BYTES : maxTailBytes());
        if (overdue || calm) {
            if (!writeBehind(confirmed)) {
                write(confirmed);
                disk().flush();
                if (overdue) {
                    reload();
                }
            }
            tailBytes = 0;
            calm = false;
        } else if (!files.isRestorable() && tailBytes > 0) {
            write(confirmed);
            tailBytes = 0;
        }
    }

    private long maxTailBytes() {
        return layout.kind == StoreKind.WINDOW || layout.kind == StoreKind.SESSION
                ? MAX_EXPIRING_TAIL_BYTES
                : MAX_TAIL_BYTES;
    }

    /** Returns false unless the task can go on without the disk, and the budget has room for copies of the rows. */
    private boolean writeBehind(StoreProgress confirmed) {
        DiskRows disk = disk();
        if (!disk.isRestorable() || !segments.oldestFirst().stream().allMatch(segment -> segment.complete)) {
            return false;
        }
        List<Unwritten> live = unwritten();
        long bytes = live.stream()
                .mapToLong(part -> part.approximateBytes()
                        + (long) Entry.OVERHEAD_BYTES * part.rows().size())
                .sum();
        if (bytes > memory.roomBytes()) {
            return false;
        }
        List<Unwritten> rows = live.stream().map(Unwritten::detached).toList();
        StoreProgress progress = confirmed.copy();
        TaskMemory.countCopies(bytes);
        behind.start(() -> {
            try {
                disk.write(rows, progress, List.of());
                disk.flush();
            } finally {
                TaskMemory.countCopies(-bytes);
            }
        });
        markWritten();
        return true;
    }

    /** Brings the disk up to the last commit. */
    void write(StoreProgress confirmed) {
        if (disk().isOpen() || tailBytes > 0) {
            disk().write(unwritten(), confirmed, undecided.takeObsoleteKeys());
            markWritten();
        }
    }

    private List<Unwritten> unwritten() {
        List<Unwritten> parts = new ArrayList<>();
        for (Segment segment : segments.oldestFirst()) {
            segment.pruneUnwritten();
            parts.add(new Unwritten(segment.id, segment.timeIndexOnDisk, segment.unwritten));
        }
        return parts;
    }

    private void markWritten() {
        for (Segment segment : segments.oldestFirst()) {
            for (Entry entry : segment.unwritten) {
                entry.unwritten = false;
                entry.onDisk = entry.image(true) != null;
                if (!entry.onDisk && entry.pending == null) {
                    segments.remove(segment, entry);
                }
            }
            segment.unwritten.clear();
        }
    }

    /** The disk, once no other thread is writing to it. */
    private DiskRows disk() {
        behind.await();
        return files;
    }

    /** Drops entries that have no pending write, from the oldest segment on and the recently used last. */
    void free(long wantedBytes, StoreProgress confirmed) {
        if (segments.oldestFirst().stream().anyMatch(segment -> !segment.unwritten.isEmpty())) {
            write(confirmed);
        }
        long left = wantedBytes;
        for (Segment segment : segments.oldestFirst()) {
            for (int pass = 0; pass < 2 && left > 0 && segment.cleanBytes > 0; pass++) {
                long before = segment.cleanBytes;
                victims(segment, left).forEach(entry -> evict(segment, entry));
                left -= before - segment.cleanBytes;
            }
        }
    }

    private static List<Entry> victims(Segment segment, long wantedBytes) {
        List<Entry> victims = new ArrayList<>();
        long[] found = {0};
        segment.keys.sweep(entry -> {
            if (entry.pending == null && !entry.referenced) {
                victims.add(entry);
                found[0] += entry.heapBytes();
            }
            entry.referenced = false;
            return found[0] < wantedBytes;
        });
        return victims;
    }

    private void evict(Segment segment, Entry entry) {
        if (!entry.indexed) {
            return;
        }
        segments.remove(segment, entry);
        if (entry.value != null) {
            segment.complete = false;
            Entry coverage = segment.coverage(entry.key, entry.hash);
            if (coverage != null) {
                coverage.timestampMs = Math.max(coverage.timestampMs, entry.time + 1);
                if (entry.time >= segment.lastTime) {
                    segments.remove(segment, coverage);
                }
            }
            if (segment.diskFloor != null && layout.keyOrder.compare(entry, segment.diskFloor) < 0) {
                segment.diskFloor = new Entry(layout, entry.key, 0, 0);
            }
        }
    }

    /** Makes segments complete again, newest first, for as long as they seem to fit. */
    private void reload() {
        List<Segment> all = segments.oldestFirst();
        for (int i = all.size() - 1; i >= 0; i--) {
            Segment segment = all.get(i);
            if (!segment.complete) {
                if (disk().approximateHeapBytes() / all.size() > memory.roomBytes()) {
                    return;
                }
                segment.complete = disk().scan(
                                segment.id,
                                new Entry(layout, RowLayout.NO_BYTES, 0, 0),
                                null,
                                true,
                                address -> segment.at(address) == null,
                                row -> {
                                    segments.add(segment, row, KeyIndex.hash(row.key));
                                    return memory.roomBytes() > 0;
                                });
            }
        }
    }

    void close(boolean delete) {
        behind.awaitAnyOutcome();
        undecided.close();
        files.close(delete);
    }
}
