package org.apache.kafka.streams.kstream.internals;

import org.apache.kafka.streams.kstream.Window;

/** A window that includes its start and never ends. */
public class UnlimitedWindow extends Window {
    public UnlimitedWindow(long startMs) {
        super(startMs, Long.MAX_VALUE);
    }

    @Override
    public boolean overlap(Window other) {
        if (getClass() != other.getClass()) {
            throw new IllegalArgumentException("Cannot compare an unlimited window with a " + other.getClass());
        }
        return true;
    }
}
