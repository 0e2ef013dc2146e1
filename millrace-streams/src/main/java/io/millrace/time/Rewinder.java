package io.millrace.time;

import io.millrace.time.TaskTimes.Rewinds;
import java.util.List;

/** Starts a task's clocks again when its own offsets, or those of a task upstream, have been moved back. */
final class Rewinder {
    private static final long FIRST_REPORT_MS = 10_000;

    private final TaskClocks clocks;
    private Rewinds followed;

    /** When offsets upstream were last moved back. Negative until a report has said. */
    private long reportedMs;

    private long awaitedFromMs = Long.MAX_VALUE;

    /** Once records have come, some rows may be those of the replay. */
    boolean hasProcessed;

    Rewinder(TaskClocks clocks, Rewinds resumed) {
        this.clocks = clocks;
        this.followed = resumed;
    }

    void start() {
        reportedMs = clocks.all().stream().anyMatch(each -> each.scope == NodeClock.Scope.APPLICATION) ? -1 : 0;
        if (followed.pending()) {
            restart(followed.upstreamMs());
        }
    }

    Rewinds rewinds() {
        return followed;
    }

    void hear(TimeReport report) {
        reportedMs = clocks.nodes.stream().mapToLong(report::rewoundAtMs).max().orElse(0);
    }

    /** Whether the task must process nothing yet, because the records in its hops may be a replay. */
    boolean isAwaited(long nowMs) {
        awaitedFromMs = Math.min(awaitedFromMs, nowMs);
        return reportedMs < 0 ? nowMs - awaitedFromMs < FIRST_REPORT_MS : reportedMs > followed.upstreamMs();
    }

    boolean isDue() {
        return reportedMs > followed.upstreamMs() && reportedMs != Rewinds.UNDECIDED;
    }

    void followUpstream(List<? extends TimedInput> inputs) {
        inputs.stream()
                .filter(clocks.flow::isHop)
                .forEach(input -> input.clock().takeBack(EventClock.UNKNOWN));
        restart(reportedMs);
    }

    private void restart(long upstreamMs) {
        followed = new Rewinds(followed.ownMs(), upstreamMs, false);
        StoreClocks stores = clocks.task.storeClocks();
        if (!hasProcessed) {
            for (NodeClock user : clocks.operators()) {
                // What the stores have kept for a silent partition, or in doubt of the future, would be counted twice.
                long highestMs = user.clock.highestMs();
                long timeMs = user.node.prompt
                        ? emittedMs(user)
                        : highestMs > clocks.horizon.presentMs ? user.clock.nowMs() : highestMs;
                user.node.timing.stores().forEach(store -> stores.expire(store, timeMs));
            }
        }
        for (NodeClock operator : clocks.operators()) {
            // What it has seen of the replay will not come a third time.
            // Its watermark keeps it from going there too soon.
            long seenMs = hasProcessed && operator.clock.isLimited() ? operator.clock.highestMs() : EventClock.UNKNOWN;
            operator.clock.takeBack(EventClock.UNKNOWN);
            operator.clock.recall(seenMs);
        }
        clocks.written.values().forEach(clock -> clock.takeBack(EventClock.UNKNOWN));
        clocks.streamTimes.forEach(time -> time.tookBack(EventClock.UNKNOWN));
        clocks.task.expiringStores().forEach(store -> stores.takeBack(store.name(), EventClock.UNKNOWN));
    }

    /** A window whose final result is still to come stays, since the replay need not be of all its inputs. */
    private long emittedMs(NodeClock user) {
        return user.node.sharers.stream()
                .mapToLong(sharer -> clocks.of(sharer).clock.nowMs())
                .reduce(Long.MAX_VALUE, Math::min);
    }
}
