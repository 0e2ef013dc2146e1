package io.millrace.time;

import io.millrace.time.NodeClock.Scope;
import io.millrace.time.TimeNode.Role;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides when a task's clocks get a {@link Pass}. Those that have a limit move only then, between records. */
public final class Timekeeper {
    /** The least pause between two passes that no report has asked for. */
    private static final long PASS_MS = 20;

    /** The pause while only the silence of a partition can move a clock. */
    private static final long LOOK_MS = 250;

    private final TaskClocks clocks;
    private final TimeFlow flow;
    private final Horizon horizon;
    private final Rewinder rewinder;
    private final List<? extends TimedInput> inputs;
    private final List<NodeClock> all;
    private final TaskWatermarks watermarks;
    private final Pass pass;
    private final HeapRelief relief;
    private final @Nullable TableGate<?> gate;
    private final boolean listens;

    /** Whether any clock has a limit, or any result may be waited for. */
    private final boolean limits;

    /** Whether anything has happened that the last pass has not seen. */
    private boolean unsettled = true;

    private long believesAtMs = Long.MAX_VALUE;
    private long passedAtMs;

    /** Comes before the nodes start, since a processor may write as it does. */
    public Timekeeper(TaskClocks clocks, List<? extends TimedInput> inputs, @Nullable TableGate<?> gate) {
        clocks.start(inputs);
        this.clocks = clocks;
        this.flow = clocks.flow;
        this.horizon = clocks.horizon;
        this.rewinder = clocks.rewinder;
        this.inputs = inputs;
        this.gate = gate;
        this.all = clocks.all();
        this.watermarks = new TaskWatermarks(
                flow, inputs, all, clocks.task.expiringStores().stream().anyMatch(TimedTask.Store::onHeap));
        this.pass = new Pass(clocks, watermarks);
        this.relief = new HeapRelief(
                clocks.task::unspillableBytes, Runtime.getRuntime().maxMemory(), all);
        this.listens = isAwaitedOrGated() || all.stream().anyMatch(operator -> flow.listeners.contains(operator.node));
        // A clock may have been held back before a restart by something that is gone, such as a deleted topic.
        this.limits = listens || isHeldBack() || all.stream().anyMatch(operator -> operator.scope != Scope.NONE);
    }

    private boolean isAwaitedOrGated() {
        return gate != null
                || clocks.nodes.stream()
                        .anyMatch(node -> node.role == Role.SINK && node.watched && node.anyAbove(TimeNode::holds));
    }

    /** Follows the start of the nodes. A store shows under its first user, unless a clock of that one speaks for it. */
    public void showMetrics() {
        Map<String, NodeClock> byOwner = new LinkedHashMap<>();
        all.stream()
                .filter(each -> each.node.isProcessor()
                        ? each.scope != Scope.NONE
                        : each.node.operators.stream().allMatch(TimeNode::isProcessor))
                .forEach(each -> byOwner.putIfAbsent(each.owner, each));
        byOwner.forEach((owner, operator) -> clocks.task.show(
                owner,
                operator.clock::nowMs,
                operator.clock::highestMs,
                () -> operator.isHeldBack() ? watermarks.heldBy(operator) : ""));
    }

    /** Whether it waits for {@link #hear}. */
    public boolean listens() {
        return listens;
    }

    /** Whether results wait for those reports, here or further down. Otherwise they only let rows expire. */
    public boolean holdsResults() {
        return isAwaitedOrGated()
                || all.stream().anyMatch(operator -> operator.scope == Scope.APPLICATION && operator.node.holds())
                || clocks.streamTimes.stream().anyMatch(time -> time.punctuations().shortestMs != Long.MAX_VALUE);
    }

    public void hear(TimeReport report) {
        if (!listens) {
            // It may be the last that its thread gets.
            return;
        }
        rewinder.hear(report);
        watermarks.hear(report);
        if (gate != null) {
            gate.hear(report);
        }
    }

    /** Whether it must process nothing yet, because the records in its hops may be a replay. */
    public boolean awaitsReport(long nowMs) {
        return rewinder.isAwaited(nowMs);
    }

    /** Takes each record of the task, before it is processed. */
    public void observe(long timestampMs) {
        rewinder.hasProcessed = true;
        unsettled = true;
        List<ProcessorTime> streamTimes = clocks.streamTimes;
        for (int i = 0; i < streamTimes.size(); i++) {
            streamTimes.get(i).observe(timestampMs);
        }
    }

    /** Says that a cache or a punctuator may have given the operators records. */
    public void unsettle() {
        unsettled = true;
    }

    /** The wall-clock time at which a pass is next due, unless a report comes first. */
    public long nextPassMs() {
        if (horizon.doubts || rewinder.isDue() || (limits && unsettled)) {
            return passedAtMs + PASS_MS;
        }
        return Math.min(believesAtMs, watermarks.looksItself() && isHeldBack() ? passedAtMs + LOOK_MS : Long.MAX_VALUE);
    }

    private boolean isHeldBack() {
        return all.stream().anyMatch(NodeClock::isHeldBack);
    }

    /** Whether the next pass goes by where the task's partitions end. */
    public boolean needsEnds(long nowMs) {
        return (watermarks.looksItself() || horizon.doubts || believesAtMs != Long.MAX_VALUE) && nowMs >= nextPassMs();
    }

    /** Null unless a clock waits to hear from the brokers where the task's partitions end. */
    public @Nullable EndsListener awaitedEnds() {
        EndsListener listener = watermarks.awaitedEnds();
        return listener != null && isHeldBack() ? listener : null;
    }

    public boolean isDue(long nowMs) {
        return watermarks.takeReport()
                || nowMs >= nextPassMs()
                || nowMs < passedAtMs
                || (flow.settings.oneTask() && nextPassMs() != Long.MAX_VALUE);
    }

    /** Whether a pass must follow the emptying of the caches at a commit, since it empties none for running results. */
    public boolean passesAtCommit() {
        return !flow.settings.oneTask()
                && all.stream()
                        .anyMatch(each -> each.node.cacheAbove
                                && !each.node.prompt
                                && each.scope != Scope.NONE
                                && each.isHeldBack());
    }

    /**
     * Returns whether any clock has moved.
     *
     * @param flushed whether the caches have just been emptied
     */
    public boolean pass(long nowMs, boolean flushed) {
        boolean rewinds = rewinder.isDue();
        if (rewinds) {
            rewinder.followUpstream(inputs);
        }
        boolean believes = reconsider();
        watermarks.look(nowMs);
        passedAtMs = nowMs;
        unsettled = true;
        unsettled = pass.run(flushed, relief.isNeeded()) || rewinds || believes;
        return unsettled;
    }

    /** Has the clocks believe what they now may of the future. Returns whether any does. */
    private boolean reconsider() {
        horizon.behind = inputs.stream().anyMatch(input -> input.end() < 0 || input.offset() < input.end());
        boolean believed = false;
        long reportedMs = watermarks.furthestMs();
        long reachedMs = reportedMs;
        // Behind the application's own topic, a result that was held may follow a record from the future and disprove
        // it there.
        for (NodeClock operator : all) {
            reachedMs =
                    Math.max(reachedMs, watermarks.report().at(operator.node).furthestMs());
        }
        for (TimedInput input : inputs) {
            believed |= input.clock().doubt().reconsider(reportedMs);
            input.clock().advanceTo(input.clock().highestMs());
            reachedMs = Math.max(reachedMs, input.clock().nowMs());
        }
        horizon.doubts = false;
        believesAtMs = Long.MAX_VALUE;
        for (Doubt doubt : clocks.doubts.values()) {
            believed |= doubt.reconsider(reachedMs);
            believesAtMs = Math.min(believesAtMs, doubt.provedAtMs());
        }
        if (horizon.behind && believesAtMs != Long.MAX_VALUE) {
            believesAtMs = Math.min(believesAtMs, horizon.wallMs + LOOK_MS);
        }
        clocks.written.values().forEach(clock -> clock.advanceTo(clock.highestMs()));
        return believed;
    }

    public void close() {
        relief.close();
    }
}
