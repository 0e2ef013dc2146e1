package io.millrace.state.memory;

import io.millrace.state.LogPosition;
import io.millrace.state.NextKeys;
import io.millrace.state.StoreKind;
import io.millrace.state.apache.RequiredOffsets;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.memory.DiskRows.Unwritten;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Moves one persistent store's entries between the heap and the disk. Used under the task's lock.
 *
 * <p>Most writes go to another thread as copies of the rows. Reads do not wait for such a write: nothing is evicted
 * until it has ended, so each of its rows still has an entry, and the disk is asked only for other rows.
 */
final class Spill {
    /** How much changelog a store replays after a crash, give or take a commit. */
    static final long MAX_TAIL_BYTES = 8L << 20;
    /** The same for windows and sessions, many of which expire while they wait and are never written. */
    private static final long MAX_EXPIRING_TAIL_BYTES = 64L << 20;

    /** The same in the middle of a restore, where most rows that were written now would soon be written again. */
    static final long MAX_RESTORING_TAIL_BYTES = 256L << 20;
    /** A shorter tail is replayed in about the time that a flush takes. */
    static final long MIN_TAIL_BYTES = 1L << 20;

    /** A store is calm, and can spare the time for an early write, if its tail is this many times its last commit. */
    private static final int CALM_COMMITS = 64;

    /** Counted for each changelog record beside its key and value, as replaying a record has a cost of its own. */
    private static final int RECORD_OVERHEAD_BYTES = 64;

    /** Loading more would hold up a restart. A larger store is read as needed, and loaded when it next writes a long tail. */
    private static final long MAX_LOADED_AT_OPEN_BYTES = 16L << 20;

    /** A key with more rows in one segment is read from the disk page by page instead of being kept. */
    private static final int MAX_LOADED_RUN_ROWS = 4096;
    /** The same for their size. */
    private static final int MAX_LOADED_RUN_BYTES = 4 << 20;

    /** A copy of an entry and its slot in a list. The key and value are shared with the entry. */
    static final int COPY_BYTES = 88;

    /** How many of a key's rows beyond the wanted time are worth reading, to have all its later ones in memory. */
    private static final int MAX_READ_AHEAD_ROWS = 64;

    private final Segments segments;
    private final RowLayout layout;
    private final DiskRows disk;
    final UndecidedBatches undecided;

    private final TaskMemory memory;
    private final WriteBehind behind;
    private final KeyFilter filter;
    private final ReadAhead readAhead;
    private final RestoreForecast forecast;

    /** Null unless the store is being restored in bulk. */
    private @Nullable BulkRestore bulk;

    /** Whether this restore has been in bulk. Once a query has ended that, more are likely to come. */
    private boolean wasInBulk;

    /** How much changelog a restart would replay. What is only in a memtable counts, as a crash loses it. */
    private long tailBytes;

    private boolean calm;

    /** The positions that the files will have after a crash, or earlier ones. */
    private Map<Integer, LogPosition> flushed = Map.of();

    /** The entries whose rows the last write deletes. They hide those rows until it has ended. */
    private List<Entry> deleting = new ArrayList<>();

    Spill(Segments segments, DiskRows disk, TaskMemory memory, Executor writers) {
        this.behind = new WriteBehind(writers);
        this.filter = new KeyFilter(disk, memory.budgetBytes);
        this.readAhead = new ReadAhead(segments, filter);
        this.segments = segments;
        this.layout = segments.layout;
        this.disk = disk;
        this.undecided = new UndecidedBatches(disk.database, layout);
        this.memory = memory;
        this.forecast = new RestoreForecast(memory.budgetBytes);
    }

    /** Finds what an earlier run has left. */
    StoreProgress open() {
        try {
            StoreProgress progress = disk.open();
            if (undecided.open() && disk.isRestorable()) {
                throw new UnreadableStoreException("it was last written without a changelog", null);
            }
            for (long id : disk.segments()) {
                segments.getOrCreate(layout.firstTimeOf(id)).complete = false;
            }
            segments.dropBefore(layout.oldestTime(progress.clock));
            if (disk.isOpen() && disk.approximateHeapBytes() <= MAX_LOADED_AT_OPEN_BYTES) {
                reload();
            }
            flushed = Map.copyOf(progress.positions);
            return progress;
        } catch (UnreadableStoreException e) {
            segments.clear();
            disk.startOver(e);
            return new StoreProgress();
        }
    }

    /** See {@link io.millrace.state.TaskState#expectToRestore}. All that the store holds must be confirmed. */
    void expectToRestore(long offsets, StoreProgress confirmed) {
        Segment segment = layout.kind == StoreKind.KEY_VALUE ? segments.at(0) : null;
        if (offsets == 0) {
            endRestore();
        } else if (segment != null && !wasInBulk && forecast.outgrows(segment, offsets, memory.roomBytes())) {
            write(confirmed);
            readAhead.forget();
            filter.clear();
            segments.clear();
            segments.getOrCreate(0).complete = false;
            bulk = new BulkRestore(disk, behind, confirmed, memory.budgetBytes);
            wasInBulk = true;
        }
    }

    /** Returns false if the row needs an entry instead. */
    boolean restoreInBulk(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        if (bulk == null) {
            forecast.count(replayBytes(key.length + Entry.length(value)));
            return false;
        }
        bulk.add(new Entry(layout, key, 0, 0).holding(value, timestampMs, headers));
        return true;
    }

    private void endRestore() {
        forecast.reset();
        wasInBulk = false;
        if (bulk != null) {
            finishBulk();
            reload();
        }
    }

    /** Precedes every other use of the disk. After a failure, it fails again. */
    private void finishBulk() {
        if (bulk != null) {
            bulk.finish();
            closeBulk();
            tailBytes = 0;
        }
    }

    private void closeBulk() {
        if (bulk != null) {
            bulk.close();
            bulk = null;
        }
    }

    /** The row as the disk has it, in an entry that has no value if there is none. */
    Entry read(Segment segment, byte[] key, long time, long minor) {
        finishBulk();
        Entry row = new Entry(layout, key, time, minor);
        if (filter.mayContain(key, time)) {
            filter.learn(disk.read(null, segment.id, row));
        }
        return row;
    }

    /** The disk, unless it is known to have no such row. */
    @Nullable
    DiskRows thatMayHave(byte[] key, long time) {
        finishBulk();
        return filter.mayContain(key, time) ? disk : null;
    }

    void readAhead(Segment segment, NextKeys keys) {
        finishBulk();
        readAhead.load(disk, segment, keys);
    }

    /**
     * Visits the rows on disk that have no entry in memory, until the visitor returns false. Bounds are inclusive.
     *
     * @param missing is asked about each address in turn, and false only for one that has an entry
     */
    void scanMissing(
            Segment segment,
            boolean byTime,
            Entry from,
            @Nullable Entry to,
            boolean forward,
            Predicate<Entry> missing,
            Predicate<Entry> visitor) {
        finishBulk();
        if (byTime) {
            if (!segment.timeIndexOnDisk) {
                // The index would miss the rows of a write that began without it.
                endWrite();
                disk.indexByTime(null, segment.id);
                segment.timeIndexOnDisk = true;
            }
            disk.scanByTime(null, segment.id, from, to, missing, visitor);
        } else if (forward && layout.kind == StoreKind.KEY_VALUE) {
            scanFromFloor(segment, from, to, missing, visitor);
        } else {
            disk.scan(null, segment.id, from, to, forward, missing, visitor);
        }
    }

    /** Keeps a queue, which is read and deleted at its head, from stepping over the same deleted rows again. */
    private void scanFromFloor(
            Segment segment, Entry from, @Nullable Entry to, Predicate<Entry> missing, Predicate<Entry> visitor) {
        Entry floor = segment.diskFloor != null ? segment.diskFloor : new Entry(layout, RowLayout.NO_BYTES, 0, 0);
        if (layout.keyOrder.compare(from, floor) > 0) {
            disk.scan(null, segment.id, from, to, true, missing, visitor);
        } else if (to == null || layout.keyOrder.compare(floor, to) <= 0) {
            List<Entry> first = new ArrayList<>(1);
            disk.scan(null, segment.id, floor, to, true, missing, row -> {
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
        long[] bytes = {0};
        boolean readAll = disk.scan(
                null,
                segment.id,
                from,
                to,
                true,
                address -> only.contain(address.key) && segment.at(address) == null,
                row -> {
                    rows.add(row);
                    int ahead = rows.size() - MAX_READ_AHEAD_ROWS;
                    bytes[0] += row.payloadBytes();
                    return rows.size() < MAX_LOADED_RUN_ROWS
                            && bytes[0] < MAX_LOADED_RUN_BYTES
                            && (ahead < 0 || rows.get(ahead).time <= toTime);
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
        return Math.max(segment.rows, disk.approximateRows() + onlyInMemory);
    }

    long property(String name) {
        return disk.property(name);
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
        if (!disk.isRestorable()) {
            undecided.confirm();
        }
        calm = tailBytes >= Math.max(MIN_TAIL_BYTES, CALM_COMMITS * bytes);
    }

    /**
     * Writes after a commit if nothing else could bring the rows back, or if replaying them would take too long.
     *
     * @param offsetRequired whether a hand-back needs a recent position in the files
     */
    void writeIfDue(StoreProgress confirmed, boolean midRestore, boolean offsetRequired) {
        if (!midRestore) {
            endRestore();
        } else if (bulk != null) {
            bulk.writeIfFull();
            return;
        }
        if (behind.hasEnded()) {
            endWrite();
        }
        boolean overdue = tailBytes >= (midRestore ? MAX_RESTORING_TAIL_BYTES : maxTailBytes());
        boolean due = disk.isRestorable() ? overdue || calm : tailBytes > 0;
        if (undecided.leaveConfirmedRowsUnsaved()) {
            write(confirmed);
        } else if (offsetRequired && !midRestore && RequiredOffsets.isDue(flushed, confirmed.positions)) {
            // This is rare, and must survive a kill that follows the next commit.
            writeRows(confirmed);
            disk.database.flushAndWait();
        } else if (!due || !behind.hasEnded()) {
            // While the disk is busy, rows wait for a later commit. The heap budget bounds how many.
            return;
        } else if (scheduleWrite(confirmed, /* flush= */ disk.isRestorable())) {
            behind.handOver();
        } else {
            write(confirmed);
            if (disk.isRestorable()) {
                disk.flush();
            }
        }
        flushed = Map.copyOf(confirmed.positions);
        tailBytes = 0;
        calm = false;
        if (overdue) {
            reload();
        }
    }

    private long maxTailBytes() {
        return layout.kind == StoreKind.WINDOW || layout.kind == StoreKind.SESSION
                ? MAX_EXPIRING_TAIL_BYTES
                : MAX_TAIL_BYTES;
    }

    /** Returns false if the budget has no room for copies of the rows. The write before must have ended. */
    private boolean scheduleWrite(StoreProgress confirmed, boolean flush) {
        endWrite();
        List<Unwritten> live = unwritten();
        long count = live.stream().mapToLong(part -> part.rows().size()).sum();
        long copyBytes = COPY_BYTES * count;
        if (!memory.reserveForCopies(copyBytes)) {
            return false;
        }
        List<Unwritten> rows = live.stream().map(Unwritten::detached).toList();
        StoreProgress progress = confirmed.copy();
        List<byte[]> obsoleteKeys = undecided.takeObsoleteKeys();
        markWritten();
        behind.schedule(() -> {
            try {
                write(rows, progress, obsoleteKeys);
                if (flush) {
                    disk.flush();
                }
                filter.build(count);
            } finally {
                TaskMemory.countShared(-copyBytes);
            }
        });
        return true;
    }

    /** Brings the disk up to the last commit, on this thread. */
    void write(StoreProgress confirmed) {
        finishBulk();
        endWrite();
        if (disk.isOpen() || tailBytes > 0 || disk.needsUndo) {
            writeRows(confirmed);
        }
    }

    private void writeRows(StoreProgress confirmed) {
        endWrite();
        write(unwritten(), confirmed, undecided.takeObsoleteKeys());
        markWritten();
        endWrite();
    }

    private void write(List<Unwritten> parts, StoreProgress progress, List<byte[]> obsoleteKeys) {
        parts.forEach(part -> filter.add(part.rows()));
        disk.write(parts, progress, obsoleteKeys);
    }

    /** Writes the confirmed rows. Until {@link #endUndo}, the next opening goes back to those. */
    void beginUndo(StoreProgress confirmed) {
        endWrite();
        disk.needsUndo = true;
        write(confirmed);
    }

    void saveUndo(Iterator<Entry> replacedRows) {
        disk.undo.save(replacedRows);
    }

    void endUndo(StoreProgress confirmed) {
        endWrite();
        disk.needsUndo = false;
        write(confirmed);
    }

    /** Follows a {@link #write}. */
    FrozenRows freeze() {
        return new FrozenRows(
                disk,
                segments.oldestFirst().stream()
                        .filter(segment -> segment.timeIndexOnDisk)
                        .map(segment -> segment.id)
                        .collect(Collectors.toCollection(HashSet::new)));
    }

    /** Readies a write of the rows that cannot be evicted yet, which {@link #awaitWrite} then does. */
    void prepareEviction(StoreProgress confirmed) {
        if (behind.hasEnded() && hasUnwritten() && !scheduleWrite(confirmed, /* flush= */ false)) {
            write(confirmed);
        }
    }

    /** The one method that does not need the task's lock. A failure is reported by the next that writes or evicts. */
    void awaitWrite() {
        behind.awaitAnyOutcome();
    }

    /** Makes every entry without a pending write ready for eviction, on this thread. */
    void writeForEviction(StoreProgress confirmed) {
        endWrite();
        if (hasUnwritten()) {
            write(confirmed);
        }
    }

    private boolean hasUnwritten() {
        return segments.oldestFirst().stream().anyMatch(segment -> !segment.unwritten.isEmpty());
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
                if (entry.image(true) != null) {
                    entry.onDisk = true;
                } else {
                    deleting.add(entry);
                }
            }
            segment.unwritten.clear();
        }
    }

    /** Waits for the last write, and lets go of the entries that only hid the rows that it has deleted. */
    private void endWrite() {
        behind.await();
        for (Entry entry : deleting) {
            entry.onDisk = false;
            Segment segment = segments.at(entry.time);
            if (segment != null && entry.indexed && entry.value == null && entry.pending == null) {
                segments.removeAbsent(segment, entry);
            }
        }
        deleting = new ArrayList<>();
    }

    /**
     * Drops entries whose rows the disk has, from the oldest segment on and the recently used last. It waits for no
     * write, and does nothing while one is under way.
     */
    void evict(long wantedBytes) {
        if (!behind.hasEnded()) {
            return;
        }
        endWrite();
        readAhead.forget();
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
            if (entry.pending == null && !entry.unwritten && !entry.referenced) {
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
                if (disk.approximateHeapBytes() / all.size() > memory.roomBytes()) {
                    return;
                }
                segment.complete = disk.scan(
                        null,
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
        closeBulk();
        filter.clear();
        undecided.close();
        disk.close(delete);
    }
}
