package io.millrace.node;

import org.jspecify.annotations.Nullable;

/**
 * What a node has taken in and not yet passed on, and what that waits for. The console explains missing output by it.
 *
 * @param count how many wait, or {@link #UNCOUNTED}
 * @param clockMs the time on the clock that they go by, which is negative while event time has not started
 * @param firstMs when the first is due by that clock; for calls, when the oldest was made
 */
public record Hold(Cause cause, long count, long clockMs, long firstMs) {
    /** At least one. Counting them would take a scan. */
    public static final long UNCOUNTED = -1;

    public enum Cause {
        /** Results wait for event time to close their window. */
        WINDOW,
        /** Updates wait for event time to pass the time limit of a suppression. */
        TIME_LIMIT,
        /** Records without a partner wait for event time to close the window of a join. */
        JOIN_WINDOW,
        /** Records wait for event time to pass the grace period of a join with a table. */
        JOIN_GRACE,
        EVENT_TIME_TIMERS,
        WALL_CLOCK_TIMERS,
        /** Rows will be deleted for their age. */
        EVENT_TIME_EXPIRY,
        WALL_CLOCK_EXPIRY,
        /** A processor will be called. Only its own code knows whether it keeps anything until then. */
        STREAM_TIME_PUNCTUATOR,
        WALL_CLOCK_PUNCTUATOR,
        /** Records wait for their own asynchronous call, or for its turn. */
        CALLS_IN_FLIGHT,
        /** Records whose call has failed wait for the next attempt. */
        RETRIES,
        /** A source's records wait for another input of their task, which may have earlier ones. */
        OTHER_INPUT,
        /** A stream's records wait for the table that they are joined with. */
        TABLE
    }

    /** Is asked by the task's own thread, between records, and only while someone looks. It must change nothing. */
    @FunctionalInterface
    public interface Reporter {
        /** Null if nothing waits. */
        @Nullable
        Hold hold();
    }

    /** Null if nothing waits, which either a count of 0 or a first time of {@code Long.MAX_VALUE} says. */
    public static @Nullable Hold of(Cause cause, long count, long clockMs, long firstMs) {
        return count == 0 || firstMs == Long.MAX_VALUE ? null : new Hold(cause, count, clockMs, firstMs);
    }
}
