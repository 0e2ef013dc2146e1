package io.millrace.runtime.topics;

import io.millrace.plan.LogHistory;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/**
 * The values that a changelog's retention or compaction lag has while old data is replayed: whole days, and a few odd
 * milliseconds that say what is to be put back. The mark is set and overwritten with the value itself, so no crash can
 * part the two, and any instance can tell a raised value from one that an operator has set since.
 */
enum RaisedValue {
    /** Raised from the value with which the topic would be created. */
    FROM_USUAL(4_242),

    /** Raised from a value that {@link FormerSettings} holds. */
    FROM_NOTED(4_243);

    static final long DAY_MS = Duration.ofDays(1).toMillis();

    /** Live data can be this old, however little margin its topic has. */
    private static final long LIVE_MS = Duration.ofMinutes(10).toMillis();

    private final long markMs;

    RaisedValue(long markMs) {
        this.markMs = markMs;
    }

    static Optional<RaisedValue> of(long valueMs) {
        return Arrays.stream(values())
                .filter(kind -> valueMs > DAY_MS && valueMs % DAY_MS == kind.markMs)
                .findFirst();
    }

    /** Whether a value is enough for a store so far behind the wall clock, with half its margin or half a day to spare. */
    static boolean covers(long valueMs, LogHistory history, long behindMs) {
        long marginMs = Math.max(0, valueMs - history.retentionMs());
        return valueMs < 0 || behindMs <= Math.max(LIVE_MS, marginMs - Math.min(marginMs, DAY_MS) / 2);
    }

    /** The value for a store so far behind. It leaves one to two days to spare, so that it seldom has to grow. */
    long covering(LogHistory history, long behindMs) {
        long days = Durations.sum(history.spanMs(), behindMs) / DAY_MS + 2;
        return Math.min(days, Long.MAX_VALUE / DAY_MS - 1) * DAY_MS + markMs;
    }
}
