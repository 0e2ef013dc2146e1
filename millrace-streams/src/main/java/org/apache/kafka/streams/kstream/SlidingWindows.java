package org.apache.kafka.streams.kstream;

import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Objects;

/**
 * Windows of one size that are aligned to records and include both bounds: there is one for each distinct set of a
 * key's records that lie within the time difference of each other.
 */
public final class SlidingWindows {
    private final long timeDifferenceMs;
    private final long graceMs;

    private SlidingWindows(long timeDifferenceMs, long graceMs) {
        this.timeDifferenceMs = timeDifferenceMs;
        this.graceMs = graceMs;
    }

    /** Windows that close as soon as event time passes their end. Records that come later are dropped. */
    public static SlidingWindows ofTimeDifferenceWithNoGrace(Duration timeDifference) throws IllegalArgumentException {
        return ofTimeDifferenceAndGrace(timeDifference, Duration.ZERO);
    }

    /** Windows that take out-of-order records until event time is more than {@code afterWindowEnd} past their end. */
    public static SlidingWindows ofTimeDifferenceAndGrace(Duration timeDifference, Duration afterWindowEnd)
            throws IllegalArgumentException {
        return new SlidingWindows(
                Durations.nonNegativeMillis(timeDifference, "timeDifference"),
                Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd"));
    }

    /** @deprecated Use {@link #ofTimeDifferenceAndGrace}. */
    @Deprecated
    public static SlidingWindows withTimeDifferenceAndGrace(Duration timeDifference, Duration grace)
            throws IllegalArgumentException {
        return ofTimeDifferenceAndGrace(timeDifference, grace);
    }

    public long timeDifferenceMs() {
        return timeDifferenceMs;
    }

    public long gracePeriodMs() {
        return graceMs;
    }

    @Override
    public boolean equals(Object o) {
        return o instanceof SlidingWindows other
                && timeDifferenceMs == other.timeDifferenceMs
                && graceMs == other.graceMs;
    }

    @Override
    public int hashCode() {
        return Objects.hash(timeDifferenceMs, graceMs);
    }

    @Override
    public String toString() {
        return "SlidingWindows{, sizeMs=" + timeDifferenceMs + ", graceMs=" + graceMs + "}";
    }
}
