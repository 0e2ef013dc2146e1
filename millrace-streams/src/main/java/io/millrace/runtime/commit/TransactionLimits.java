package io.millrace.runtime.commit;

/**
 * How large a thread's next transaction may be, and how long it may take. The size follows the rate at which earlier
 * ones drained, so that under a quota or on a slow link each still ends well within its time-out. The commit thread
 * writes, and the processing thread reads.
 */
final class TransactionLimits {
    private static final long FIRST_BYTES = 4L << 20;
    /**
     * What the changelogs may gather while no transaction has been slow. An early commit would cost them the merging of
     * their writes, so a transaction that is larger than any before gets a longer time-out instead.
     */
    private static final long HOPEFUL_BYTES = 64L << 20;

    private static final long MIN_BYTES = 64L << 10;

    /** A quota lets a burst through at full speed, so a quick transaction proves little about a much larger one. */
    private static final int MAX_GROWTH = 4;

    /** A transaction should take this fraction of its time-out. */
    private static final int TIMEOUT_DIVISOR = 5;

    /** The brokers' default for {@code transaction.max.timeout.ms}. */
    private static final int USUAL_MAX_TIMEOUT_MS = 900_000;

    private final int usualTimeoutMs;
    private int maxTimeoutMs;
    private int timeoutMs;
    private volatile long maxBytes = FIRST_BYTES;
    private volatile boolean hopeful;

    TransactionLimits(int timeoutMs, boolean timeoutIsFixed) {
        this.usualTimeoutMs = timeoutMs;
        this.timeoutMs = timeoutMs;
        this.maxTimeoutMs = timeoutIsFixed ? timeoutMs : Math.max(timeoutMs, USUAL_MAX_TIMEOUT_MS);
        this.hopeful = !timeoutIsFixed;
    }

    /** What is known to drain in time. */
    long maxBytes() {
        return maxBytes;
    }

    long maxChangelogBytes() {
        return hopeful ? Math.max(HOPEFUL_BYTES, maxBytes) : maxBytes;
    }

    /** The time-out for the next transaction. */
    int timeoutMs(long bytes) {
        // Another time-out needs another producer, which takes a few hundred milliseconds.
        long multiple = bytes <= MAX_GROWTH * maxBytes ? 1 : bytes / (2 * maxBytes) + 1;
        timeoutMs = (int) Math.max(timeoutMs, Math.min(maxTimeoutMs, multiple * usualTimeoutMs));
        return timeoutMs;
    }

    void committed(long bytes, long tookMs) {
        long fittingBytes = fitting(bytes, tookMs);
        // A small transaction that was slow says nothing about size.
        hopeful &= fittingBytes >= Math.min(bytes, HOPEFUL_BYTES / 2) || bytes < MIN_BYTES;
        if (fittingBytes >= bytes) {
            maxBytes = Math.max(maxBytes, Math.min(fittingBytes, MAX_GROWTH * bytes));
        } else if (bytes >= MIN_BYTES) {
            maxBytes = Math.max(MIN_BYTES, fittingBytes);
        }
        // A process that dies within a transaction holds its readers up for the time-out, so a longer one does not
        // last.
        if (tookMs <= usualTimeoutMs / 2) {
            timeoutMs = usualTimeoutMs;
        }
    }

    /**
     * Learns from a transaction that has failed. One step of a task can make a transaction of any size, so a smaller
     * limit is not always enough.
     *
     * @return false if it outlasted its time-out and can get no longer one, so that sending it again is futile
     */
    boolean failed(long bytes, long tookMs) {
        if (tookMs < timeoutMs) {
            return true;
        }
        if (bytes >= MIN_BYTES) {
            hopeful = false;
            maxBytes = Math.min(maxBytes, Math.max(MIN_BYTES, fitting(bytes, tookMs)));
        }
        boolean grows = timeoutMs < maxTimeoutMs;
        timeoutMs = (int) Math.min(maxTimeoutMs, 2L * timeoutMs);
        return grows;
    }

    /** The brokers have refused a producer. Returns whether a longer time-out than the usual one may be why. */
    boolean refused() {
        if (timeoutMs == usualTimeoutMs) {
            return false;
        }
        timeoutMs = Math.max(usualTimeoutMs, timeoutMs / 2);
        maxTimeoutMs = timeoutMs;
        return true;
    }

    private long fitting(long bytes, long tookMs) {
        return (long) ((double) bytes * usualTimeoutMs / TIMEOUT_DIVISOR / Math.max(1, tookMs));
    }
}
