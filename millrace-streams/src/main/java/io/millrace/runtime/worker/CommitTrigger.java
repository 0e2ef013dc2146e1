package io.millrace.runtime.worker;

import io.millrace.runtime.commit.CommitPipeline;
import io.millrace.runtime.commit.CommitSchedule;
import io.millrace.runtime.commit.CommittingTask;
import io.millrace.support.Durations;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Chooses which of a thread's tasks commit, and when. Memory comes first, and then the {@link CommitSchedule}. */
final class CommitTrigger {
    private final List<RunningTask> running;
    private final CommitPipeline pipeline;
    private final CommitSchedule schedule;
    private final LongSupplier clock;
    private long dueAtMs = Long.MAX_VALUE;

    /** The list is the thread's own, and changes with its tasks. */
    CommitTrigger(List<RunningTask> running, CommitPipeline pipeline, CommitSchedule schedule, LongSupplier clock) {
        this.running = running;
        this.pipeline = pipeline;
        this.schedule = schedule;
        this.clock = clock;
    }

    /** Whether no task should take input until a commit has begun. */
    boolean isFull() {
        return pipeline.areOutboxesFull() || pipeline.fillsTransaction(committing(task -> true));
    }

    /** How long until a commit is due, if nothing else happens. */
    long restMs(long nowMs) {
        return Math.min(pipeline.restMs(nowMs), Math.max(0, dueAtMs - nowMs));
    }

    /** Returns whether a commit has begun. */
    boolean commitIfDue() {
        pipeline.advance();
        dueAtMs = Long.MAX_VALUE;
        if (pipeline.isIdle()) {
            long nowMs = clock.getAsLong();
            List<RunningTask> due = choose(nowMs);
            if (!due.isEmpty()) {
                schedule.began(nowMs);
                pipeline.begin(due.stream().map(task -> task.committing).toList());
                due.forEach(task -> task.sealed(nowMs));
                return true;
            }
        }
        return false;
    }

    private List<RunningTask> choose(long nowMs) {
        List<RunningTask> busy = select(task -> task.committing.hasWork() || task.task.isCommitRequested());
        if (busy.isEmpty()) {
            if (schedule.untilBeatMs(nowMs) <= 0) {
                schedule.restart(nowMs);
            }
            return busy;
        }
        List<RunningTask> relaying = select(task -> task.committing.waitingRecords() > 0);
        if (pipeline.areOutboxesFull()) {
            return relaying;
        }
        if (isFull() || busy.stream().anyMatch(task -> task.committing.isShortOfMemory())) {
            schedule.restart(nowMs);
            return busy;
        }
        long pauseMs = schedule.markerPauseMs(nowMs);
        if (pauseMs > 0) {
            dueAtMs = nowMs + pauseMs;
            return List.of();
        }
        if (busy.stream().anyMatch(task -> task.task.isCommitRequested())
                || schedule.areAllDue(
                        nowMs, statefulRecords(), () -> running.stream().allMatch(RunningTask::hasCaughtUp))) {
            schedule.restart(nowMs);
            return busy;
        }
        long untilRelayMs = untilRelayMs(relaying, nowMs);
        if (busy.stream().anyMatch(task -> task.awaited) && schedule.takeAwaitedTurn(nowMs)) {
            return busy.stream()
                    .filter(task -> task.awaited || (untilRelayMs <= 0 && relaying.contains(task)))
                    .toList();
        }
        if (untilRelayMs <= 0) {
            return relaying;
        }
        long untilBeatMs = schedule.untilBeatMs(nowMs);
        dueAtMs = Durations.sum(nowMs, Math.min(untilRelayMs, untilBeatMs > 0 ? untilBeatMs : Long.MAX_VALUE));
        return List.of();
    }

    private long statefulRecords() {
        long records = 0;
        for (RunningTask task : running) {
            records += task.stores.stores.stores().isEmpty() ? 0 : task.unsealedRecords;
        }
        return records;
    }

    private long untilRelayMs(List<RunningTask> relaying, long nowMs) {
        int records = 0;
        long sinceMs = nowMs;
        boolean caughtUp = true;
        boolean stateful = true;
        for (RunningTask task : relaying) {
            records += task.committing.waitingRecords();
            sinceMs = Math.min(sinceMs, task.sealedAtMs);
            caughtUp &= task.hasCaughtUp();
            stateful &= !task.stores.stores.stores().isEmpty();
        }
        return schedule.untilRelayMs(nowMs, sinceMs, records, caughtUp, stateful);
    }

    private List<RunningTask> select(Predicate<RunningTask> test) {
        return running.stream().filter(test).toList();
    }

    List<CommittingTask> committing(Predicate<RunningTask> test) {
        return running.stream().filter(test).map(task -> task.committing).toList();
    }
}
