package org.apache.kafka.streams.kstream;

import io.millrace.compat.OldGrace;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Objects;

/**
 * Windows that follow a key's activity: records no further apart than the gap share a session, and a record that
 * bridges two sessions merges them.
 */
public final class SessionWindows {
    private final long gapMs;
    private final long graceMs;
    private final boolean graceSettled;

    private SessionWindows(long gapMs, long graceMs, boolean graceSettled) {
        this.gapMs = gapMs;
        this.graceMs = graceMs;
        this.graceSettled = graceSettled;
    }

    /** Sessions that close once event time is more than the gap past their last record. */
    public static SessionWindows ofInactivityGapWithNoGrace(Duration inactivityGap) {
        return ofInactivityGapAndGrace(inactivityGap, Duration.ZERO);
    }

    /** Sessions that take out-of-order records for a further {@code afterWindowEnd} once the gap has passed. */
    public static SessionWindows ofInactivityGapAndGrace(Duration inactivityGap, Duration afterWindowEnd) {
        return new SessionWindows(
                Durations.nonNegativeMillis(inactivityGap, "inactivityGap"),
                Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd"),
                true);
    }

    /**
     * Sessions that take out-of-order records until a day after their last record.
     *
     * @deprecated Use {@link #ofInactivityGapAndGrace}.
     */
    @Deprecated
    public static SessionWindows with(Duration inactivityGap) {
        long gapMs = Durations.millis(inactivityGap, "inactivityGap");
        if (gapMs <= 0) {
            throw new IllegalArgumentException("The gap must be at least 1 ms, but is " + gapMs + " ms.");
        }
        return new SessionWindows(gapMs, OldGrace.defaultMs(gapMs), false);
    }

    /**
     * The same sessions with another grace period. For those that come from {@link #with}.
     *
     * @deprecated Use {@link #ofInactivityGapAndGrace}.
     */
    @Deprecated
    public SessionWindows grace(Duration afterWindowEnd) throws IllegalArgumentException {
        OldGrace.requireOpen(graceSettled);
        return new SessionWindows(gapMs, Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd"), false);
    }

    public long gracePeriodMs() {
        return graceMs;
    }

    /** The gap in milliseconds. */
    public long inactivityGap() {
        return gapMs;
    }

    @Override
    public boolean equals(Object o) {
        return o instanceof SessionWindows other && gapMs == other.gapMs && graceMs == other.graceMs;
    }

    @Override
    public int hashCode() {
        return Objects.hash(gapMs, graceMs);
    }

    @Override
    public String toString() {
        return "SessionWindows{gapMs=" + gapMs + ", graceMs=" + graceMs + "}";
    }
}
