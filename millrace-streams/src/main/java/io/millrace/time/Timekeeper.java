package io.millrace.time;

import io.millrace.time.TimeNode.Role;
import io.millrace.time.TimedOperator.Scope;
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

    private static final long FIRST_REPORT_MS = 10_000;

    private final TimedOperators operators;
    private final TimeFlow flow;
    private final Horizon horizon;
    private final TaskClocks clocks;
    private final List<? extends TimedInput> inputs;
    private final List<TimedOperator> all;
    private final TaskWatermarks watermarks;
    private final Pass pass;
    private final HeapRelief relief;
    private final @Nullable TableGate<?> gate;
    private final boolean listens;

    /** Whether any clock has a limit, or any result may be waited for. */
    private final boolean limits;

    private boolean hasProcessed;
    private long awaitedFromMs = Long.MAX_VALUE;

    /** When offsets upstream were last moved back. Negative until a report has said. */
    private long rewoundAtMs;

    /** Whether anything has happened that the last pass has not seen. */
    private boolean unsettled = true;

    private long believesAtMs = Long.MAX_VALUE;
    private long passedAtMs;

    /** Comes before the nodes start, since a processor may write as it does. */
    public Timekeeper(TimedOperators operators, List<? extends TimedInput> inputs, @Nullable TableGate<?> gate) {
        operators.start(inputs);
        this.operators = operators;
        this.flow = operators.flow;
        this.horizon = operators.horizon;
        this.clocks = operators.clocks;
        this.inputs = inputs;
        this.gate = gate;
        this.all = operators.all();
        this.watermarks = new TaskWatermarks(
                flow, inputs, all, operators.task.expiringStores().stream().anyMatch(TimedTask.Store::onHeap));
        this.pass = new Pass(operators, watermarks);
        this.relief = new HeapRelief(
                operators.task::unspillableBytes, Runtime.getRuntime().maxMemory(), all);
        this.listens = isAwaitedOrGated() || all.stream().anyMatch(operator -> flow.listeners.contains(operator.node));
        this.limits = listens || all.stream().anyMatch(operator -> operator.scope != Scope.NONE);
        this.rewoundAtMs = all.stream().anyMatch(operator -> operator.scope == Scope.APPLICATION) ? -1 : 0;
    }

    private boolean isAwaitedOrGated() {
        return gate != null
                || operators.nodes.stream()
                        .anyMatch(node -> node.role == Role.SINK && node.watched && node.anyAbove(TimeNode::holds));
    }

    /** Follows the start of the nodes. A store shows under its first user, unless a clock of that one speaks for it. */
    public void showMetrics() {
        Map<String, TimedOperator> byOwner = new LinkedHashMap<>();
        all.stream()
                .filter(each -> each.node.isProcessor()
                        ? each.scope != Scope.NONE
                        : each.node.operators.stream().allMatch(TimeNode::isProcessor))
                .forEach(each -> byOwner.putIfAbsent(each.owner, each));
        byOwner.forEach((owner, operator) -> operators.task.show(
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
                || operators.streamTimes.stream().anyMatch(time -> time.punctuations().shortestMs != Long.MAX_VALUE);
    }

    public void hear(TimeReport report) {
        if (!listens) {
            // It may be the last that its thread gets.
            return;
        }
        rewoundAtMs = operators.nodes.stream()
                .mapToLong(node -> report.rewinds.getOrDefault(node, 0L))
                .max()
                .orElse(0);
        watermarks.hear(report);
        if (gate != null) {
            gate.hear(report);
        }
    }

    /** Whether it must process nothing yet, because the records in its hops may be a replay. */
    public boolean awaitsReport(long nowMs) {
        awaitedFromMs = Math.min(awaitedFromMs, nowMs);
        return rewoundAtMs < 0 ? nowMs - awaitedFromMs < FIRST_REPORT_MS : rewoundAtMs > clocks.followedRewindMs;
    }

    private boolean mustRewind() {
        return rewoundAtMs > clocks.followedRewindMs && rewoundAtMs != TaskTimes.Rewinds.UNDECIDED;
    }

    /** Takes each record of the task, before it is processed. */
    public void observe(long timestampMs) {
        hasProcessed = true;
        unsettled = true;
        List<ProcessorTime> streamTimes = operators.streamTimes;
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
        if (horizon.doubts || mustRewind() || (limits && unsettled)) {
            return passedAtMs + PASS_MS;
        }
        return Math.min(believesAtMs, watermarks.looksItself() && isHeldBack() ? passedAtMs + LOOK_MS : Long.MAX_VALUE);
    }

    private boolean isHeldBack() {
        return all.stream().anyMatch(TimedOperator::isHeldBack);
    }

    /** Whether the next pass goes by where the task's partitions end. */
    public boolean needsEnds(long nowMs) {
        return (watermarks.looksItself() || horizon.doubts || believesAtMs != Long.MAX_VALUE) && nowMs >= nextPassMs();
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
        boolean rewinds = mustRewind();
        if (rewinds) {
            clocks.followedRewindMs = rewoundAtMs;
            inputs.stream()
                    .filter(input ->
                            flow.isHop(input.source(), input.partition().topic()))
                    .forEach(input -> input.clock().takeBack(EventClock.UNKNOWN));
            // Once records have come, some rows may be those of the replay.
            if (!hasProcessed) {
                operators.expireFirstRun();
            }
            operators.rewind();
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
        for (TimedOperator operator : all) {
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
        for (Doubt doubt : clocks.doubting()) {
            believed |= doubt.reconsider(reachedMs);
            believesAtMs = Math.min(believesAtMs, doubt.provedAtMs());
        }
        if (horizon.behind && believesAtMs != Long.MAX_VALUE) {
            believesAtMs = Math.min(believesAtMs, horizon.wallMs + LOOK_MS);
        }
        operators.written.forEach(clock -> clock.advanceTo(clock.highestMs()));
        return believed;
    }

    public void close() {
        relief.close();
    }
}
