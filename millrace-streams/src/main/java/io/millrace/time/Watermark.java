package io.millrace.time;

/**
 * How far event time has come in a set of partitions, across all tasks.
 *
 * @param slowestMs the time of the slowest that is not quiet, or {@link #QUIET} if all are
 * @param furthestMs the highest plausible timestamp in any of them
 * @param idleMs the wall-clock time that counts as reached because all have been quiet for long, or {@link EventClock#UNKNOWN}
 * @param heldBy names the slowest; empty if all are quiet
 */
public record Watermark(long slowestMs, long furthestMs, long idleMs, String heldBy) {
    public static final long QUIET = Long.MAX_VALUE;

    /** The watermark of no partitions, which changes no other that it meets. */
    public static final Watermark EMPTY = new Watermark(QUIET, EventClock.UNKNOWN, Long.MAX_VALUE, "");

    /** The watermark of both sets together. */
    public Watermark meet(Watermark other) {
        return new Watermark(
                Math.min(slowestMs, other.slowestMs),
                Math.max(furthestMs, other.furthestMs),
                Math.min(idleMs, other.idleMs),
                other.slowestMs < slowestMs ? other.heldBy : heldBy);
    }

    /** The watermark below operators that hold records back for this long. */
    public Watermark delayedBy(long delayMs) {
        long delayedMs = slowestMs < delayMs ? EventClock.UNKNOWN : slowestMs - delayMs;
        return isQuiet() ? this : new Watermark(delayedMs, furthestMs, idleMs, heldBy);
    }

    public boolean isQuiet() {
        return slowestMs == QUIET;
    }

    /** The time to which quiet input moves clocks on, whatever they have seen. */
    public long floorMs() {
        return idleMs == Long.MAX_VALUE ? EventClock.UNKNOWN : idleMs;
    }

    /**
     * How far a clock may go. Quiet input frees only what it has sent: were the limit dropped, the first partition to
     * wake up would make the others late.
     */
    public long watermarkMs() {
        return Math.max(isQuiet() ? furthestMs : slowestMs, floorMs());
    }
}
