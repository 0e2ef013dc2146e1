package io.millrace.time;

/** How far event time has advanced for one operator or store. Never moves back. */
public final class EventClock {
    /** The time of a clock that has seen nothing. Records' timestamps are never negative. */
    public static final long UNKNOWN = -1;

    private long nowMs = UNKNOWN;
    private long limitMs = Long.MAX_VALUE;

    /** Until another limit is set, later times count as this one. */
    public void limitTo(long timestampMs) {
        limitMs = timestampMs;
    }

    public void observe(long timestampMs) {
        nowMs = Math.max(nowMs, Math.min(timestampMs, limitMs));
    }

    /** Moves on to a time that is known to have been reached, whatever the limit. */
    public void advanceTo(long timestampMs) {
        nowMs = Math.max(nowMs, timestampMs);
    }

    public long nowMs() {
        return nowMs;
    }

    /** The time up to which windows are closed, given how long they wait for records that are out of order. */
    public long closeTimeMs(long graceMs) {
        return nowMs - graceMs;
    }

    /** Whether a window that ends before {@code endMs}, exclusive, takes no more records. */
    public boolean isClosed(long endMs, long graceMs) {
        return endMs <= closeTimeMs(graceMs);
    }

    /** The earliest time that a store with this retention still keeps. */
    public long oldestRetainedMs(long retentionMs) {
        return nowMs - retentionMs + 1;
    }
}
