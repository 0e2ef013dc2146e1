package io.millrace.runtime.worker;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Shares a processing thread among its running tasks, a batch at a time. */
final class TaskTurns {
    private final List<RunningTask> running;
    private final LongSupplier clock;
    private final Deque<RunningTask> turns = new ArrayDeque<>();

    /** By sub-topology, the event time of the earliest paced task that has a backlog. */
    private final Map<Integer, Long> earliestMs = new HashMap<>();

    /** The tasks that have had to wait for an earlier one, which may have overtaken them since. */
    private final List<RunningTask> held = new ArrayList<>();

    /** The list is the thread's own, and changes with its tasks. */
    TaskTurns(List<RunningTask> running, LongSupplier clock) {
        this.running = running;
        this.clock = clock;
    }

    void forget(RunningTask task) {
        turns.remove(task);
        held.remove(task);
    }

    /**
     * Gives the tasks a batch each in turn, until none can go on or time is up. Returns the count of records.
     *
     * @param endsSlice asked after each batch, of the task that had it
     */
    int process(long startMs, long sliceMs, Predicate<RunningTask> endsSlice) {
        // Those who missed their turn last time are still at the front.
        Set<RunningTask> queued = turns.isEmpty() ? Set.of() : new HashSet<>(turns);
        held.clear();
        findEarliest();
        for (RunningTask task : running) {
            if (task.task.hasRecords()) {
                if (task.task.partitions().size() > 1) {
                    task.reportLags();
                }
                if (!queued.contains(task)) {
                    turns.add(task);
                }
            }
        }
        int total = 0;
        long nowMs = startMs;
        while (!turns.isEmpty() || releaseHeld(nowMs)) {
            RunningTask task = turns.remove();
            if (isAhead(task, nowMs)) {
                held.add(task);
                continue;
            }
            int processed = task.processBatch(nowMs);
            if (processed > 0) {
                long beforeMs = nowMs;
                nowMs = clock.getAsLong();
                task.adaptBatch(processed, nowMs - beforeMs);
                task.stores.stores.meters().worked(nowMs - beforeMs);
                total += processed;
                if (task.task.hasRecords()) {
                    turns.add(task);
                }
                if (endsSlice.test(task) || Math.abs(nowMs - startMs) >= sliceMs) {
                    break;
                }
            }
        }
        return total;
    }

    private boolean isAhead(RunningTask task, long nowMs) {
        Pace pace = task.pace;
        return pace != null
                && pace.mustWait(earliestMs.getOrDefault(task.stores.id.subtopology(), Long.MAX_VALUE), nowMs);
    }

    /** A task that has no backlog left is early only because its producer is, which gives the others no reason to wait. */
    private boolean releaseHeld(long nowMs) {
        if (!held.isEmpty()) {
            findEarliest();
            held.stream().filter(task -> !isAhead(task, nowMs)).forEach(turns::add);
            held.removeAll(turns);
        }
        return !turns.isEmpty();
    }

    private void findEarliest() {
        earliestMs.clear();
        for (RunningTask task : running) {
            if (task.pace != null && task.hasBacklog()) {
                earliestMs.merge(task.stores.id.subtopology(), task.task.eventTimeMs(), Math::min);
            }
        }
    }

    /** Whether the last slice left records that could have been processed. */
    boolean isBusy() {
        return !turns.isEmpty();
    }

    /** Whether a task waits for an earlier one. No message says when that ends. */
    boolean holdsAny() {
        return !held.isEmpty();
    }
}
