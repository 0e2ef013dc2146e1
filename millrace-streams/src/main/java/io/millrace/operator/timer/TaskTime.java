package io.millrace.operator.timer;

import io.millrace.node.OperatorContext;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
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

    /** For what goes by the wall clock, whose own time would close the windows of a replay. */
    long presentMs() {
        return Math.max(clock.highestMs(), clock.nowMs());
    }

    /** What is due by the wall clock will bear the {@link #presentMs present}, so no window below may pass that. */
    long heldByWallClockMs(Schedule byWallClock) {
        return byWallClock.firstMs() == Long.MAX_VALUE ? Long.MAX_VALUE : Math.max(0, presentMs());
    }

    void observe(long timestampMs) {
        if (timestampMs > horizonMs.getAsLong()) {
            return;
        }
        clock.observe(timestampMs);
        if (believesAtOnce && !clock.isLimited()) {
            clock.resumeAt(timestampMs);
        }
    }
}
