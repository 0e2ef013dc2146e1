package io.millrace.time;

import io.millrace.support.Durations;

/**
 * Tells a task's stray timestamps from its stream. One that is further ahead of both the wall clock and the stream than
 * the tolerance is doubted, until enough records in a row agree with it.
 */
public final class Horizon {
    /** Admits everything, and is never changed. */
    public static final Horizon NONE = new Horizon(Long.MAX_VALUE, false);

    /** Enough where there is nothing to contradict them: the stream has just begun, or is in the future already. */
    private static final int SHORT_RUN = 2;

    /** Enough if they also cover more time than the tolerance, which one batch from a wrong clock does not. */
    private static final int WIDE_RUN = 10;

    private static final int LONG_RUN = 1_000;

    private final long toleranceMs;
    private final boolean vouchedFor;
    private long wallMs;
    private long streamMs = EventClock.UNKNOWN;
    private long ceilingMs;

    /** Whether the current record can still be counted as a stray. */
    private boolean judging;

    /** Whether the current record is a stray. */
    private boolean inDoubt;

    private boolean lastWasDoubted;
    private int run;
    private long runStartMs;
    private volatile long strays;

    /** A stream is vouched for if upstream tasks say how far it is, so that a few records need not be believed. */
    public Horizon(long toleranceMs, boolean vouchedFor) {
        this.toleranceMs = toleranceMs;
        this.vouchedFor = vouchedFor;
        this.ceilingMs = toleranceMs;
    }

    /** Says that the wall clock has come at least this far. */
    public void wallClockReached(long nowMs) {
        wallMs = Math.max(wallMs, nowMs);
        raiseCeiling(wallMs);
    }

    /** Says that the stream has come at least this far. */
    public void streamReached(long timestampMs) {
        if (timestampMs > streamMs) {
            streamMs = timestampMs;
            raiseCeiling(timestampMs);
        }
    }

    private void raiseCeiling(long timeMs) {
        ceilingMs = Math.max(ceilingMs, Durations.sum(timeMs, toleranceMs));
    }

    /** Begins an input record, and returns whether its timestamp is plausible. */
    public boolean beginRecord(long timestampMs) {
        if (!lastWasDoubted) {
            run = 0;
        }
        lastWasDoubted = false;
        judging = true;
        inDoubt = false;
        boolean plausible = admits(timestampMs);
        if (plausible) {
            streamReached(timestampMs);
        }
        return plausible;
    }

    /** What follows, such as an update that leaves a cache, is no new evidence. */
    public void endRecord() {
        inDoubt = false;
        judging = false;
    }

    /** Asks without giving evidence. */
    public boolean isPlausible(long timestampMs) {
        return timestampMs <= ceilingMs;
    }

    /** Judges the current record's timestamp, or one that a processor has made of it. A record counts only once. */
    boolean admits(long timestampMs) {
        if (timestampMs > ceilingMs && judging) {
            doubt(timestampMs);
        }
        // The start of a stray's window may look plausible, and would expire the windows that are still open.
        return inDoubt ? timestampMs <= streamMs : isPlausible(timestampMs);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the task's thread writes.
    private void doubt(long timestampMs) {
        judging = false;
        run = Math.min(run + 1, LONG_RUN);
        if (run == 1) {
            runStartMs = timestampMs;
        } else if (isConvincing(timestampMs)) {
            // Two records vouch only for the earlier of them. A stream that keeps leaping is believed at its next leap.
            streamReached(run == SHORT_RUN ? Math.min(timestampMs, runStartMs) : timestampMs);
        }
        lastWasDoubted = !isPlausible(timestampMs);
        inDoubt = lastWasDoubted;
        if (lastWasDoubted) {
            strays++;
        }
    }

    private boolean isConvincing(long timestampMs) {
        if (run == LONG_RUN || vouchedFor) {
            return run == LONG_RUN;
        }
        boolean uncontradicted = streamMs == EventClock.UNKNOWN || streamMs - wallMs > toleranceMs;
        return uncontradicted || (run >= WIDE_RUN && timestampMs - runStartMs > toleranceMs);
    }

    /** How many records were doubted. For any thread. */
    public long strays() {
        return strays;
    }
}
