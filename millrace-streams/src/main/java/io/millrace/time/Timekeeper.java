package io.millrace.time;

import io.millrace.time.TimeNode.Role;
import io.millrace.time.TimedOperator.Scope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves the clocks of one task by one rule: a clock goes to the highest timestamp that it has seen, but not past the
 * watermark, nor so far that a result which is still held above it would be late.
 *
 * <p>Clocks that have such a limit move only in a <i>pass</i>, between records. It goes down the nodes as a record
 * would, so each operator lets out what is due before those below it move, and stores expire last.
 */
public final class Timekeeper {
    /** The least pause between two passes that no report has asked for. */
    private static final long PASS_MS = 20;

    /** The pause while only the silence of a partition can move a clock. */
    private static final long LOOK_MS = 250;

    private static final long FIRST_REPORT_MS = 10_000;

    /** What it needs of its task. */
    public interface Host {
        List<Store> expiringStores();

        /** Whether no cache can be holding an update. */
        boolean isSealed();

        void emitCached();

        void runBetweenRecords(String node, long timeMs, Runnable action);

        /** Shows a clock as metrics of a node. Any thread may call the suppliers. */
        void show(String node, LongSupplier nowMs, LongSupplier highestMs, Supplier<String> heldBy);
    }

    /**
     * A store whose rows expire by event time.
     *
     * @param user the first node that uses it
     */
    public record Store(String name, String user, boolean onHeap) {}

    private final TimeFlow flow;
    private final Host host;
    private final Horizon horizon;
    private final TaskClocks clocks;
    private final StoreClocks storeClocks;
    private final StoreTimes stores;
    private final List<TimeNode> nodes;

    /** Parents first. */
    private final Map<TimeNode, TimedOperator> operators = new LinkedHashMap<>();

    private final Map<TimeNode, ProcessorTime> processors = new HashMap<>();
    private final List<EventClock> written = new ArrayList<>();
    private final List<ProcessorTime> streamTimes = new ArrayList<>();

    /** Null until it has started. */
    private @Nullable TaskWatermarks watermarks;

    private List<? extends TimedInput> inputs = List.of();

    /** Whether any clock has a limit, or any result may be waited for. */
    private boolean limits;

    private long believesAtMs = Long.MAX_VALUE;

    private @Nullable TableGate<?> gate;
    private boolean mayBeRewound;
    private long awaitedFromMs = Long.MAX_VALUE;
    private int upstreamRewinds;
    private boolean listens;
    private boolean unsettled = true;
    private boolean waiting;
    private long passedAtMs;

    /** @param names of the task's nodes */
    public Timekeeper(
            TimeFlow flow,
            Collection<String> names,
            TaskTimes resumed,
            StoreClocks storeClocks,
            Horizon horizon,
            Host host) {
        this.flow = flow;
        this.host = host;
        this.horizon = horizon;
        this.clocks = new TaskClocks(resumed);
        this.storeClocks = storeClocks;
        this.stores = new StoreTimes(storeClocks);
        this.nodes = flow.nodes(names);
        storeClocks.start(horizon);
        for (TimeNode node : nodes) {
            if (node.role == Role.OPERATOR) {
                boolean streamTime = node.isProcessor() && node.watched && flow.listeners.contains(node);
                EventClock clock = streamTime || !node.isProcessor() ? clocks.clock(node.clock()) : new EventClock();
                judge(clock, node);
                operators.put(node, new TimedOperator(node, clock));
                if (node.isProcessor()) {
                    ProcessorTime time = new ProcessorTime(streamTime ? clock : null, () -> retimes(node.name));
                    processors.put(node, time);
                    if (streamTime) {
                        streamTimes.add(time);
                    }
                }
            }
        }
    }

    /** Timestamps that a processor may have made up have no partition to vouch for them. */
    private void judge(EventClock clock, TimeNode node) {
        Boundary closes = node.timing.closes();
        clock.judgeBy(
                horizon,
                node.anyAbove(TimeNode::isProcessor) && !node.isProcessor() ? Doubt.Proof.EITHER : Doubt.Proof.INPUT,
                closes.equals(Boundary.NEVER) ? 0 : closes.lagMs() - closes.offsetMs());
        clocks.trackDoubt(node.name, clock);
    }

    /** Decides what each clock waits for. Comes before the nodes start, since a processor may write as it does. */
    public <I extends TimedInput> @Nullable TableGate<I> start(List<I> inputs) {
        List<Store> expiring = host.expiringStores();
        for (TimedOperator operator : operators.values()) {
            place(operator, inputs);
            if (operator.scope != Scope.NONE) {
                operator.clock.limitTo(EventClock.UNKNOWN);
                catchUpWithStores(operator);
            }
            if (operator.node.timing.kind() == Timing.Kind.FINAL_OF_AGGREGATES) {
                operator.clock.lead(TimeFlow.aggregatesAbove(operator.node).stream()
                        .map(aggregate -> operator(aggregate).clock)
                        .toList());
            }
        }
        expiring.forEach(store -> start(store, inputs));
        List<TimedOperator> all = new ArrayList<>(operators.values());
        all.addAll(stores.limited);
        TableGate<I> tables = flow.gates.stream()
                .filter(each -> nodes.containsAll(each.waiting()))
                .map(each -> new TableGate<>(each, flow, inputs))
                .findFirst()
                .orElse(null);
        gate = tables;
        listens = tables != null
                || all.stream().anyMatch(operator -> flow.listeners.contains(operator.node))
                || nodes.stream().anyMatch(Timekeeper::mayBeAwaited);
        limits = listens || all.stream().anyMatch(operator -> operator.scope != Scope.NONE);
        watermarks = new TaskWatermarks(flow, inputs, all, expiring.stream().anyMatch(Store::onHeap));
        this.inputs = inputs;
        inputs.forEach(input -> clocks.trackDoubt(input.partition().toString(), input.clock()));
        if (clocks.isRewound()) {
            rewind();
        }
        mayBeRewound = operators.values().stream()
                .anyMatch(operator ->
                        operator.scope == Scope.APPLICATION && operator.clock.nowMs() != EventClock.UNKNOWN);
        return tables;
    }

    /** Has all clocks start again, for records that are replayed. */
    private void rewind() {
        for (TimedOperator operator : operators.values()) {
            long highestMs = operator.clock.highestMs();
            operator.clock.takeBack(EventClock.UNKNOWN);
            // Under a watermark it need not forget its records. What it holds then comes out even if the replay is
            // short.
            if (operator.scope == Scope.APPLICATION && highestMs <= horizon.presentMs) {
                operator.clock.recall(highestMs);
            }
        }
        written.forEach(clock -> clock.takeBack(EventClock.UNKNOWN));
        streamTimes.forEach(time -> time.tookBack(EventClock.UNKNOWN));
        host.expiringStores().forEach(store -> storeClocks.takeBack(store.name(), EventClock.UNKNOWN));
    }

    /** Whether it must process nothing yet: the first report may say that the records in its hops are a replay. */
    public boolean awaitsReport(long nowMs) {
        if (mayBeRewound || upstreamRewinds > clocks.upstreamRewinds) {
            awaitedFromMs = Math.min(awaitedFromMs, nowMs);
            mayBeRewound &= nowMs - awaitedFromMs < FIRST_REPORT_MS;
            return mayBeRewound || upstreamRewinds > clocks.upstreamRewinds;
        }
        return false;
    }

    private static boolean mayBeAwaited(TimeNode node) {
        return node.role == Role.SINK && node.watched && node.anyAbove(TimeNode::holds);
    }

    private void place(TimedOperator operator, List<? extends TimedInput> inputs) {
        TimeNode node = operator.node;
        TimeSettings settings = flow.settings;
        operator.inputs = settings.oneTask()
                ? inputs
                : inputs.stream()
                        .filter(input -> node.sources.contains(flow.node(input.source())))
                        .toList();
        if (node.isBehindHop() && !settings.oneTask()) {
            operator.scope = Scope.APPLICATION;
        } else if (settings.watermarks() && !node.isProcessor()) {
            boolean merges = operator.inputs.size() > 1 && settings.maxTaskIdleMs() >= 0 && !settings.oneTask();
            operator.scope = merges ? Scope.TASK : node.wouldLoseHeldResults() ? Scope.HELD : Scope.NONE;
        }
    }

    /** Kafka Streams commits no clocks. Windows that their store has expired must not open again, empty, under a watermark. */
    private void catchUpWithStores(TimedOperator operator) {
        if (!clocks.wasResumed(operator.node.clock())) {
            operator.node
                    .timing
                    .stores()
                    .forEach(store ->
                            operator.clock.advanceTo(storeClocks.of(store).nowMs()));
        }
    }

    private void start(Store store, List<? extends TimedInput> inputs) {
        TimeNode node = flow.store(store.name());
        if (node == null || !storeClocks.cover(store.name())) {
            return;
        }
        TimedOperator timed = new TimedOperator(node, new EventClock());
        timed.owner = store.user();
        place(timed, inputs);
        if (timed.scope != Scope.NONE) {
            stores.limit(timed);
        }
        clocks.trackStore(store.name(), () -> storeClocks.of(store.name()).nowMs());
    }

    /** Follows the start of the nodes. */
    public void showMetrics() {
        Map<String, TimedOperator> byOwner = new LinkedHashMap<>();
        operators.values().stream()
                .filter(operator -> !operator.node.isProcessor() || operator.scope != Scope.NONE)
                .forEach(operator -> byOwner.putIfAbsent(operator.owner, operator));
        stores.limited.stream()
                .filter(store -> store.node.operators.stream().allMatch(TimeNode::isProcessor))
                .forEach(store -> byOwner.putIfAbsent(store.owner, store));
        byOwner.forEach((owner, operator) -> {
            EventClock clock = operator.clock;
            TaskWatermarks all = watermarks;
            host.show(
                    owner,
                    clock::nowMs,
                    clock::highestMs,
                    () -> all == null || clock.nowMs() >= clock.highestMs() ? "" : all.heldBy(operator));
        });
    }

    private TimedOperator operator(TimeNode node) {
        return Objects.requireNonNull(operators.get(node));
    }

    private TimedOperator operator(EventClock clock) {
        return operators.values().stream()
                .filter(each -> each.clock.equals(clock))
                .findFirst()
                .orElseThrow();
    }

    /** The clock that the plan names, for a node that is starting. */
    public EventClock clock(String node, String name) {
        TimedOperator operator = operator(clocks.clock(name));
        if (operator.owner.equals(operator.node.name)) {
            operator.owner = node;
        }
        return operator.clock;
    }

    public void holdBy(EventClock clock, Holder holder) {
        operator(clock).holder = holder;
    }

    /** Null unless the node is a user's processor. */
    public @Nullable ProcessorTime processor(String name) {
        return processors.entrySet().stream()
                .filter(processor -> processor.getKey().name.equals(name))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }

    /** Notes that a source or a processor has changed a timestamp. */
    public void retimes(String name) {
        clocks.retimed.add(NameHash.of(name));
    }

    private boolean isRetimed(TimeNode node) {
        return node.isProcessor() && clocks.retimed.contains(node.hash);
    }

    /** Starts a sink. Returns the clock that is to see each timestamp that it writes, if one is needed. */
    public @Nullable EventClock sink(String name) {
        if (!flow.watches(name) || !flow.node(name).anyAbove(node -> node.holds() || node.isProcessor())) {
            return null;
        }
        TimeNode sink = flow.node(name);
        EventClock clock = new EventClock();
        clock.resumeAt(clocks.resumedSink(sink).writtenMs());
        judge(clock, sink);
        written.add(clock);
        clocks.trackSink(name, () -> new TaskTimes.Sink(clock.highestMs(), heldAboveMs(sink)));
        return clock;
    }

    public TaskTimes snapshot() {
        return clocks.snapshot();
    }

    /** Whether it waits for {@link #hear}. */
    public boolean listens() {
        return listens;
    }

    /** Whether results wait for those reports, here or further down. Otherwise they only let rows expire. */
    public boolean holdsResults() {
        return gate != null
                || nodes.stream().anyMatch(Timekeeper::mayBeAwaited)
                || operators.values().stream()
                        .anyMatch(operator -> operator.scope == Scope.APPLICATION && operator.node.holds())
                || streamTimes.stream().anyMatch(time -> time.punctuations().shortestMs != Long.MAX_VALUE);
    }

    public void hear(TimeReport report) {
        mayBeRewound = false;
        upstreamRewinds = nodes.stream()
                .mapToInt(node -> report.rewinds.getOrDefault(node, 0))
                .sum();
        if (watermarks != null) {
            watermarks.hear(report);
        }
        if (gate != null) {
            gate.hear(report);
        }
    }

    /** Takes each record of the task, before it is processed. */
    public void observe(long timestampMs) {
        unsettled = true;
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
        if (horizon.doubts || upstreamRewinds > clocks.upstreamRewinds || (limits && unsettled)) {
            return passedAtMs + PASS_MS;
        }
        return Math.min(
                believesAtMs,
                waiting && watermarks != null && watermarks.looksItself() ? passedAtMs + LOOK_MS : Long.MAX_VALUE);
    }

    /** Whether the next pass goes by where the task's partitions end. */
    public boolean needsEnds(long nowMs) {
        return watermarks != null && watermarks.looksItself() && nowMs >= nextPassMs();
    }

    public boolean isDue(long nowMs) {
        return watermarks != null
                && (watermarks.takeReport()
                        || nowMs >= nextPassMs()
                        || nowMs < passedAtMs
                        || (flow.settings.oneTask() && nextPassMs() != Long.MAX_VALUE));
    }

    /** Whether a pass must follow the emptying of the caches at a commit, since it empties none for running results. */
    public boolean passesAtCommit() {
        return limits
                && waiting
                && !flow.settings.oneTask()
                && nodes.stream().anyMatch(node -> node.cacheAbove && !node.prompt);
    }

    /** Returns whether any clock has moved. */
    public boolean pass(long nowMs, boolean flushed) {
        TaskWatermarks all = Objects.requireNonNull(watermarks);
        boolean moved = upstreamRewinds > clocks.upstreamRewinds;
        if (moved) {
            clocks.upstreamRewinds = upstreamRewinds;
            inputs.stream()
                    .filter(input ->
                            flow.isHop(input.source(), input.partition().topic()))
                    .forEach(input -> input.clock().takeBack(EventClock.UNKNOWN));
            rewind();
        }
        moved |= reconsider(all);
        all.look(nowMs);
        passedAtMs = nowMs;
        waiting = false;
        unsettled = true;
        Demand demand = new Demand(
                node -> Demand.Need.of(node, watermarkMs(operator(node), all), reachMs(operator(node), all)),
                all.report()::need,
                this::isRetimed);
        for (TimedOperator operator : operators.values()) {
            moved |= move(
                    operator,
                    all,
                    flow.settings.watermarks() ? demand.below(operator.node) : Demand.Need.NONE,
                    flushed && !moved);
            waiting |= operator.clock.nowMs() < operator.clock.highestMs();
            if (moved && flow.settings.oneTask()) {
                // What it has let out may have a topic to pass before it reaches the others.
                return true;
            }
        }
        moved |= stores.advance(store -> limitMs(store, all), this::operator);
        waiting |= stores.limited.stream().anyMatch(store -> store.clock.nowMs() < store.clock.highestMs());
        unsettled = moved;
        return moved;
    }

    /** Has the clocks believe what they now may of the future. Returns whether any does. */
    private boolean reconsider(TaskWatermarks all) {
        boolean believed = false;
        long reportedMs = all.furthestMs();
        long reachedMs = reportedMs;
        for (TimedInput input : inputs) {
            believed |= input.clock().reconsider(reportedMs);
            input.clock().advanceTo(input.clock().highestMs());
            reachedMs = Math.max(reachedMs, input.clock().nowMs());
        }
        horizon.doubts = false;
        believesAtMs = Long.MAX_VALUE;
        for (EventClock clock : clocks.doubting()) {
            believed |= clock.reconsider(reachedMs);
            believesAtMs = Math.min(believesAtMs, clock.believesAtMs());
        }
        written.forEach(clock -> clock.advanceTo(clock.highestMs()));
        return believed;
    }

    /** How far it would be without a limit. */
    private static long reachMs(TimedOperator operator, TaskWatermarks all) {
        return Math.max(
                operator.clock.highestMs(), all.report().at(operator.node).idleMs());
    }

    private long watermarkMs(TimedOperator operator, TaskWatermarks all) {
        Laggard laggard = all.of(operator);
        operator.heldBy = laggard.name();
        return operator.node.closes() && operator.scope != Scope.NONE && operator.node.anyAbove(this::isRetimed)
                ? Math.max(
                        operator.retimed(laggard.timeMs(), operator.clock.highestMs()),
                        all.report().at(operator.node).idleMs())
                : laggard.timeMs();
    }

    private long limitMs(TimedOperator operator, TaskWatermarks all) {
        long watermarkMs = watermarkMs(operator, all);
        return Math.min(watermarkMs, sparingMs(operator, all, watermarkMs));
    }

    /** How far it can go without making late what is held upstream. */
    private long sparingMs(TimedOperator operator, TaskWatermarks all, long watermarkMs) {
        TimeNode node = operator.node;
        if (operator.scope == Scope.NONE) {
            return Long.MAX_VALUE;
        }
        long heldMs = Math.min(heldAboveMs(node), all.report().at(node).heldFromMs());
        // Stream time and stores make no operator let anything out, so they wait only as long as the watermark
        // explains.
        return node.timing.closes().spares(node.closes() ? heldMs : Math.max(heldMs, node.heldFromAt(watermarkMs)));
    }

    /** The earliest result that an operator of this task holds above a node. */
    private long heldAboveMs(TimeNode node) {
        long fromMs = Long.MAX_VALUE;
        for (TimeNode parent : node.above) {
            if (!isRetimed(parent)) {
                fromMs = Math.min(fromMs, heldAboveMs(parent));
                fromMs = Math.min(fromMs, parent.holds() ? operator(parent).heldFromMs() : Long.MAX_VALUE);
            }
        }
        return fromMs;
    }

    private boolean move(TimedOperator operator, TaskWatermarks all, Demand.Need need, boolean flushed) {
        EventClock clock = operator.clock;

        long limitMs = limitMs(operator, all);
        long demandedMs = Math.min(operator.releasesMs(need), sparingMs(operator, all, limitMs));
        // An update that waits in a cache above must arrive before its time has passed.
        if (operator.node.cacheAbove && !flushed && !host.isSealed()) {
            long aimMs =
                    Math.max(demandedMs, Math.min(limitMs, Math.max(reachMs(operator, all), operator.inputTimeMs())));
            if (!operator.node.prompt && operator.scope != Scope.NONE && !flow.settings.oneTask()) {
                return false;
            } else if (operator.scope != Scope.NONE || Math.max(demandedMs, reachMs(operator, all)) > clock.nowMs()) {
                flushFor(operator, aimMs);
            }
        }
        long beforeMs = clock.nowMs();
        long targetMs = Math.max(demandedMs, Math.min(limitMs, reachMs(operator, all)));
        ProcessorTime processor = processors.get(operator.node);
        if (processor != null) {
            processor.advanceTo(targetMs);
        } else {
            clock.advanceTo(targetMs);
        }
        Holder holder = operator.holder;
        if (holder != null && clock.nowMs() != operator.releasedMs) {
            operator.releasedMs = clock.nowMs();
            host.runBetweenRecords(operator.owner, clock.nowMs(), holder::release);
        }
        return clock.nowMs() > beforeMs;
    }

    private void flushFor(TimedOperator operator, long aimMs) {
        if (operator.crosses(operator.flushedForMs, aimMs)) {
            host.emitCached();
        }
        operator.flushedForMs = aimMs;
    }
}
