package io.millrace.runtime.worker;

import io.millrace.time.EventClock;

/**
 * Keeps a task that feeds a repartition topic from running far ahead, in event time, of one that has a backlog. All that
 * it sends ahead stays open downstream. The lead is counted in records, since those take the memory.
 */
final class Pace {
    /** A task may lead by one or two strides, which is about one fetch, so that tasks in step never wait. */
    static final int STRIDE_RECORDS = 50_000;

    /** A task that waits still gets a batch this often, so that a sibling that never catches up cannot starve it. */
    static final long TRICKLE_MS = 100;

    private int records;
    private long strideStartMs = EventClock.UNKNOWN;
    private long previousStrideStartMs = EventClock.UNKNOWN;
    private long ranAtMs;

    void processed(int count, long eventTimeMs, long nowMs) {
        ranAtMs = nowMs;
        records += count;
        if (records >= STRIDE_RECORDS) {
            records = 0;
            previousStrideStartMs = strideStartMs;
            strideStartMs = eventTimeMs;
        }
    }

    /** @param earliestMs the event time of the earliest sibling that has records to process */
    boolean mustWait(long earliestMs, long nowMs) {
        return previousStrideStartMs > earliestMs && Math.abs(nowMs - ranAtMs) < TRICKLE_MS;
    }
}
