package io.millrace.task;

import io.millrace.plan.PlannedNode;
import io.millrace.support.Durations;
import io.millrace.time.EventClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What one node has to do with event time. Operators declare it as they start, parents before children. */
final class NodeTime {
    /** Something to do when a clock has moved without a record. */
    record Waiter(EventClock clock, long holdMs, Runnable action) {}

    final PlannedNode planned;
    final List<NodeTime> parents = new ArrayList<>();
    final List<NodeTime> children = new ArrayList<>();
    final List<EventClock> clocks = new ArrayList<>();
    final List<Waiter> waiters = new ArrayList<>();

    /** The sources whose records move its clocks. */
    final Set<String> sources = new TreeSet<>();

    boolean shiftsTime;
    boolean addsDisorder;
    boolean isWatchedSink;

    /** How far behind its clocks a record still counts in full. */
    long toleratedMs;

    /** Whether its clocks wait for the watermark. */
    boolean limited;

    /** Whether its clocks go with the watermark even beyond what they have seen. */
    boolean follows;

    /** For a sink whose timestamps something above may delay or change: the highest that it has written. */
    @Nullable
    EventClock written;

    long watermarkMs = EventClock.UNKNOWN;
    long floorMs = EventClock.UNKNOWN;
    volatile String heldBy = "";

    // These sum up the nodes above it, once those have started.
    boolean shiftedAbove;
    boolean heldAbove;
    boolean storeAbove;
    boolean disorderAddedAbove;

    /** For how long the nodes above it may hold a record back. */
    long delayMs;

    NodeTime(PlannedNode planned) {
        this.planned = planned;
    }

    String name() {
        return planned.spec().name();
    }

    /** To be called for parents first. */
    void inherit() {
        for (NodeTime parent : parents) {
            shiftedAbove |= parent.shiftedAbove || parent.shiftsTime;
            heldAbove |= parent.heldAbove || !parent.waiters.isEmpty();
            disorderAddedAbove |= parent.disorderAddedAbove || parent.addsDisorder;
            storeAbove |= parent.storeAbove || !parent.planned.stores().isEmpty();
            long holdMs =
                    parent.waiters.stream().mapToLong(Waiter::holdMs).max().orElse(0);
            delayMs = Math.max(delayMs, Durations.sum(parent.delayMs, holdMs));
        }
    }

    /** How far the records that reach this node are, when those at the task's sources are at this time. */
    long delayed(long timeMs) {
        return behind(timeMs, delayMs);
    }

    /**
     * How far its clocks can go with this watermark without making late what is held above. If they stayed further back,
     * a task whose own records have got there would close windows that the others still hold.
     */
    long following(long watermarkMs) {
        return behind(watermarkMs, disorderAddedAbove ? delayMs : Math.max(0, delayMs - toleratedMs));
    }

    private static long behind(long timeMs, long lagMs) {
        return timeMs < lagMs ? EventClock.UNKNOWN : timeMs - lagMs;
    }
}
