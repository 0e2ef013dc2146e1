package io.millrace.task;

import java.util.ArrayList;
import java.util.List;

/** What operators do between batches of records. A backlog makes it rarer, because there throughput counts for more than delay. */
final class Chores {
    private static final long CAUGHT_UP_MS = 50;
    private static final long BACKLOG_MS = 1_000;

    private final List<Runnable> actions = new ArrayList<>();
    private long doneAtMs;

    void add(Runnable action) {
        actions.add(action);
    }

    boolean areDue(long nowMs, boolean hasBacklog) {
        return !actions.isEmpty() && Math.abs(nowMs - doneAtMs) >= (hasBacklog ? BACKLOG_MS : CAUGHT_UP_MS);
    }

    void run(long nowMs) {
        doneAtMs = nowMs;
        actions.forEach(Runnable::run);
    }
}
