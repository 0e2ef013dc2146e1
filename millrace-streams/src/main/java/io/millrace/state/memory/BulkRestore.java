package io.millrace.state.memory;

import io.millrace.state.changelog.StoreProgress;

/**
 * Restores a key-value store that is too large for the heap past the memory tier and the memtable. Records are gathered
 * in runs, which another thread sorts and adds to the database as tables. Used under the task's lock.
 *
 * <p>Meanwhile the store has no entries, and the disk lacks the latest runs. So it must be finished before any other use of
 * the store. A run's progress is saved after its table. A kill between the two leaves rows that are ahead of their
 * position, and the replay from there writes them again.
 */
final class BulkRestore {
    private final DiskRows disk;
    private final WriteBehind behind;
    private final StoreProgress confirmed;
    private final long budgetBytes;
    private PackedRun run = new PackedRun();

    /** How much of the run {@link RunSpace} knows of. */
    private long countedBytes;

    /** The disk must have all rows. The progress is the store's own, which moves on. */
    BulkRestore(DiskRows disk, WriteBehind behind, StoreProgress confirmed, long budgetBytes) {
        this.disk = disk;
        this.behind = behind;
        this.confirmed = confirmed;
        this.budgetBytes = budgetBytes;
        disk.database.flushAndWait();
        RunSpace.join();
    }

    void add(Entry row) {
        disk.pack(row, run);
    }

    /** Follows each confirm. */
    void writeIfFull() {
        count();
        if (RunSpace.isFull(run.heapBytes(), budgetBytes)) {
            if (scheduleWrite()) {
                behind.await();
            } else {
                behind.handOver();
            }
        }
    }

    /** Brings the disk up to date. */
    void finish() {
        count();
        scheduleWrite();
        behind.await();
        disk.database.endIngesting();
    }

    /** Drops what has not been written. No write may be under way. */
    void close() {
        RunSpace.countFilling(-countedBytes);
        RunSpace.leave();
    }

    private void count() {
        RunSpace.countFilling(run.heapBytes() - countedBytes);
        countedBytes = run.heapBytes();
    }

    /** Returns whether the write must be waited for. */
    private boolean scheduleWrite() {
        behind.await();
        PackedRun full = run;
        StoreProgress progress = confirmed.copy();
        run = new PackedRun();
        countedBytes = 0;
        boolean waits = RunSpace.beginWriting(full, budgetBytes);
        behind.schedule(() -> {
            try {
                disk.ingest(full, progress);
            } finally {
                RunSpace.endWriting(full);
            }
        });
        return waits;
    }
}
