package io.millrace.time;

/**
 * How far event time has advanced for one operator or store: to the highest plausible timestamp that it has seen, but no
 * further than its limit. Never moves back.
 */
public final class EventClock {
    /** The time of a clock that has seen nothing. Records' timestamps are never negative. */
    public static final long UNKNOWN = -1;

    private long nowMs = UNKNOWN;
    private long highestMs = UNKNOWN;
    private long highestDoubtedMs = UNKNOWN;
    private long limitMs = Long.MAX_VALUE;
    private boolean limited;
    private Horizon horizon = Horizon.NONE;

    /** From now on, a timestamp that this horizon does not admit moves nothing. */
    public void judgeBy(Horizon judge) {
        horizon = judge;
    }

    /** Catches up with what it has seen as far as the new limit allows. A lower limit does not take it back. */
    public void limitTo(long timestampMs) {
        limitMs = timestampMs;
        limited = true;
        advanceTo(Math.min(highestMs, limitMs));
    }

    /** Drops the limit, and forgets what was seen beyond it. */
    public void lift() {
        highestMs = nowMs;
        limitMs = Long.MAX_VALUE;
        limited = false;
    }

    /** Whether it waits for a watermark, so that where it stands at a given record depends on the speed of other tasks. */
    public boolean isLimited() {
        return limited;
    }

    public void observe(long timestampMs) {
        if (timestampMs <= nowMs) {
            return;
        }
        if (timestampMs <= highestMs || horizon.admits(timestampMs)) {
            recall(timestampMs);
            advanceTo(Math.min(timestampMs, limitMs));
        } else {
            highestDoubtedMs = Math.max(highestDoubtedMs, timestampMs);
        }
    }

    /** Takes a timestamp as seen, without moving until a limit is next set. */
    public void recall(long timestampMs) {
        highestMs = Math.max(highestMs, timestampMs);
    }

    /** Takes what it has doubted as seen after all, if the stream is now known to have come that far. */
    public void reconsider(long reachedMs) {
        if (highestDoubtedMs <= reachedMs) {
            recall(highestDoubtedMs);
        }
    }

    /** Moves on to a time that is known to have been reached, whatever the limit. */
    public void advanceTo(long timestampMs) {
        nowMs = Math.max(nowMs, timestampMs);
    }

    public long nowMs() {
        return nowMs;
    }

    /** The highest plausible timestamp that it has seen. */
    public long highestMs() {
        return highestMs;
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
