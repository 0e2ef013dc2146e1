package org.apache.kafka.streams.kstream.internals;

import org.apache.kafka.streams.kstream.Window;

/** A window that includes its start and excludes its end. */
public class TimeWindow extends Window {
    public TimeWindow(long startMs, long endMs) throws IllegalArgumentException {
        super(startMs, endMs);
        if (startMs == endMs) {
            throw new IllegalArgumentException("A time window must end after it starts.");
        }
    }

    @Override
    public boolean overlap(Window other) throws IllegalArgumentException {
        if (getClass() != other.getClass()) {
            throw new IllegalArgumentException("Cannot compare a time window with a " + other.getClass());
        }
        return startMs < other.end() && other.start() < endMs;
    }
}
