package io.millrace.time;

import io.millrace.support.Durations;

/**
 * A time that follows an operator's clock, such as the end of its last closed window. It stays {@code lagMs} behind,
 * moves in multiples of {@code stepMs}, and is then shifted by {@code offsetMs}.
 */
public record Boundary(long lagMs, long stepMs, long offsetMs) {
    /** Never reaches any timestamp. */
    public static final Boundary NEVER = behind(Long.MAX_VALUE);

    public static Boundary behind(long lagMs) {
        return new Boundary(lagMs, 1, 0);
    }

    /** Where it is when the clock shows this time. No timestamp is before 0, which so stands for "nowhere yet". */
    public long at(long clockMs) {
        return clockMs < lagMs ? 0 : Durations.sum((clockMs - lagMs) / stepMs * stepMs, offsetMs);
    }

    /** The first time of the clock at which it has reached this timestamp. */
    long reaches(long timestampMs) {
        if (timestampMs <= 0) {
            return EventClock.UNKNOWN;
        }
        long aheadMs = Math.max(0, timestampMs - offsetMs);
        return Durations.sum(Durations.sum(aheadMs, Math.floorMod(-aheadMs, stepMs)), lagMs);
    }

    /** The last time of the clock at which it has not passed this timestamp. */
    long spares(long timestampMs) {
        long passesMs = timestampMs == Long.MAX_VALUE ? Long.MAX_VALUE : reaches(timestampMs + 1);
        return passesMs == Long.MAX_VALUE ? passesMs : Math.max(EventClock.UNKNOWN, passesMs - 1);
    }
}
