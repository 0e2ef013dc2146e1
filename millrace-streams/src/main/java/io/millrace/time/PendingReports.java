package io.millrace.time;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The reports that wait until a task has come as far in some of its hops as they require. */
final class PendingReports {
    /** A report takes about 300 bytes for each clock of the application, which all its tasks share. */
    private static final int MAX_WAITING = 512;

    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Waiting(TimeReport report, long[] ends) {}

    private final List<? extends TimedInput> hops;
    private final ToLongFunction<TimedInput> reached;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private TimeReport current = TimeReport.NONE;

    PendingReports(List<? extends TimedInput> hops, ToLongFunction<TimedInput> reached) {
        this.hops = hops;
        this.reached = reached;
    }

    /** Makes room in a full queue by dropping every other entry. Time then moves in larger steps, and never too early. */
    static void thin(Deque<?> queue, int max) {
        if (queue.size() >= max) {
            int index = 0;
            for (Iterator<?> all = queue.iterator(); all.hasNext(); index++) {
                all.next();
                if (index % 2 == 1) {
                    all.remove();
                }
            }
        }
    }

    void add(TimeReport report) {
        if (hops.stream().allMatch(hop -> report.ends().containsKey(hop.partition()))) {
            long[] ends = hops.stream()
                    .mapToLong(hop -> Objects.requireNonNull(report.ends().get(hop.partition())))
                    .toArray();
            if (!waiting.isEmpty() && Arrays.equals(waiting.getLast().ends(), ends)) {
                waiting.removeLast();
            }
            thin(waiting, MAX_WAITING);
            waiting.add(new Waiting(report.withoutEnds(), ends));
        }
    }

    /** Goes on to the latest report that has come to hold, and returns whether there is a new one. */
    boolean advance() {
        boolean any = false;
        while (!waiting.isEmpty() && unreached() == null) {
            current = waiting.remove().report();
            any = true;
        }
        return any;
    }

    TimeReport current() {
        return current;
    }

    /** The partition that keeps reports waiting. A task that keeps up may still be a fetch short of the latest. */
    @Nullable
    TimedInput farBehind() {
        return waiting.size() > 1 || current.watermarks().isEmpty() ? unreached() : null;
    }

    @Nullable
    TimedInput unreached() {
        Waiting next = waiting.peek();
        for (int i = 0; next != null && i < hops.size(); i++) {
            if (reached.applyAsLong(hops.get(i)) < next.ends()[i]) {
                return hops.get(i);
            }
        }
        return null;
    }
}
