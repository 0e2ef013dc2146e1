package io.millrace.task;

import io.millrace.node.Job;
import io.millrace.state.InputCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The {@link Job}s of one task. What is due goes ahead of input, so results do not depend on how work is cut into steps. */
final class Agenda {
    /** After so many, the thread sees to its other tasks, its group and its commits. */
    private static final int STEPS_PER_TURN = 256;

    /** The same after so long, since a step runs the user's code. */
    private static final long TURN_MS = 10;

    private record Entry(String node, Job job) {}

    /** Apart from the agenda, so that a call which never returns does not keep the task on the heap. */
    static final class Waker implements Runnable {
        volatile Runnable target = () -> {};

        @Override
        public void run() {
            target.run();
        }
    }

    final Waker waker = new Waker();
    LongSupplier clock = () -> 0;

    private final Task task;
    private final List<Entry> entries = new ArrayList<>();
    private int steps;
    private long turnStartMs;

    /** The record that the jobs have last observed, which may have had to wait since. */
    private @Nullable InputQueue<?, ?> observed;

    private long observedOffset;
    private boolean withinRecord;

    Agenda(Task task) {
        this.task = task;
    }

    void add(String node, Job job) {
        entries.add(new Entry(node, job));
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    void beginTurn() {
        steps = 0;
    }

    /** Does what is due by the time of this queue's head. Returns whether the head may follow now. */
    boolean admits(InputQueue<?, ?> next) {
        if (!next.equals(observed) || next.offset() != observedOffset) {
            observed = next;
            observedOffset = next.offset();
            entries.forEach(entry -> entry.job.observe(next.headTimestampMs()));
        }
        withinRecord = runDue();
        for (int i = 0; i < entries.size(); i++) {
            withinRecord &= !entries.get(i).job.isFull();
        }
        return withinRecord;
    }

    /** Follows a record that was admitted. */
    void endRecord() {
        withinRecord = false;
        runDue();
    }

    /** Whether the cursor is on the very record that the task is processing, and not on one that has waited in a store. */
    boolean isOnCurrentRecord(InputCursor input) {
        return withinRecord
                && observed != null
                && input.offset() == observedOffset
                && observed.partition.topic().equals(input.topic());
    }

    /** Returns false if the turn has ended, or memory has run short, before all was done. */
    boolean runDue() {
        withinRecord = false;
        int next = 0;
        while (next < entries.size()) {
            Entry entry = entries.get(next++);
            if (entry.job.dueAtMs() <= task.nowMs) {
                if (steps == 0) {
                    turnStartMs = clock.getAsLong();
                } else if (steps >= STEPS_PER_TURN
                        || task.needsCommit()
                        || clock.getAsLong() - turnStartMs >= TURN_MS) {
                    return false;
                }
                steps++;
                task.step(entry.node, entry.job);
                // A step can make work for any job.
                next = 0;
            }
        }
        return true;
    }

    long dueAtMs() {
        long dueMs = Long.MAX_VALUE;
        for (int i = 0; i < entries.size(); i++) {
            dueMs = Math.min(dueMs, entries.get(i).job.dueAtMs());
        }
        return dueMs;
    }

    void save() {
        entries.forEach(entry -> entry.job.save());
    }
}
