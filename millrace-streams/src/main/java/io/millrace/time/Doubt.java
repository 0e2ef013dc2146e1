package io.millrace.time;

/**
 * The rules for one clock's timestamps from the future. It believes them only once they are proved, and if that was a
 * mistake, the next record of the present takes it back.
 */
final class Doubt {
    /** What it takes to believe them. */
    enum Proof {
        /** That the task's input is known to be that far. */
        INPUT,

        /** That nothing has contradicted them for a moment. One record that ends a test's input then closes its windows. */
        SILENCE,
        /** Either of those. */
        EITHER,

        /** That they have gone on for long. Closed windows can open again, but what a store expires is lost. */
        PERSISTENCE;

        boolean takesInput() {
            return this == INPUT || this == EITHER;
        }

        boolean takesSilence() {
            return this == SILENCE || this == EITHER;
        }
    }

    private static final long SILENCE_MS = 2_000;

    /** For timestamps beyond the tolerance, which are more likely to be wrong. */
    private static final long FAR_SILENCE_MS = 5_000;

    /** For a task with a backlog, which may hold records of the present. */
    private static final long BACKLOG_MS = 30_000;

    private static final long PERSISTENCE_MS = 300_000;

    /** A run of so many records does not wait, since a store may have to keep them all on the heap. */
    private static final int LONG_RUN = 100_000;

    private static final int SIMULATED_LONG_RUN = 10;

    private final EventClock clock;
    private Horizon horizon = Horizon.NONE;
    private Proof proof = Proof.INPUT;

    /** A record that is behind the clock by no more than this still counts. */
    private long graceMs;

    /** The clock's highest timestamp that is not from the future. */
    private long lastPresentMs = EventClock.UNKNOWN;

    /** The highest that it has not believed. */
    private long doubtedMs = EventClock.UNKNOWN;

    // The run of those that no record of the present has followed.
    private int run;
    private long runFirstMs;
    private long runHighestMs;
    private long runBeganAtMs;

    /** Whether the run comes of a record that its partition doubts too. Only that one sees all that could disprove it. */
    private boolean inherited;

    Doubt(EventClock clock) {
        this.clock = clock;
    }

    void judgeBy(Horizon judge, Proof needed, long toleratedMs) {
        horizon = judge;
        proof = needed;
        graceMs = toleratedMs;
    }

    boolean isFuture(long timestampMs) {
        return timestampMs > horizon.presentMs;
    }

    private boolean isAhead() {
        return isFuture(Math.max(clock.nowMs(), clock.highestMs()));
    }

    /** Takes a timestamp, and returns whether the clock is to count it as seen. */
    boolean admits(long timestampMs) {
        return (doubtedMs == EventClock.UNKNOWN && !horizon.inFuture && !isFuture(timestampMs) && !isAhead())
                || judge(timestampMs);
    }

    private boolean judge(long timestampMs) {
        boolean stored = proof == Proof.PERSISTENCE;
        notePresent();
        // The start of a future record's window may be in the present, and would expire the windows of a backlog.
        if (!isFuture(timestampMs) && !(stored && horizon.inFuture)) {
            // A store sees the start of a window, which stays the same from record to record.
            if (timestampMs > lastPresentMs - (stored ? 1 : 0) || horizon.isCurrent(timestampMs)) {
                returnTo(timestampMs, stored);
            }
            return true;
        }
        if (timestampMs <= clock.highestMs()) {
            return true;
        }
        if (isPlausible(timestampMs) && (isAhead() || !stored)) {
            contradict();
            return true;
        }
        boolean alone = clock.highestMs() == EventClock.UNKNOWN;
        add(timestampMs);
        // Two records vouch only for the earlier of them.
        clock.recall(
                isProved()
                        ? runHighestMs
                        : alone && run > 1 && (proof == Proof.PERSISTENCE || takesSilence())
                                ? runFirstMs
                                : EventClock.UNKNOWN);
        return isPlausible(timestampMs) && (timestampMs <= clock.highestMs() || isFuture(clock.highestMs()));
    }

    private void notePresent() {
        lastPresentMs = isAhead() ? lastPresentMs : clock.highestMs();
    }

    /** A result that the future itself has let out must count, but disproves nothing: the clock will go there again. */
    private void returnTo(long timestampMs, boolean stored) {
        boolean disproves = stored || !horizon.isFlushing();
        long aheadMs = Math.max(clock.highestMs(), doubtedMs);
        lastPresentMs = Math.max(lastPresentMs, timestampMs);
        if (disproves) {
            contradict();
        }
        // A limit may have stopped a store in the present, but still beyond all of its rows that are.
        if (isAhead()
                && clock.nowMs() > (stored ? lastPresentMs : horizon.presentMs)
                && clock.nowMs() - timestampMs > graceMs) {
            // Under a watermark, the way back to where the present had been is for that to allow.
            clock.takeBack(stored || clock.isLimited() ? timestampMs : lastPresentMs);
            clock.recall(stored ? timestampMs : lastPresentMs);
            if (!disproves && isFuture(aheadMs)) {
                add(aheadMs);
            }
        }
    }

    /** A stream that is in the future may go on by the tolerance. */
    boolean isPlausible(long timestampMs) {
        return !isFuture(timestampMs)
                || (proof.takesInput() && timestampMs <= horizon.inputMs)
                || (isFuture(clock.highestMs()) && timestampMs - clock.highestMs() <= horizon.toleranceMs);
    }

    /** Ends the run. A slow partition's records do not disprove a fast one's, for which the input may yet vouch. */
    private void contradict() {
        run = 0;
        doubtedMs = proof.takesInput() ? doubtedMs() : EventClock.UNKNOWN;
    }

    void drop() {
        run = 0;
        doubtedMs = EventClock.UNKNOWN;
    }

    void add(long timestampMs) {
        if (run == 0) {
            runFirstMs = timestampMs;
            runHighestMs = timestampMs;
            runBeganAtMs = horizon.wallMs;
            inherited = horizon.inFuture && !isFuture(horizon.inputMs);
        }
        run = Math.min(run + 1, LONG_RUN);
        runHighestMs = Math.max(runHighestMs, timestampMs);
        doubtedMs = Math.max(doubtedMs, timestampMs);
        horizon.doubts = true;
    }

    long doubtedMs() {
        return doubtedMs > clock.highestMs() ? doubtedMs : EventClock.UNKNOWN;
    }

    /** What a restart is to go on doubting. It could not tell that a run had ended, and silence would then prove it. */
    long committedMs() {
        return run > 0 || !proof.takesSilence() ? doubtedMs() : EventClock.UNKNOWN;
    }

    private boolean takesSilence() {
        return proof.takesSilence() && !inherited;
    }

    /** When silence will have proved the run, by the wall clock. */
    long provedAtMs() {
        if (!takesSilence() || run == 0 || runHighestMs <= clock.highestMs()) {
            return Long.MAX_VALUE;
        }
        return horizon.simulated
                ? 0
                : runBeganAtMs
                        + (horizon.behind ? BACKLOG_MS : horizon.isFar(runFirstMs) ? FAR_SILENCE_MS : SILENCE_MS);
    }

    private boolean isProved() {
        if (proof != Proof.PERSISTENCE) {
            return horizon.wallMs >= provedAtMs();
        }
        return run > 0
                && runHighestMs - runFirstMs > PERSISTENCE_MS
                && (horizon.wallMs - runBeganAtMs > PERSISTENCE_MS
                        || run >= (horizon.simulated ? SIMULATED_LONG_RUN : LONG_RUN));
    }

    /** Has the clock take as seen what is now proved, or what the input is known to have reached. Returns whether that is anything. */
    boolean reconsider(long reachedMs) {
        long beforeMs = clock.highestMs();
        if (doubtedMs != EventClock.UNKNOWN) {
            notePresent();
            if (proof.takesInput() && (isFuture(reachedMs) || reachedMs >= doubtedMs)) {
                clock.recall(Math.min(reachedMs, doubtedMs));
            }
            boolean vouched = proof == Proof.EITHER && inherited && run > 0 && isFuture(reachedMs);
            clock.recall(vouched || isProved() ? runHighestMs : EventClock.UNKNOWN);
            if (doubtedMs() == EventClock.UNKNOWN) {
                drop();
            }
        }
        return clock.highestMs() > beforeMs;
    }
}
