package io.millrace.operator.timer;

import io.millrace.node.OperatorContext;
import io.millrace.time.Boundary;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import io.millrace.time.Timing;
import java.util.function.LongSupplier;

/** The event time that timers and expiry go by: that of all records of the task, within the limits of any other clock. */
final class TaskTime {
    final EventClock clock;
    private final boolean believesAtOnce;

    private final LongSupplier horizonMs;

    /**
     * @param firstDueMs the earliest event time at which the node may still send something
     * @param horizonMs later timestamps are ignored
     */
    TaskTime(OperatorContext<?, ?> context, LongSupplier firstDueMs, LongSupplier horizonMs) {
        this.horizonMs = horizonMs;
        this.clock = context.clock(context.nodeName());
        this.believesAtOnce = context.isDriven();
        context.holdBy(clock, Holder.delaying(firstDueMs));
        // The node may be new to a task that has run before.
        if (context.currentStreamTimeMs() <= horizonMs.getAsLong()) {
            clock.observe(context.currentStreamTimeMs());
        }
    }

    /** It waits for results that are held above it, since those could cancel what is due. */
    static Timing timing(String node) {
        return Timing.delaying(node, Boundary.behind(0));
    }

    /** For what goes by the wall clock, whose own time would close the windows of a replay. */
    long presentMs() {
        return Math.max(clock.highestMs(), clock.nowMs());
    }

    void observe(long timestampMs) {
        if (timestampMs > horizonMs.getAsLong()) {
            return;
        }
        clock.observe(timestampMs);
        // A window below may have moved the clock past this record, and only what it has seen counts as held.
        clock.recall(Math.min(timestampMs, clock.nowMs()));
        if (believesAtOnce && !clock.isLimited()) {
            clock.resumeAt(timestampMs);
        }
    }
}
