package io.millrace.task;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The reports that wait until a task has processed its repartition topics as far as they require. */
final class TimeReports {
    /** At this many, every other one is dropped. Time then moves in larger steps, and never too early. */
    private static final int MAX_WAITING = 1_024;

    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Waiting(TimeReport report, long[] ends) {}

    private final List<InputQueue<?, ?>> repartitions;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private @Nullable TimeReport last;
    private boolean anyTaken;

    TimeReports(List<InputQueue<?, ?>> repartitions) {
        this.repartitions = repartitions;
    }

    void add(TimeReport report) {
        if ((last != null && last.saysTheSameAs(report))
                || !repartitions.stream().allMatch(queue -> report.ends().containsKey(queue.partition))) {
            return;
        }
        last = new TimeReport(report.watermarks(), report.earlier(), Map.of());
        if (waiting.size() == MAX_WAITING) {
            int index = 0;
            for (Iterator<Waiting> all = waiting.iterator(); all.hasNext(); index++) {
                all.next();
                if (index % 2 == 1) {
                    all.remove();
                }
            }
        }
        waiting.add(new Waiting(
                last,
                repartitions.stream()
                        .mapToLong(queue -> Objects.requireNonNull(report.ends().get(queue.partition)))
                        .toArray()));
    }

    /** Takes the latest report that has come to hold, if any has. */
    @Nullable
    TimeReport takeDue() {
        TimeReport due = null;
        while (!waiting.isEmpty() && unreached() == null) {
            due = waiting.remove().report();
            anyTaken = true;
        }
        return due;
    }

    /** The partition that keeps reports waiting. A task that keeps up may still be a fetch short of the latest. */
    @Nullable
    InputQueue<?, ?> farBehind() {
        return waiting.size() > 1 || !anyTaken ? unreached() : null;
    }

    private @Nullable InputQueue<?, ?> unreached() {
        Waiting next = waiting.peek();
        for (int i = 0; next != null && i < repartitions.size(); i++) {
            if (!repartitions.get(i).hasReached(next.ends()[i])) {
                return repartitions.get(i);
            }
        }
        return null;
    }
}
