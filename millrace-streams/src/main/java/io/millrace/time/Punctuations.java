package io.millrace.time;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.Punctuator;

/** The schedules of a task that follow one kind of time. */
public final class Punctuations {
    private final PriorityQueue<Schedule> schedules = new PriorityQueue<>(Comparator.comparingLong(s -> s.dueMs));

    /** The shortest interval that there has been. */
    long shortestMs = Long.MAX_VALUE;

    public Cancellable add(String node, long firstDueMs, long intervalMs, Punctuator punctuator) {
        shortestMs = Math.min(shortestMs, intervalMs);
        Schedule schedule = new Schedule(node, firstDueMs, intervalMs, punctuator);
        schedules.add(schedule);
        return schedule;
    }

    /** Has each schedule that has run go on from an earlier time. */
    public void takeBack(long nowMs) {
        List<Schedule> all = List.copyOf(schedules);
        schedules.clear();
        for (Schedule schedule : all) {
            if (schedule.dueMs > nowMs) {
                long dueMs = nowMs + 1 + (schedule.dueMs - nowMs - 1) % schedule.intervalMs;
                schedule.dueMs = Math.max(schedule.firstDueMs, dueMs);
            }
            schedules.add(schedule);
        }
    }

    /** When the next one is due, or never. */
    public long nextDueMs() {
        Schedule next = schedules.peek();
        return next == null ? Long.MAX_VALUE : next.dueMs;
    }

    /** The same for one node, by a scan. */
    public long nextDueMs(String node) {
        return schedules.stream()
                .filter(schedule -> !schedule.cancelled && schedule.node.equals(node))
                .mapToLong(schedule -> schedule.dueMs)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Runs each schedule that is due, once, however many intervals it has missed. Returns whether any ran. */
    public boolean runDue(long nowMs) {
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
        final String node;
        final long firstDueMs;
        final long intervalMs;
        final Punctuator punctuator;
        long dueMs;
        volatile boolean cancelled;

        Schedule(String node, long dueMs, long intervalMs, Punctuator punctuator) {
            this.node = node;
            this.firstDueMs = dueMs;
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
