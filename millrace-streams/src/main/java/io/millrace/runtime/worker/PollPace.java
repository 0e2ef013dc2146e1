package io.millrace.runtime.worker;

/**
 * Spaces the polls of a busy thread whose results all wait for a commit. A fetch costs the thread and the broker as much
 * as dozens of records do, and a thread that has caught up would otherwise make one for each batch of each producer.
 */
final class PollPace {
    static final long PAUSE_MS = 20;

    private static final long SPAN_MS = 200;
    private static final long MIN_RECORDS_PER_MS = 4;

    private long spanStartMs;
    private long records;
    private boolean prompt;
    private boolean pauses;

    /** Takes the count of a turn's records, and whether any of them has led to an output that was sent at once. */
    void processed(long nowMs, int count, boolean sentAtOnce) {
        records += count;
        prompt |= sentAtOnce;
        pauses &= !sentAtOnce;
        long spanMs = Math.abs(nowMs - spanStartMs);
        if (spanMs >= SPAN_MS) {
            pauses = !prompt && records / spanMs >= MIN_RECORDS_PER_MS;
            spanStartMs = nowMs;
            records = 0;
            prompt = false;
        }
    }

    boolean pauses() {
        return pauses;
    }
}
