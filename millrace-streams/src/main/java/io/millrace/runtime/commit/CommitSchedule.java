package io.millrace.runtime.commit;

import io.millrace.config.RuntimeSettings;
import java.util.function.BooleanSupplier;

/** When a thread that has uncommitted work commits it. */
public final class CommitSchedule {
    /** How often tasks that watermarks wait for commit on their own. A transaction cannot be split, and is short anyway. */
    private static final long AWAITED_COMMIT_MS = 500;

    private final RuntimeSettings settings;
    private long lastMs;
    private long awaitedAtMs;
    private long processedAtMs;

    public CommitSchedule(RuntimeSettings settings, long nowMs) {
        this.settings = settings;
        restart(nowMs);
    }

    public void processed(long nowMs) {
        processedAtMs = nowMs;
    }

    /** Starts the next interval. An idle thread does so too, so that intervals keep their beat. */
    public void restart(long nowMs) {
        lastMs = nowMs;
        awaitedAtMs = nowMs;
    }

    /** The next interval counts from the start of the commit, but leaves at least half of itself for processing. */
    public void committed(long startMs, long endMs) {
        restart(Math.min(endMs, Math.max(startMs, endMs - settings.caughtUpCommitMs() / 2)));
    }

    /** Whether the tasks that watermarks wait for are to commit now, ahead of the others. If so, their interval starts again. */
    public boolean takeAwaitedTurn(long nowMs) {
        boolean due = !settings.exactlyOnce() && Math.abs(nowMs - awaitedAtMs) >= AWAITED_COMMIT_MS;
        if (due) {
            awaitedAtMs = nowMs;
        }
        return due;
    }

    /** How long until the shorter interval ends. Not positive if it has, or if the clock was set back. */
    public long remainingMs(long nowMs) {
        return nowMs < lastMs ? 0 : settings.caughtUpCommitMs() - (nowMs - lastMs);
    }

    public boolean isDue(long nowMs, BooleanSupplier caughtUp) {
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
    public boolean isDueDespiteRebalance(long nowMs) {
        return nowMs - lastMs >= settings.rebalanceCommitMs();
    }
}
