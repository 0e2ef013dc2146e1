package io.millrace.operator.join;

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

    boolean isClosed(long timestampMs, EventClock clock, long graceMs) {
        return clock.isClosed(shift(lastMs(timestampMs), 1), graceMs);
    }

    private static long shift(long timestampMs, long byMs) {
        return byMs > Long.MAX_VALUE - timestampMs ? Long.MAX_VALUE : Math.max(0, timestampMs + byMs);
    }
}
