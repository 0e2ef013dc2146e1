package io.millrace.runtime;

import java.util.function.BooleanSupplier;

/** When a thread that has uncommitted work commits it. */
final class CommitSchedule {
    private final Settings settings;
    private long lastMs;
    private long processedAtMs;

    CommitSchedule(Settings settings, long nowMs) {
        this.settings = settings;
        this.lastMs = nowMs;
    }

    void processed(long nowMs) {
        processedAtMs = nowMs;
    }

    /** Starts the next interval. An idle thread does so too, so that intervals keep their beat. */
    void restart(long nowMs) {
        lastMs = nowMs;
    }

    /** How long until the shorter interval ends. Not positive if it has, or if the clock was set back. */
    long remainingMs(long nowMs) {
        return nowMs < lastMs ? 0 : settings.caughtUpCommitMs() - (nowMs - lastMs);
    }

    boolean isDue(long nowMs, BooleanSupplier caughtUp) {
        // Tasks that wait for one another, or are paused, have a backlog but are not working it off.
        return remainingMs(nowMs) <= 0
                && (nowMs < lastMs
                        || nowMs - lastMs >= settings.backlogCommitMs()
                        || nowMs - processedAtMs >= settings.caughtUpCommitMs()
                        || caughtUp.getAsBoolean());
    }

    /**
     * A commit during a rebalance is refused, or may meet a new generation and be aborted. It waits, unless its
     * transaction would time out.
     */
    boolean isDueDespiteRebalance(long nowMs) {
        return nowMs - lastMs >= settings.rebalanceCommitMs();
    }
}
