package io.millrace.state.memory;

import io.millrace.state.LogPosition;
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
import java.util.stream.Collectors;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Writes one persistent store's rows to disk, so that their entries may leave the heap. Used under the task's lock.
 *
 * <p>Most writes go to another thread as copies of the rows. Reads do not wait for such a write: nothing is evicted
 * until it has ended, so each of its rows still has an entry, and the disk is asked only for other rows.
 */
final class Spill {
    /** Loading more would hold up a restart. A larger store is read as needed, and loaded when it next writes a long tail. */
    private static final long MAX_LOADED_AT_OPEN_BYTES = 16L << 20;

    /** A copy of an entry and its slot in a list. The key and value are shared with the entry. */
    static final int COPY_BYTES = 88;

    private final Segments segments;
    private final RowLayout layout;
    private final DiskRows disk;
    final UndecidedBatches undecided;

    private final TaskMemory memory;
    private final WriteBehind behind;
    private final KeyFilter filter;
    private final Residency residency;
    final Tail tail;
    private final RestoreForecast forecast;

    /** Null unless the store is being restored in bulk. */
    private @Nullable BulkRestore bulk;

    /** Whether this restore has been in bulk. Once a query has ended that, more are likely to come. */
    private boolean wasInBulk;

    /** The positions that the files will have after a crash, or earlier ones. */
    private Map<Integer, LogPosition> flushed = Map.of();

    /** The entries whose rows the last write deletes. They hide those rows until it has ended. */
    private List<Entry> deleting = new ArrayList<>();

    Spill(Segments segments, DiskRows disk, TaskMemory memory, Executor writers) {
        this.behind = new WriteBehind(writers);
        this.filter = new KeyFilter(disk, memory.budgetBytes);
        this.residency = new Residency(segments, disk, filter, this::endWrite);
        this.tail = new Tail(segments.layout.kind);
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
                residency.reload(memory);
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
            residency.forgetReadAhead();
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
            forecast.count(Tail.replayBytes(key.length + Entry.length(value)));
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
            residency.reload(memory);
        }
    }

    /** Precedes every other use of the disk. After a failure, it fails again. */
    private void finishBulk() {
        if (bulk != null) {
            bulk.finish();
            closeBulk();
            tail.clear();
        }
    }

    private void closeBulk() {
        if (bulk != null) {
            bulk.close();
            bulk = null;
        }
    }

    /** The way to the rows on disk, good for as long as the task's lock is held. */
    Residency residency() {
        finishBulk();
        return residency;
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

    /** Counts what one commit of the task's own writes has logged. */
    void countCommit(long bytes) {
        tail.countCommit(bytes);
        if (!disk.isRestorable()) {
            undecided.confirm();
        }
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
        boolean overdue = tail.isTooLong(midRestore);
        boolean due = disk.isRestorable() ? overdue || tail.isCalm() : !tail.isEmpty();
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
        tail.clear();
        if (overdue) {
            residency.reload(memory);
        }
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
        if (disk.isOpen() || !tail.isEmpty() || disk.needsUndo) {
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

    /** See {@link Residency#evict}. It waits for no write, and does nothing while one is under way. */
    void evict(long wantedBytes) {
        if (!behind.hasEnded()) {
            return;
        }
        endWrite();
        residency.evict(wantedBytes);
    }

    void close(boolean delete) {
        behind.awaitAnyOutcome();
        closeBulk();
        filter.clear();
        undecided.close();
        disk.close(delete);
    }
}
