package io.millrace.runtime.worker;

import io.millrace.kafka.Fetched;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.InputBudget;
import java.util.List;

/**
 * Keeps the input that one thread holds within its budget, by choosing which partitions are fetched. A thread that
 * cannot go on always fetches for its empty queues, so no task waits for room that only it could make.
 */
final class Intake {
    /** Which inputs are fetched. */
    enum Selection {
        /** All whose queues are not full. */
        ANY,
        /** None, for a moment. */
        NONE,
        /** Those whose queues are empty. */
        EMPTY,
        /** Only those that seem to have nothing while their task has other records, since it relies on that being true. */
        QUIET
    }

    final FetchPause pause = new FetchPause();

    private final List<RunningTask> running;
    private final GroupReader reader;
    private final InputBudget budget;
    private long queuedBytes;

    /** The list is the thread's own, and changes with its tasks. */
    Intake(List<RunningTask> running, GroupReader reader, InputBudget budget) {
        this.running = running;
        this.reader = reader;
        this.budget = budget;
    }

    /** Returns what the task is to queue. The rest will be fetched again. */
    Fetched admit(Fetched fetched) {
        if (queuedBytes <= budget.pollBytes() || fetched.records().isEmpty()) {
            return fetched;
        }
        Fetched ration = fetched.upTo(budget.rationBytes());
        if (ration.records().size() < fetched.records().size()) {
            reader.seek(fetched.partition(), ration.next());
        }
        return ration;
    }

    /**
     * Precedes each poll.
     *
     * @param occupied whether the thread has work that needs no further input, or must not work at all
     */
    void regulate(boolean occupied, long nowMs) {
        queuedBytes = 0;
        long fetchedBytes = 0;
        for (RunningTask task : running) {
            queuedBytes += task.queuedBytes();
            // What the consumer has left for a paused partition keeps the whole of its fetch on the heap.
            fetchedBytes += task.fullInputs() * reader.fetchBytes();
        }
        long maxBytes = budget.queueBytes();
        Selection selection = occupied && queuedBytes + fetchedBytes > maxBytes
                ? Selection.QUIET
                : queuedBytes > maxBytes ? Selection.EMPTY : Selection.ANY;
        boolean pausesBacklog = selection == Selection.ANY
                && fetchedBytes > 0
                && running.stream().noneMatch(RunningTask::fetchesBacklog)
                && running.stream().anyMatch(RunningTask::pausesBacklog);
        pause.update(pausesBacklog, nowMs);
        running.forEach(task -> task.regulate(pause.isOn() ? Selection.NONE : selection));
        reader.endPollsAfter(maxBytes - queuedBytes);
    }
}
