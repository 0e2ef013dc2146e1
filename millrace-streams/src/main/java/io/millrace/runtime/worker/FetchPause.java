package io.millrace.runtime.worker;

/**
 * Keeps a thread from fetching while all its inputs that have a backlog are full. A fetch for only the others would wait
 * at the broker, and no further one can go there until it returns, by when the full queues would have run dry.
 */
final class FetchPause {
    /** A thread that has processed nothing for this long may be waiting for the very inputs that have caught up. */
    private static final long STALL_MS = 20;

    /** A queue that stays full for this long will also outlast most of a fetch's wait. */
    private static final long MAX_MS = 200;

    private static final long NEVER = Long.MAX_VALUE;

    private long processedAtMs;
    private long fullSinceMs = NEVER;
    private boolean on;

    void processed(long nowMs) {
        processedAtMs = nowMs;
    }

    void update(boolean backlogIsFull, long nowMs) {
        fullSinceMs = backlogIsFull ? Math.min(fullSinceMs, nowMs) : NEVER;
        on = backlogIsFull && nowMs - fullSinceMs < MAX_MS && Math.abs(nowMs - processedAtMs) < STALL_MS;
    }

    boolean isOn() {
        return on;
    }
}
