package org.apache.kafka.streams.kstream;

import io.millrace.support.HashCodes;
import java.time.Instant;

/** A span of event time, in milliseconds since the epoch. The subclass decides whether the end belongs to it. */
public abstract class Window {
    protected final long startMs;
    protected final long endMs;

    /** Throws {@link IllegalArgumentException} if the start is negative or the end lies before it. */
    public Window(long startMs, long endMs) throws IllegalArgumentException {
        if (startMs < 0) {
            throw new IllegalArgumentException("A window cannot start before time 0.");
        }
        if (endMs < startMs) {
            throw new IllegalArgumentException("A window cannot end before it starts.");
        }
        this.startMs = startMs;
        this.endMs = endMs;
    }

    public long start() {
        return startMs;
    }

    public long end() {
        return endMs;
    }

    public Instant startTime() {
        return Instant.ofEpochMilli(startMs);
    }

    public Instant endTime() {
        return Instant.ofEpochMilli(endMs);
    }

    /** Whether the two share an instant. The built-in windows refuse a window of another kind. */
    public abstract boolean overlap(Window other);

    /** Windows of different classes are never equal, because the same bounds mean different spans. */
    @Override
    @SuppressWarnings("EqualsGetClass")
    public boolean equals(Object o) {
        return o instanceof Window other
                && getClass() == other.getClass()
                && startMs == other.startMs
                && endMs == other.endMs;
    }

    @Override
    public int hashCode() {
        return HashCodes.pair(startMs, endMs);
    }

    @Override
    public String toString() {
        return "Window{startMs=" + startMs + ", endMs=" + endMs + "}";
    }
}
