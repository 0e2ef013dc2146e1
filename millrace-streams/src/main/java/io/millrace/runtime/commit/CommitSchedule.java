package io.millrace.runtime.commit;

import io.millrace.config.RuntimeSettings;
import java.util.function.BooleanSupplier;

/**
 * When a thread commits. All its tasks commit on one beat, which is slow on a backlog. In between, those commit for
 * which another task waits: for their repartition records, or for a watermark.
 */
public final class CommitSchedule {
    /** Each partition that a transaction touches costs the brokers a marker. A thread causes at most these a second. */
    private static final long MARKER_RATE = 2_500;
    /** Under exactly-once every result waits, and Kafka Streams causes about as many with 256 partitions. */
    private static final long EXACTLY_ONCE_MARKER_RATE = 4_000;

    /** The least time between two commits for the sake of waiting records. */
    private static final long RELAY_MS = 50;

    /** The same under exactly-once, where each output waits too, and a commit also empties the caches. */
    private static final long EXACTLY_ONCE_RELAY_MS = 80;

    /** A commit costs several requests, so few records wait longer: this long, divided by their number. */
    private static final long RELAY_RECORD_MS = 400;

    private static final long MAX_RELAY_MS = 200;

    /** Many records wait longer too, and share one commit's cost: this long for each that comes in a millisecond. */
    private static final long BUSY_RELAY_MS = 10;

    private static final long MAX_BUSY_RELAY_MS = 100;

    /** For a watermark. */
    private static final long AWAITED_MS = 500;

    /** On a backlog, windows downstream stay open for as many records as one commit brings. */
    private static final long BACKLOG_RELAY_MS = 200;

    /** A task with state and a backlog merges more of its writes the longer it waits. */
    private static final long STATEFUL_BACKLOG_RELAY_MS = 2_000;

    /** For each record a millisecond that reaches its stores, a thread that has caught up waits this long between commits. */
    private static final long MERGE_MS = 700;

    private static final long MAX_MERGE_MS = 10_000;

    private final RuntimeSettings settings;
    private long allAtMs;
    private long awaitedAtMs;
    private long anyAtMs;
    private long processedAtMs;
    private long markerPauseMs;

    public CommitSchedule(RuntimeSettings settings, long nowMs) {
        this.settings = settings;
        restart(nowMs);
    }

    public void processed(long nowMs) {
        processedAtMs = nowMs;
    }

    /** Starts the next beat, as all tasks are sealed. An idle thread does so too, so that the beat is kept. */
    public void restart(long nowMs) {
        allAtMs = nowMs;
        awaitedAtMs = nowMs;
    }

    /** Notes that some tasks have been sealed. */
    public void began(long nowMs) {
        anyAtMs = nowMs;
        markerPauseMs = 0;
    }

    public void committed(int markers) {
        markerPauseMs = markers * 1_000L / (settings.exactlyOnce() ? EXACTLY_ONCE_MARKER_RATE : MARKER_RATE);
    }

    /** How long the markers of the last transaction rule out another, unless memory needs it. */
    public long markerPauseMs(long nowMs) {
        return remainingMs(anyAtMs, markerPauseMs, nowMs);
    }

    /** How long until the beat of a thread that has caught up. Not positive if that has passed. */
    public long untilBeatMs(long nowMs) {
        return remainingMs(allAtMs, settings.caughtUpCommitMs(), nowMs);
    }

    /** Takes the count of records that tasks with stores have processed since they were sealed. */
    public boolean areAllDue(long nowMs, long statefulRecords, BooleanSupplier caughtUp) {
        // Tasks that wait for one another, or are paused, have a backlog but are not working it off.
        return untilBeatMs(nowMs) <= 0
                && (remainingMs(allAtMs, settings.backlogCommitMs(), nowMs) <= 0
                        || nowMs - processedAtMs >= settings.caughtUpCommitMs()
                        || (hasMergedEnough(nowMs, statefulRecords) && caughtUp.getAsBoolean()));
    }

    /** A commit writes each changed row to its changelog and to the output, so the busier the stores, the more waiting saves. */
    private boolean hasMergedEnough(long nowMs, long statefulRecords) {
        long sinceMs = nowMs - allAtMs;
        return settings.exactlyOnce() || sinceMs >= MAX_MERGE_MS || sinceMs * sinceMs >= MERGE_MS * statefulRecords;
    }

    /**
     * How long until the tasks with waiting records commit.
     *
     * @param sinceMs when the one that has waited longest was last sealed
     * @param stateful whether all of them have stores
     */
    public long untilRelayMs(long nowMs, long sinceMs, int records, boolean caughtUp, boolean stateful) {
        if (records == 0 || (settings.exactlyOnce() && settings.commitIntervalIsSet())) {
            return Long.MAX_VALUE;
        }
        long leastMs = settings.exactlyOnce()
                ? EXACTLY_ONCE_RELAY_MS
                : Math.max(RELAY_MS, Math.min(MAX_BUSY_RELAY_MS, (long) Math.sqrt((double) BUSY_RELAY_MS * records)));
        return caughtUp
                ? remainingMs(anyAtMs, Math.max(leastMs, Math.min(MAX_RELAY_MS, RELAY_RECORD_MS / records)), nowMs)
                : remainingMs(sinceMs, stateful ? STATEFUL_BACKLOG_RELAY_MS : BACKLOG_RELAY_MS, nowMs);
    }

    /** Whether the tasks that watermarks wait for are to commit now. If so, their interval starts again. */
    public boolean takeAwaitedTurn(long nowMs) {
        boolean due = remainingMs(awaitedAtMs, AWAITED_MS, nowMs) <= 0
                && !(settings.exactlyOnce() && settings.commitIntervalIsSet());
        if (due) {
            awaitedAtMs = nowMs;
        }
        return due;
    }

    /** A clock that was set back ends every interval. */
    private static long remainingMs(long sinceMs, long intervalMs, long nowMs) {
        return nowMs < sinceMs ? 0 : intervalMs - (nowMs - sinceMs);
    }
}
