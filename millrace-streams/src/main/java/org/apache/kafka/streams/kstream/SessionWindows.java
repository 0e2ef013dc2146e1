package org.apache.kafka.streams.kstream;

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

    private SessionWindows(long gapMs, long graceMs) {
        this.gapMs = gapMs;
        this.graceMs = graceMs;
    }

    /** Sessions that close once event time is more than the gap past their last record. */
    public static SessionWindows ofInactivityGapWithNoGrace(Duration inactivityGap) {
        return ofInactivityGapAndGrace(inactivityGap, Duration.ZERO);
    }

    /** Sessions that take out-of-order records for a further {@code afterWindowEnd} once the gap has passed. */
    public static SessionWindows ofInactivityGapAndGrace(Duration inactivityGap, Duration afterWindowEnd) {
        return new SessionWindows(
                Durations.nonNegativeMillis(inactivityGap, "inactivityGap"),
                Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd"));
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
