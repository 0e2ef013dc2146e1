package io.millrace.runtime.topics;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells, round by round, how far behind the wall clock one changelog's slowest writer is. Once any task has reached the
 * present, one that stands still is idle rather than behind. Otherwise a partition that falls silent would let all the
 * others grow for ever.
 */
final class ReplayProgress {
    /** For so many rounds after its time has last moved, a task is not taken for idle. */
    static final int QUIET_ROUNDS = 4;

    private static final long PRESENT_MS = RaisedValue.DAY_MS / 2;

    /** What a task has committed. Its times are negative before its first record. */
    record Writer(int partition, long streamTimeMs, long storeTimeMs, boolean hasUnread) {}

    /**
     * What the changelog must cover.
     *
     * @param mayGrow false if the figure is only a reason not to lower the value
     */
    record Need(long behindMs, boolean mayGrow) {}

    private record Seen(long storeTimeMs, long round) {}

    private final Map<Integer, Seen> lastMoves = new HashMap<>();
    private long round;

    Need next(List<Writer> writers, long nowMs) {
        round++;
        boolean live = writers.stream().anyMatch(writer -> isPresent(writer, nowMs));
        boolean certain = true;
        long slowestMs = nowMs;
        for (Writer writer : writers) {
            Seen seen = lastMoves.merge(
                    writer.partition(),
                    new Seen(writer.storeTimeMs(), round),
                    (before, now) -> before.storeTimeMs() == now.storeTimeMs() ? before : now);
            boolean hasBacklog = writer.hasUnread() && !isPresent(writer, nowMs);
            if (writer.storeTimeMs() < 0) {
                // It may have raised the value for its first commit, which is still to come.
                certain &= !hasBacklog;
            } else if (!live || hasBacklog || round - seen.round() < QUIET_ROUNDS) {
                slowestMs = Math.min(slowestMs, writer.storeTimeMs());
            }
        }
        return certain ? new Need(nowMs - slowestMs, !live) : new Need(nowMs, /* mayGrow= */ false);
    }

    private static boolean isPresent(Writer writer, long nowMs) {
        return writer.streamTimeMs() >= nowMs - PRESENT_MS;
    }
}
