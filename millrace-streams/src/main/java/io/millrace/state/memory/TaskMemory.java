package io.millrace.state.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/**
 * One task's part of the process's heap budget. Its monitor is the task's lock.
 *
 * <p>A task counts in plain fields, and adds to the process's totals once they have moved by a step. Memory is taken
 * from the tasks that have most, so idle tasks give it back too, and under one task's lock at a time.
 *
 * <ul>
 *   <li>Up to 3/4 of the budget, rows may be loaded ahead of need. Eviction frees memory down to this level.
 *   <li>From 7/8, a writer thread evicts.
 *   <li>Beyond the budget, whichever thread finds that out evicts, and so stops adding to the total.
 * </ul>
 *
 * Uncommitted writes cannot be evicted, and may take half of the budget before they ask for a commit. If a step goes on
 * until they take 7/8, they {@linkplain Overflow overflow}.
 */
final class TaskMemory {
    private static final Set<TaskMemory> ALL = ConcurrentHashMap.newKeySet();
    private static final AtomicLong TOTAL_BYTES = new AtomicLong();
    private static final AtomicLong TOTAL_UNCOMMITTED_BYTES = new AtomicLong();

    private static final long MAX_STEP_BYTES = 64L << 10;

    /** A commit frees too little of an in-memory store to be worth asking for sooner. */
    private static final long MIN_IN_MEMORY_COMMIT_BYTES = 1L << 20;

    /** Eviction walks past uncommitted entries too, so it leaves a task alone unless this fraction as much is clean. */
    private static final int MIN_CLEAN_DIVISOR = 8;

    private final TieredTaskState task;
    private final TieredBackend backend;
    final long budgetBytes;
    private final long comfortBytes;
    private final long pressureBytes;
    private final long stepBytes;
    private long cleanBytes;
    private long uncommittedBytes;

    /** The part of the uncommitted bytes that is sealed. */
    private long sealedBytes;

    /** The part that the last overflow had to leave, as caches held it back. */
    private long unmovableBytes;

    private long unmergeableBytes;
    private long reportedSealedBytes;
    private long reportedUnmergeableBytes;
    private volatile long reportedCleanBytes;
    private volatile long reportedUncommittedBytes;
    private boolean reportDue;
    private boolean spills;
    private boolean needsCommit;
    private boolean needsOverflow;

    TaskMemory(TieredTaskState task, TieredBackend backend) {
        this.task = task;
        this.backend = backend;
        this.budgetBytes = backend.settings.heapBytes();
        this.comfortBytes = budgetBytes - budgetBytes / 4;
        this.pressureBytes = budgetBytes - budgetBytes / 8;
        long limit = backend.settings.uncommittedBytes();
        this.stepBytes = Math.min(MAX_STEP_BYTES, (limit < 0 ? budgetBytes : Math.min(limit, budgetBytes)) / 64);
    }

    /** Until this is called, the task is unknown to other threads. */
    void join() {
        ALL.add(this);
    }

    void leave() {
        cleanBytes = 0;
        uncommittedBytes = 0;
        sealedBytes = 0;
        unmergeableBytes = 0;
        report();
        ALL.remove(this);
    }

    void notePersistentStore() {
        spills = true;
    }

    void countClean(long bytes) {
        cleanBytes += bytes;
        reportDue |= Math.abs(cleanBytes - reportedCleanBytes) > stepBytes;
    }

    void countUncommitted(long bytes) {
        uncommittedBytes += bytes;
        reportDue |= Math.abs(uncommittedBytes - reportedUncommittedBytes) > stepBytes;
    }

    /** Says that this much of what is uncommitted will hardly be merged with a later write. */
    void countUnmergeable(long bytes) {
        unmergeableBytes += bytes;
    }

    /** Counts copies of rows that are on their way to disk, unless they would exceed the budget. */
    boolean reserveForCopies(long bytes) {
        report();
        if (bytes > budgetBytes - TOTAL_BYTES.get()) {
            return false;
        }
        TOTAL_BYTES.addAndGet(bytes);
        return true;
    }

    /** Counts heap that belongs to no task, or that {@link #reserveForCopies} has. For any thread. */
    static void countShared(long bytes) {
        TOTAL_BYTES.addAndGet(bytes);
    }

    /** Sealed writes stay in the budget until they are confirmed, but another seal could do nothing more about them. */
    void noteSeal() {
        unmovableBytes = 0;
        needsOverflow = false;
        sealedBytes = uncommittedBytes;
        unmergeableBytes = 0;
    }

    void noteConfirm() {
        sealedBytes = 0;
    }

    void noteOverflow() {
        sealedBytes = 0;
        unmergeableBytes = 0;
        unmovableBytes = uncommittedBytes;
        needsOverflow = false;
    }

    boolean needsOverflow() {
        return needsOverflow;
    }

    boolean needsCommit() {
        return needsCommit;
    }

    /** How much may be loaded ahead of need. */
    long roomBytes() {
        return comfortBytes - TOTAL_BYTES.get() - (cleanBytes - reportedCleanBytes);
    }

    /** How much eviction should free. */
    private long excessBytes() {
        return TOTAL_BYTES.get() - comfortBytes;
    }

    /** Called by the owner after each operation. */
    void keepWithinBudget() {
        if (reportDue) {
            rebalance();
        }
    }

    void rebalance() {
        // Taking another task's lock while holding this one could deadlock. The outer operation calls again when it
        // ends.
        if (Thread.holdsLock(this) || task.isStandalone()) {
            return;
        }
        synchronized (this) {
            reportDue = false;
            report();
            needsCommit = isOverLimit() || isOverBudget() || holdsMuchThatIsUnmergeable();
            needsOverflow = TOTAL_UNCOMMITTED_BYTES.get() > pressureBytes
                    && uncommittedBytes - sealedBytes - unmovableBytes > backend.settings.minOverflowBytes();
        }
        long totalBytes = TOTAL_BYTES.get();
        if (totalBytes > budgetBytes) {
            evictFromLargest(Eviction::runNow);
        } else if (totalBytes > pressureBytes && ALL.stream().anyMatch(TaskMemory::isWorthEvictingFrom)) {
            backend.evictBehind(() -> evictFromLargest(Eviction::runBehind));
        }
    }

    private boolean isOverLimit() {
        long limitBytes = backend.settings.uncommittedBytes();
        return limitBytes >= 0
                && isAmongCauses(uncommittedBytes, backend.uncommittedBytes.get(), limitBytes, backend.tasks.size());
    }

    private boolean isOverBudget() {
        return isAmongCauses(uncommittedBytes, TOTAL_UNCOMMITTED_BYTES.get(), budgetBytes / 2, ALL.size())
                && (spills || uncommittedBytes > MIN_IN_MEMORY_COMMIT_BYTES);
    }

    private boolean holdsMuchThatIsUnmergeable() {
        return backend.gainsNothingByWaiting()
                && isAmongCauses(
                        uncommittedBytes - sealedBytes,
                        backend.unmergeableBytes.get(),
                        backend.maxUnmergeableBytes(),
                        backend.tasks.size());
    }

    /** A task with under half of an equal share is left alone, which lets the total overshoot by half at most. */
    private static boolean isAmongCauses(long ownBytes, long totalBytes, long limitBytes, int tasks) {
        return totalBytes > limitBytes && ownBytes * 2 * tasks > limitBytes;
    }

    private boolean isWorthEvictingFrom() {
        return reportedCleanBytes > reportedUncommittedBytes / MIN_CLEAN_DIVISOR;
    }

    private void evictFromLargest(BiConsumer<Eviction, LongSupplier> how) {
        record Candidate(TaskMemory memory, long cleanBytes) {}
        List<Candidate> candidates = new ArrayList<>();
        for (TaskMemory memory : ALL) {
            if (memory.isWorthEvictingFrom()) {
                candidates.add(new Candidate(memory, memory.reportedCleanBytes));
            }
        }
        candidates.sort(Comparator.comparingLong(Candidate::cleanBytes).reversed());
        for (int i = 0; i < candidates.size() && excessBytes() > 0; i++) {
            how.accept(candidates.get(i).memory.task.eviction, this::excessBytes);
        }
    }

    void report() {
        if (task.isStandalone()) {
            return;
        }
        long uncommittedGrowth = uncommittedBytes - reportedUncommittedBytes;
        TOTAL_BYTES.addAndGet(cleanBytes - reportedCleanBytes + uncommittedGrowth);
        TOTAL_UNCOMMITTED_BYTES.addAndGet(uncommittedGrowth);
        backend.uncommittedBytes.addAndGet(uncommittedGrowth);
        backend.unmergeableBytes.addAndGet(unmergeableBytes - reportedUnmergeableBytes);
        backend.sealedBytes.addAndGet(sealedBytes - reportedSealedBytes);
        reportedSealedBytes = sealedBytes;
        reportedUnmergeableBytes = unmergeableBytes;
        reportedCleanBytes = cleanBytes;
        reportedUncommittedBytes = uncommittedBytes;
    }

    /** What all tasks of the process have reported. */
    static long totalBytes() {
        return TOTAL_BYTES.get();
    }
}
