package io.millrace.time;

import java.util.Arrays;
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
    private final ThinningQueue<Waiting> waiting = new ThinningQueue<>(MAX_WAITING);
    private TimeReport current = TimeReport.NONE;

    PendingReports(List<? extends TimedInput> hops, ToLongFunction<TimedInput> reached) {
        this.hops = hops;
        this.reached = reached;
    }

    void add(TimeReport report) {
        if (hops.stream().allMatch(hop -> report.ends().containsKey(hop.partition()))) {
            long[] ends = hops.stream()
                    .mapToLong(hop -> Objects.requireNonNull(report.ends().get(hop.partition())))
                    .toArray();
            Waiting last = waiting.last();
            Waiting next = new Waiting(report.withoutEnds(), ends);
            if (last != null && Arrays.equals(last.ends(), ends)) {
                waiting.replaceLast(next);
            } else {
                waiting.add(next);
            }
        }
    }

    /** Goes on to the latest report that has come to hold, and returns whether there is a new one. */
    boolean advance() {
        boolean any = false;
        while (waiting.size() > 0 && unreached() == null) {
            current = waiting.removeFirst().report();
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
        Waiting next = waiting.first();
        for (int i = 0; next != null && i < hops.size(); i++) {
            if (reached.applyAsLong(hops.get(i)) < next.ends()[i]) {
                return hops.get(i);
            }
        }
        return null;
    }
}
