package org.apache.kafka.streams.kstream;

import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;

/**
 * How close in time two records must be for a stream-stream join: a left record at time t meets the right records
 * from t - {@link #beforeMs} to t + {@link #afterMs}, both included.
 */
public class JoinWindows extends Windows<Window> {
    public final long beforeMs;
    public final long afterMs;

    /** Whether left and outer joins hold an unmatched record back until its window closes. */
    protected final boolean enableSpuriousResultFix;

    private final long graceMs;

    protected JoinWindows(JoinWindows joinWindows) {
        this(joinWindows.beforeMs, joinWindows.afterMs, joinWindows.graceMs, joinWindows.enableSpuriousResultFix);
    }

    private JoinWindows(long beforeMs, long afterMs, long graceMs, boolean enableSpuriousResultFix) {
        if (beforeMs + afterMs < 0) {
            throw new IllegalArgumentException(
                    "The size of a join window, %d ms before plus %d ms after, must not be negative or overflow a long."
                            .formatted(beforeMs, afterMs));
        }
        this.beforeMs = beforeMs;
        this.afterMs = afterMs;
        this.graceMs = graceMs;
        this.enableSpuriousResultFix = enableSpuriousResultFix;
    }

    /** Joins records up to {@code timeDifference} apart, and waits {@code afterWindowEnd} for out-of-order ones. */
    public static JoinWindows ofTimeDifferenceAndGrace(Duration timeDifference, Duration afterWindowEnd) {
        long differenceMs = Durations.nonNegativeMillis(timeDifference, "timeDifference");
        long graceMs = Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd");
        return new JoinWindows(differenceMs, differenceMs, graceMs, true);
    }

    /** Joins records up to {@code timeDifference} apart, and does not wait for out-of-order ones. */
    public static JoinWindows ofTimeDifferenceWithNoGrace(Duration timeDifference) {
        return ofTimeDifferenceAndGrace(timeDifference, Duration.ZERO);
    }

    /**
     * Windows whose size and grace add up to at least a day. Left and outer joins emit an unmatched record at once,
     * even if its partner is still to come.
     *
     * @deprecated use {@link #ofTimeDifferenceAndGrace} or {@link #ofTimeDifferenceWithNoGrace}
     */
    @Deprecated
    public static JoinWindows of(Duration timeDifference) throws IllegalArgumentException {
        long differenceMs = Durations.nonNegativeMillis(timeDifference, "timeDifference");
        long graceMs = Math.max(0, DEPRECATED_DEFAULT_24_HR_GRACE_PERIOD - 2 * differenceMs);
        return new JoinWindows(differenceMs, differenceMs, graceMs, false);
    }

    /** Sets how much earlier the right record may be. If negative, it must be at least that much later. */
    public JoinWindows before(Duration timeDifference) throws IllegalArgumentException {
        return new JoinWindows(
                Durations.millis(timeDifference, "timeDifference"), afterMs, graceMs, enableSpuriousResultFix);
    }

    /** Sets how much later the right record may be. If negative, it must be at least that much earlier. */
    public JoinWindows after(Duration timeDifference) throws IllegalArgumentException {
        return new JoinWindows(
                beforeMs, Durations.millis(timeDifference, "timeDifference"), graceMs, enableSpuriousResultFix);
    }

    /**
     * Sets the grace period of windows made by {@link #of}.
     *
     * @deprecated use {@link #ofTimeDifferenceAndGrace}
     */
    @Deprecated
    public JoinWindows grace(Duration afterWindowEnd) throws IllegalArgumentException {
        if (enableSpuriousResultFix) {
            throw new IllegalStateException("These windows already have a grace period. "
                    + "Pass it to ofTimeDifferenceAndGrace() instead of calling grace().");
        }
        return new JoinWindows(beforeMs, afterMs, Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd"), false);
    }

    /** Always throws: a join window moves with each record, so there is no fixed set to list. */
    @Override
    public Map<Long, Window> windowsFor(long timestamp) {
        throw new UnsupportedOperationException(
                "JoinWindows are relative to each record, so windowsFor() has no answer.");
    }

    @Override
    public long size() {
        return beforeMs + afterMs;
    }

    @Override
    public long gracePeriodMs() {
        return graceMs;
    }

    @Override
    public boolean equals(Object o) {
        return o instanceof JoinWindows other
                && beforeMs == other.beforeMs
                && afterMs == other.afterMs
                && graceMs == other.graceMs;
    }

    @Override
    public int hashCode() {
        return Objects.hash(beforeMs, afterMs, graceMs);
    }

    @Override
    public String toString() {
        return "JoinWindows{beforeMs=" + beforeMs + ", afterMs=" + afterMs + ", graceMs=" + graceMs + "}";
    }
}
