package io.millrace.kafka;

import java.util.concurrent.atomic.AtomicInteger;

/** Divides the heap among the stream threads of all instances, and says how much input each may hold. Safe for any thread. */
public final class InputBudget {
    public static final InputBudget OF_PROCESS =
            new InputBudget(Runtime.getRuntime().maxMemory());

    private static final long MIB = 1 << 20;
    private static final long MAX_FETCH_BYTES = 16 * MIB;
    private static final int MIN_POLL_RECORDS = 100;
    private static final int MAX_POLL_RECORDS = 2_000;

    /** Larger records make a poll overflow, which wastes some work. Allowing for them would make every poll short. */
    private static final int LARGE_RECORD_BYTES = 64 << 10;

    private final long heapBytes;
    private final AtomicInteger threads = new AtomicInteger();

    public InputBudget(long heapBytes) {
        this.heapBytes = heapBytes;
    }

    void addThreads(int change) {
        threads.addAndGet(change);
    }

    private long share() {
        return heapBytes / Math.max(1, threads.get());
    }

    /** With this much in its queues, a thread fetches only for those that are empty. */
    public long queueBytes() {
        return share() / 16;
    }

    /** The most that one poll should bring, after decompression. */
    public long pollBytes() {
        return share() / 8;
    }

    /** What a queue gets of a poll while its thread already holds {@link #pollBytes} that it cannot process. */
    public long rationBytes() {
        return Math.min(MIB, share() / 32);
    }

    /** For {@code fetch.max.bytes}. */
    int fetchBytes() {
        return (int) Math.max(MIB, Math.min(MAX_FETCH_BYTES, share() / 32));
    }

    /** For {@code max.poll.records}. */
    int pollRecords() {
        return (int) Math.max(MIN_POLL_RECORDS, Math.min(MAX_POLL_RECORDS, pollBytes() / LARGE_RECORD_BYTES));
    }
}
