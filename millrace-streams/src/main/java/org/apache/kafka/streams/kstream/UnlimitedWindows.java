package org.apache.kafka.streams.kstream;

import io.millrace.support.Durations;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.kstream.internals.UnlimitedWindow;

/** One window that begins at a fixed instant and never closes. Earlier records belong to no window. */
public final class UnlimitedWindows extends Windows<UnlimitedWindow> {
    public final long startMs;

    private UnlimitedWindows(long startMs) {
        this.startMs = startMs;
    }

    /** The window that begins at the epoch. */
    public static UnlimitedWindows of() {
        return new UnlimitedWindows(0);
    }

    /** The window that begins at {@code start}, which must not lie before the epoch. */
    public UnlimitedWindows startOn(Instant start) throws IllegalArgumentException {
        long newStartMs = Durations.millis(start, "start");
        if (newStartMs < 0) {
            throw new IllegalArgumentException("A window cannot start before the epoch, but start is " + start + ".");
        }
        return new UnlimitedWindows(newStartMs);
    }

    @Override
    public Map<Long, UnlimitedWindow> windowsFor(long timestamp) {
        Map<Long, UnlimitedWindow> windows = new HashMap<>();
        if (timestamp >= startMs) {
            windows.put(startMs, new UnlimitedWindow(startMs));
        }
        return windows;
    }

    @Override
    public long size() {
        return Long.MAX_VALUE;
    }

    @Override
    public long gracePeriodMs() {
        return NO_GRACE_PERIOD;
    }

    @Override
    public boolean equals(Object o) {
        return o instanceof UnlimitedWindows other && startMs == other.startMs;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(startMs);
    }

    @Override
    public String toString() {
        return "UnlimitedWindows{startMs=" + startMs + "}";
    }
}
