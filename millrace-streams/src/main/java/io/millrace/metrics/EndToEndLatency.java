package io.millrace.metrics;

/**
 * The ages of the records that end at one node. They include the time spent on them, so they are taken when the batch
 * ends, at the cost of one reading of the clock for all.
 */
public final class EndToEndLatency {
    private final Tally ages;
    private long count;

    /** May wrap around, which the difference to the time undoes. */
    private long sumMs;

    private long oldestMs = Long.MAX_VALUE;
    private long newestMs = Long.MIN_VALUE;

    EndToEndLatency(Tally ages) {
        this.ages = ages;
    }

    public void add(long timestampMs) {
        count++;
        sumMs += timestampMs;
        oldestMs = Math.min(oldestMs, timestampMs);
        newestMs = Math.max(newestMs, timestampMs);
    }

    boolean isEmpty() {
        return count == 0;
    }

    void endBatch(long nowMs) {
        ages.add(count, (double) (count * nowMs - sumMs), (double) (nowMs - newestMs), (double) (nowMs - oldestMs));
        count = 0;
        sumMs = 0;
        oldestMs = Long.MAX_VALUE;
        newestMs = Long.MIN_VALUE;
    }
}
