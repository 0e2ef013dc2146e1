package io.millrace.operator.join;

import io.millrace.support.Durations;
import io.millrace.time.EventClock;

/**
 * How far in time the partners of a record may lie. Either distance may be negative, but not their sum.
 *
 * @param beforeMs how much earlier than a left record its partners may be
 * @param afterMs how much later
 */
record JoinSpan(long beforeMs, long afterMs) {
    /** The same span as the records of this side see it. */
    JoinSpan seenFrom(Side side) {
        return side == Side.LEFT ? this : new JoinSpan(/* beforeMs= */ afterMs, /* afterMs= */ beforeMs);
    }

    long firstMs(long timestampMs) {
        return shift(timestampMs, -beforeMs);
    }

    long lastMs(long timestampMs) {
        return shift(timestampMs, afterMs);
    }

    /** The latest timestamp whose partners would all be late. */
    long lastClosedMs(EventClock clock, long graceMs) {
        long closeTimeMs = clock.closeTimeMs(graceMs);
        if (closeTimeMs <= 0) {
            return EventClock.UNKNOWN;
        }
        return afterMs < 0 ? Durations.sum(closeTimeMs - 1, -afterMs) : closeTimeMs - 1 - afterMs;
    }

    private static long shift(long timestampMs, long byMs) {
        return byMs > Long.MAX_VALUE - timestampMs ? Long.MAX_VALUE : Math.max(0, timestampMs + byMs);
    }
}
