package org.apache.kafka.streams.kstream;

import java.util.Map;

/** A rule that gives the fixed windows of any timestamp. Extend it for windows of your own, such as calendar days. */
public abstract class Windows<W extends Window> {
    protected static final long DEPRECATED_DEFAULT_24_HR_GRACE_PERIOD = 24 * 60 * 60 * 1000L;
    protected static final long NO_GRACE_PERIOD = 0L;

    protected Windows() {}

    /** Every window that contains the timestamp, keyed by its start. */
    public abstract Map<Long, W> windowsFor(long timestamp);

    /** The length of a window in milliseconds. */
    public abstract long size();

    /** For how many milliseconds of event time after its end a window still takes records. */
    public abstract long gracePeriodMs();
}
