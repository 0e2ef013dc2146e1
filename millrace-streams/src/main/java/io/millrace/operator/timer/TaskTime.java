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

    /** @param firstDueMs the earliest event time at which the node may still send something */
    TaskTime(OperatorContext<?, ?> context, LongSupplier firstDueMs) {
        this.clock = context.clock(context.nodeName());
        this.believesAtOnce = context.isDriven();
        context.holdBy(clock, Holder.delaying(firstDueMs));
        // The node may be new to a task that has run before.
        clock.observe(context.currentStreamTimeMs());
    }

    /** It waits for results that are held above it, since those could cancel what is due. */
    static Timing timing(String node) {
        return Timing.delaying(node, Boundary.behind(0));
    }

    void observe(long timestampMs) {
        clock.observe(timestampMs);
        if (believesAtOnce && !clock.isLimited()) {
            clock.resumeAt(timestampMs);
        }
    }
}
