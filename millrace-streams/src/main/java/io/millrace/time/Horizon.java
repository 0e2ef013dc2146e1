package io.millrace.time;

import io.millrace.support.Durations;

/** Where the present ends for one task, and how far beyond it the task's input is believed to be. */
public final class Horizon {
    /** Takes every timestamp for the present, and is never changed. */
    public static final Horizon NONE = new Horizon(0, Long.MAX_VALUE);

    /** Clocks that are kept in time differ by less than this. */
    public static final long SKEW_MS = 1_000;

    /** A record that is no older than this is current. */
    private static final long CURRENT_MS = 60_000;

    final long toleranceMs;
    private final long skewMs;

    /** Whether the wall clock is made up, so that it is no use to wait. */
    final boolean simulated;

    long wallMs;

    /** Later timestamps are from the future. */
    long presentMs;

    /** The time of the current record's partition. */
    long inputMs = EventClock.UNKNOWN;

    /** Whether the current record is from the future, so that what is derived from it is too. */
    boolean inFuture;

    /** Whether an operator is letting out what it held, because its clock has moved into the future between records. */
    boolean releasing;

    /** Whether the task had records left to process at its last pass. */
    boolean behind;

    /** Whether a clock has begun to doubt since this was last cleared. */
    boolean doubts;

    private Horizon(long toleranceMs, long skewMs) {
        this.toleranceMs = toleranceMs;
        this.skewMs = skewMs;
        this.simulated = skewMs != SKEW_MS;
        this.presentMs = skewMs;
    }

    /** Tests make their timestamps up from the time of day, so in the test driver the present lasts as long as the tolerance. */
    public static Horizon of(TimeSettings settings) {
        long toleranceMs = settings.futureToleranceMs();
        return new Horizon(toleranceMs, settings.oneTask() ? Durations.sum(toleranceMs, SKEW_MS + 1) : SKEW_MS);
    }

    /** Says that the wall clock has come at least this far. */
    public void wallClockReached(long nowMs) {
        wallMs = Math.max(wallMs, nowMs);
        presentMs = Durations.sum(wallMs, skewMs);
    }

    /** Begins an input record, and shows it to its partition's clock. */
    public void beginRecord(long timestampMs, EventClock partition) {
        inputMs = EventClock.UNKNOWN;
        inFuture = false;
        partition.observe(timestampMs);
        inputMs = partition.nowMs();
        inFuture = timestampMs > presentMs;
    }

    public void endRecord() {
        inFuture = false;
    }

    /** Whether what now passes was set off by a timestamp from the future, and so is no news of the present. */
    boolean isFlushing() {
        return inFuture || releasing;
    }

    /** Whether a timestamp is ahead of the wall clock by more than the tolerance. */
    public boolean isFar(long timestampMs) {
        return timestampMs - wallMs > toleranceMs;
    }

    boolean isCurrent(long timestampMs) {
        return wallMs - timestampMs <= CURRENT_MS;
    }
}
