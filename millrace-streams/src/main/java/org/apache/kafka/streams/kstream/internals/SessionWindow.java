package org.apache.kafka.streams.kstream.internals;

import org.apache.kafka.streams.kstream.Window;

/** A window from the first record of a session to its last, both included. */
public final class SessionWindow extends Window {
    public SessionWindow(long startMs, long endMs) throws IllegalArgumentException {
        super(startMs, endMs);
    }

    @Override
    public boolean overlap(Window other) throws IllegalArgumentException {
        if (!(other instanceof SessionWindow)) {
            throw new IllegalArgumentException("Cannot compare a session window with a " + other.getClass());
        }
        return startMs <= other.end() && other.start() <= endMs;
    }
}
