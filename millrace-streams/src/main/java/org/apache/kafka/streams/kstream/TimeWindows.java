package org.apache.kafka.streams.kstream;

import io.millrace.compat.OldGrace;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.streams.kstream.internals.TimeWindow;

/**
 * Windows of one size, aligned to the epoch, that include their start and exclude their end. They are back to back
 * (tumbling) unless {@link #advanceBy} makes them overlap (hopping).
 */
public final class TimeWindows extends Windows<TimeWindow> {
    public final long sizeMs;
    public final long advanceMs;
    private final long graceMs;
    private final boolean graceSettled;

    private TimeWindows(long sizeMs, long advanceMs, long graceMs, boolean graceSettled) {
        if (sizeMs <= 0) {
            throw new IllegalArgumentException("The window size must be at least 1 ms, but is " + sizeMs + " ms.");
        }
        if (advanceMs <= 0 || advanceMs > sizeMs) {
            throw new IllegalArgumentException(
                    "The advance must be between 1 ms and the window size of %d ms, but is %d ms."
                            .formatted(sizeMs, advanceMs));
        }
        this.sizeMs = sizeMs;
        this.advanceMs = advanceMs;
        this.graceMs = graceMs;
        this.graceSettled = graceSettled;
    }

    /** Tumbling windows that close as soon as event time reaches their end. Records that come later are dropped. */
    public static TimeWindows ofSizeWithNoGrace(Duration size) throws IllegalArgumentException {
        return ofSizeAndGrace(size, Duration.ZERO);
    }

    /** Tumbling windows that take out-of-order records until event time is {@code afterWindowEnd} past their end. */
    public static TimeWindows ofSizeAndGrace(Duration size, Duration afterWindowEnd) throws IllegalArgumentException {
        long sizeMs = Durations.millis(size, "size");
        return new TimeWindows(sizeMs, sizeMs, Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd"), true);
    }

    /**
     * Tumbling windows that take out-of-order records until a day after their start.
     *
     * @deprecated Use {@link #ofSizeAndGrace}.
     */
    @Deprecated
    public static TimeWindows of(Duration size) throws IllegalArgumentException {
        long sizeMs = Durations.millis(size, "size");
        return new TimeWindows(sizeMs, sizeMs, OldGrace.defaultMs(sizeMs), false);
    }

    /**
     * The same windows with another grace period. For those that come from {@link #of} or {@link #advanceBy}.
     *
     * @deprecated Use {@link #ofSizeAndGrace}.
     */
    @Deprecated
    public TimeWindows grace(Duration afterWindowEnd) throws IllegalArgumentException {
        OldGrace.requireOpen(graceSettled);
        return new TimeWindows(sizeMs, advanceMs, Durations.nonNegativeMillis(afterWindowEnd, "afterWindowEnd"), false);
    }

    /** The same windows, with a new one starting every {@code advance}, which must not exceed the size. */
    public TimeWindows advanceBy(Duration advance) {
        return new TimeWindows(sizeMs, Durations.millis(advance, "advance"), graceMs, false);
    }

    /** The windows in order of their start. None starts before the epoch. */
    @Override
    public Map<Long, TimeWindow> windowsFor(long timestamp) {
        Map<Long, TimeWindow> windows = new LinkedHashMap<>();
        long firstStartMs = timestamp < sizeMs ? 0 : ((timestamp - sizeMs) / advanceMs + 1) * advanceMs;
        for (long startMs = firstStartMs; startMs <= timestamp; startMs += advanceMs) {
            windows.put(startMs, new TimeWindow(startMs, startMs + sizeMs));
        }
        return windows;
    }

    @Override
    public long size() {
        return sizeMs;
    }

    @Override
    public long gracePeriodMs() {
        return graceMs;
    }

    @Override
    public boolean equals(Object o) {
        return o instanceof TimeWindows other
                && sizeMs == other.sizeMs
                && advanceMs == other.advanceMs
                && graceMs == other.graceMs;
    }

    @Override
    public int hashCode() {
        return Objects.hash(sizeMs, advanceMs, graceMs);
    }

    @Override
    public String toString() {
        return "TimeWindows{, sizeMs=" + sizeMs + ", advanceMs=" + advanceMs + ", graceMs=" + graceMs + "}";
    }
}
