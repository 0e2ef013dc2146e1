package io.millrace.time;

import io.millrace.support.Durations;
import io.millrace.time.NodeClock.Scope;
import java.util.HashMap;
import java.util.List;

/**
 * Moves the clocks of a task once, by one rule: a clock goes to the highest timestamp that it has seen, but not past
 * the watermark, nor so far that a result which is still held above it would be late.
 *
 * <p>It goes down the nodes as a record would, so each operator lets out what is due before those below it move, and
 * stores expire last.
 */
final class Pass {
    private final TaskClocks clocks;
    private final TaskWatermarks watermarks;
    private final TimeSettings settings;
    private final TimedTask task;
    private boolean unlimited;

    Pass(TaskClocks clocks, TaskWatermarks watermarks) {
        this.clocks = clocks;
        this.watermarks = watermarks;
        this.settings = clocks.flow.settings;
        this.task = clocks.task;
    }

    /**
     * Returns whether any clock has moved.
     *
     * @param flushed whether the caches have just been emptied
     * @param withoutLimits see {@link HeapRelief}
     */
    boolean run(boolean flushed, boolean withoutLimits) {
        unlimited = withoutLimits;
        Demand demand = new Demand(
                node -> Demand.Need.of(node, watermarkMs(clocks.of(node)), sharedReachMs(node)),
                watermarks.report()::need,
                clocks::isRetimed);
        boolean moved = false;
        for (NodeClock operator : clocks.operators()) {
            Demand.Need need =
                    settings.watermarks() && operator.node.holds() ? demand.below(operator.node) : Demand.Need.NONE;
            moved |= move(operator, need, flushed && !moved);
            if (moved && settings.oneTask()) {
                // What it has let out may have a topic to pass before it reaches the others.
                return true;
            }
        }
        for (NodeClock store : clocks.stores) {
            moved |= expire(store);
        }
        return moved;
    }

    private boolean move(NodeClock operator, Demand.Need need, boolean flushed) {
        EventClock clock = operator.clock;
        long limitMs = limitMs(operator);
        long demandedMs = demandedMs(operator, need, limitMs);
        // An update that waits in a cache above must arrive before its time has passed.
        if (operator.node.cacheAbove && !flushed && !task.isSealed()) {
            if (!unlimited && !operator.node.prompt && operator.scope != Scope.NONE && !settings.oneTask()) {
                // Running results lose nothing by waiting for the commit, which empties the caches anyway.
                return false;
            }
            if (operator.scope != Scope.NONE || Math.max(demandedMs, reachMs(operator)) > clock.nowMs()) {
                long aimMs =
                        Math.max(demandedMs, Math.min(limitMs, Math.max(reachMs(operator), operator.inputTimeMs())));
                if (operator.crosses(operator.flushedForMs, aimMs)) {
                    task.emitCached();
                    // What came out may be the first to show that timestamps change above it.
                    limitMs = limitMs(operator);
                    demandedMs = demandedMs(operator, need, limitMs);
                }
                operator.flushedForMs = aimMs;
            }
        }
        long beforeMs = clock.nowMs();
        long untilMs = Math.max(demandedMs, Math.min(limitMs, reachMs(operator)));
        clocks.horizon.releasing = untilMs > clocks.horizon.presentMs;
        operator.advanceTo(untilMs, task);
        clocks.horizon.releasing = false;
        boolean wasAtWatermark = operator.atWatermark;
        operator.atWatermark =
                !operator.node.holds() || clock.nowMs() >= Math.min(clock.highestMs(), watermarkMs(operator));
        return clock.nowMs() > beforeMs || operator.atWatermark != wasAtWatermark;
    }

    private long demandedMs(NodeClock operator, Demand.Need need, long limitMs) {
        long releasesMs = operator.releasesMs(need);
        return releasesMs > operator.clock.nowMs() ? Math.min(releasesMs, sparingMs(operator, limitMs)) : releasesMs;
    }

    private boolean expire(NodeClock store) {
        List<TimeNode> users = store.node.operators;
        // While its writer's input is quiet, a reader's watermark may run on. The writer's windows are still open.
        long usersMs = users.stream()
                .map(clocks::of)
                .filter(user -> !user.node.isProcessor() || user.scope != Scope.NONE)
                .mapToLong(user -> user.clock.nowMs())
                .max()
                .orElse(Long.MAX_VALUE);
        EventClock before = task.storeClocks().of(store.node.clock());
        long untilMs = Math.min(unlimited ? before.highestMs() : limitMs(store), usersMs);
        for (TimeNode user : users) {
            if (user.sharers.size() > 1) {
                // The fastest of them must not expire the window of a result that is held above another.
                untilMs = Math.min(untilMs, sparingMs(clocks.of(user), untilMs));
            }
        }
        if (untilMs >= 0
                && before.highestMs() <= clocks.horizon.presentMs
                && users.stream().anyMatch(TimeNode::isProcessor)) {
            // A processor may file its rows under times that are ahead of its input's.
            // Those of the future expire nothing.
            untilMs = Durations.sum(untilMs, Math.max(0, before.highestMs() - store.inputTimeMs()));
        }
        untilMs = Math.min(untilMs, before.highestMs());
        store.clock.takeBack(before.nowMs());
        store.clock.recall(before.highestMs());
        store.clock.advanceTo(Math.max(before.nowMs(), untilMs));
        if (untilMs > before.nowMs()) {
            task.storeClocks().limit(store.node.clock(), untilMs);
        }
        return untilMs > before.nowMs();
    }

    /** How far a clock would be without a limit. */
    private long reachMs(NodeClock operator) {
        return Math.max(operator.clock.highestMs(), idleMs(operator));
    }

    private long sharedReachMs(TimeNode node) {
        long reachMs = EventClock.UNKNOWN;
        for (TimeNode sharer : node.sharers) {
            reachMs = Math.max(reachMs, reachMs(clocks.of(sharer)));
        }
        return reachMs;
    }

    private long idleMs(NodeClock operator) {
        return watermarks.report().at(operator.node).idleMs();
    }

    private long watermarkMs(NodeClock operator) {
        Laggard laggard = watermarks.of(operator);
        operator.heldBy = laggard.name();
        return operator.node.closes() && operator.scope != Scope.NONE && operator.node.anyAbove(clocks::isRetimed)
                ? Math.max(
                        operator.retimed(
                                laggard.timeMs(),
                                watermarks.report().at(operator.node).furthestMs(),
                                clocks.horizon.presentMs),
                        idleMs(operator))
                : laggard.timeMs();
    }

    private long limitMs(NodeClock operator) {
        if (unlimited) {
            return operator.clock.highestMs();
        }
        long watermarkMs = watermarkMs(operator);
        return Math.min(watermarkMs, sparingMs(operator, watermarkMs));
    }

    /** How far a clock can go without making late what is held upstream. */
    private long sparingMs(NodeClock operator, long watermarkMs) {
        TimeNode node = operator.node;
        if (operator.scope == Scope.NONE) {
            return Long.MAX_VALUE;
        }
        long heldMs =
                clocks.heldAbove(node).and(watermarks.report().at(node).held()).fromMs();
        if (!node.closes() && heldMs != Long.MAX_VALUE) {
            // Stream time and stores make nothing come out, so they wait no longer than the watermark explains.
            heldMs = Math.max(heldMs, node.heldFromAt(watermarkMs, new HashMap<>()));
        }
        return node.timing.closes().spares(heldMs);
    }
}
