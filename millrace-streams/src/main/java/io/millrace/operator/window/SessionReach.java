package io.millrace.operator.window;

import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import io.millrace.support.Durations;
import io.millrace.time.EventClock;

/**
 * Bounds the search for a record's sessions by the length of the longest. Sessions are filed by their end, so a record of
 * a slow upstream task would otherwise look into every segment that the fast ones have opened.
 */
final class SessionReach {
    /** To look into this many costs less than to measure the sessions from before the task started. */
    private static final int NEAR_SEGMENTS = 8;

    private final SessionRows rows;
    private final long segmentMs;
    private long longestMs;
    private boolean measured;

    SessionReach(SessionRows rows) {
        this.rows = rows;
        this.segmentMs = Math.max(
                1, Math.max(rows.spec().shape().segmentMs(), rows.spec().shape().retentionMs() / 2));
    }

    void note(long startMs, long endMs) {
        longestMs = Math.max(longestMs, endMs - startMs);
    }

    /** No session that starts by this time ends later. */
    long latestEndMs(long latestStartMs, EventClock clock) {
        if (!clock.isLimited()
                || clock.highestMs() <= latestStartMs
                || (clock.highestMs() - latestStartMs) / NEAR_SEGMENTS <= segmentMs) {
            return Long.MAX_VALUE;
        }
        if (!measured) {
            try (RowIterator all = rows.byEnd(0, Long.MAX_VALUE)) {
                all.forEachRemaining(session -> note(session.startMs(), session.endMs()));
            }
            measured = true;
        }
        return Durations.sum(latestStartMs, longestMs);
    }
}
