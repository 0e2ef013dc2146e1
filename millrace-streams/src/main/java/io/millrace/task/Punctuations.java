package io.millrace.task;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.Punctuator;

/** The schedules of a task that follow one kind of time. */
final class Punctuations {
    private final PriorityQueue<Schedule> schedules = new PriorityQueue<>(Comparator.comparingLong(s -> s.dueMs));

    Cancellable add(long firstDueMs, long intervalMs, Punctuator punctuator) {
        Schedule schedule = new Schedule(firstDueMs, intervalMs, punctuator);
        schedules.add(schedule);
        return schedule;
    }

    /** When the next one is due, or never. */
    long nextDueMs() {
        Schedule next = schedules.peek();
        return next == null ? Long.MAX_VALUE : next.dueMs;
    }

    /** Runs each schedule that is due, once, however many intervals it has missed. Returns whether any ran. */
    boolean runDue(long nowMs) {
        boolean ran = false;
        while (!schedules.isEmpty() && nextDueMs() <= nowMs) {
            Schedule schedule = schedules.remove();
            if (!schedule.cancelled) {
                ran = true;
                schedule.punctuator.punctuate(nowMs);
            }
            long lastDueMs = nowMs - (nowMs - schedule.dueMs) % schedule.intervalMs;
            if (!schedule.cancelled && lastDueMs <= Long.MAX_VALUE - schedule.intervalMs) {
                schedule.dueMs = lastDueMs + schedule.intervalMs;
                schedules.add(schedule);
            }
        }
        return ran;
    }

    private static final class Schedule implements Cancellable {
        final long intervalMs;
        final Punctuator punctuator;
        long dueMs;
        volatile boolean cancelled;

        Schedule(long dueMs, long intervalMs, Punctuator punctuator) {
            this.dueMs = dueMs;
            this.intervalMs = intervalMs;
            this.punctuator = punctuator;
        }

        @Override
        public void cancel() {
            cancelled = true;
        }
    }
}
