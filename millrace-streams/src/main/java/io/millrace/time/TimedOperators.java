package io.millrace.time;

import io.millrace.time.TimeNode.Role;
import io.millrace.time.TimedOperator.Scope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The clocks of one task's operators, stores and sinks, and what each waits for. Nodes find theirs here as they start. */
public final class TimedOperators {
    final TimeFlow flow;
    final Horizon horizon;
    final TaskClocks clocks;
    final TimedTask task;
    final List<TimeNode> nodes;

    /** Parents first. */
    private final Map<TimeNode, TimedOperator> operators = new LinkedHashMap<>();

    /** Those that have a limit. Their clocks are copies of the ones in the stores. */
    final List<TimedOperator> stores = new ArrayList<>();

    final List<EventClock> written = new ArrayList<>();

    /** Of the processors behind a hop. */
    final List<ProcessorTime> streamTimes = new ArrayList<>();

    public TimedOperators(TimeFlow flow, TimedTask task, TaskTimes resumed, Horizon horizon) {
        this.flow = flow;
        this.task = task;
        this.horizon = horizon;
        this.clocks = new TaskClocks(resumed);
        this.nodes = flow.nodes(task.nodeNames());
        task.storeClocks().start(horizon);
        nodes.stream().filter(node -> node.role == Role.OPERATOR).forEach(this::add);
    }

    private void add(TimeNode node) {
        boolean streamTime = node.isProcessor() && flow.listeners.contains(node);
        EventClock clock = streamTime || !node.isProcessor() ? clocks.clock(node.clock()) : new EventClock();
        judge(clock, node);
        TimedOperator operator = new TimedOperator(node, clock);
        operators.put(node, operator);
        if (node.isProcessor()) {
            operator.processor = new ProcessorTime(streamTime ? clock : null, () -> retimes(node.name));
            if (streamTime) {
                streamTimes.add(operator.processor);
            }
        }
    }

    /** Timestamps that a processor may have made up have no partition to vouch for them. */
    private void judge(EventClock clock, TimeNode node) {
        Boundary closes = node.timing.closes();
        clock.doubt()
                .judgeBy(
                        horizon,
                        node.anyAbove(TimeNode::isProcessor) && !node.isProcessor()
                                ? Doubt.Proof.EITHER
                                : Doubt.Proof.INPUT,
                        closes.equals(Boundary.NEVER) ? 0 : closes.lagMs() - closes.offsetMs());
        clocks.trackDoubt(node.name, clock);
    }

    /** Decides what each clock waits for. */
    void start(List<? extends TimedInput> inputs) {
        StoreClocks storeClocks = task.storeClocks();
        for (TimedOperator operator : operators.values()) {
            TimeNode node = operator.node;
            operator.place(inputs, flow);
            if (operator.scope != Scope.NONE && !clocks.wasResumed(node.clock())) {
                // Kafka Streams commits no clocks. Windows that their store has expired must not open again, empty.
                node.timing
                        .stores()
                        .forEach(store ->
                                operator.clock.advanceTo(storeClocks.of(store).nowMs()));
            }
            if (node.timing.kind() == Timing.Kind.FINAL_OF_AGGREGATES) {
                operator.clock.lead(node.aggregatesAbove().stream()
                        .map(aggregate -> of(aggregate).clock)
                        .toList());
            }
        }
        for (TimedTask.Store store : task.expiringStores()) {
            TimeNode node = flow.store(store.name());
            if (node != null && storeClocks.cover(store.name())) {
                TimedOperator timed = new TimedOperator(node, new EventClock());
                timed.owner = store.user();
                timed.place(inputs, flow);
                if (timed.scope != Scope.NONE) {
                    stores.add(timed);
                    storeClocks.limit(store.name(), EventClock.UNKNOWN);
                }
                clocks.trackStore(
                        store.name(), () -> storeClocks.of(store.name()).nowMs());
            }
        }
        inputs.forEach(input -> clocks.trackDoubt(input.partition().toString(), input.clock()));
        if (clocks.isRewound()) {
            expireFirstRun();
            rewind();
        }
    }

    /** Before a replay, drops what the stores have kept for a silent partition or in doubt of the future. It would be counted twice. */
    void expireFirstRun() {

        for (TimedOperator user : operators.values()) {
            long highestMs = user.clock.highestMs();
            long timeMs = user.node.prompt || highestMs > horizon.presentMs ? user.clock.nowMs() : highestMs;
            user.node.timing.stores().forEach(store -> task.storeClocks().expire(store, timeMs));
        }
    }

    /** Has all clocks start again, for records that are replayed. */
    void rewind() {
        operators.values().forEach(operator -> operator.clock.takeBack(EventClock.UNKNOWN));
        written.forEach(clock -> clock.takeBack(EventClock.UNKNOWN));
        streamTimes.forEach(time -> time.tookBack(EventClock.UNKNOWN));
        task.expiringStores().forEach(store -> task.storeClocks().takeBack(store.name(), EventClock.UNKNOWN));
    }

    Collection<TimedOperator> operators() {
        return operators.values();
    }

    /** The operators, and then the stores. */
    List<TimedOperator> all() {
        List<TimedOperator> all = new ArrayList<>(operators.values());
        all.addAll(stores);
        return all;
    }

    TimedOperator of(TimeNode node) {
        return Objects.requireNonNull(operators.get(node));
    }

    private TimedOperator of(EventClock clock) {
        return operators.values().stream()
                .filter(each -> each.clock.equals(clock))
                .findFirst()
                .orElseThrow();
    }

    /** The clock that the plan names, for a node that is starting. */
    public EventClock clock(String node, String name) {
        TimedOperator operator = of(clocks.clock(name));
        if (operator.owner.equals(operator.node.name)) {
            operator.owner = node;
        }
        return operator.clock;
    }

    public boolean hasResumed(String clock) {
        return clocks.wasResumed(clock);
    }

    public void holdBy(EventClock clock, Holder holder) {
        of(clock).holder = holder;
    }

    /** Null unless the node is a user's processor. */
    public @Nullable ProcessorTime processor(String name) {
        return flow.nodes(List.of(name)).stream()
                .filter(TimeNode::isProcessor)
                .findFirst()
                .map(node -> of(node).processor)
                .orElse(null);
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

    /** Notes that a source or a processor has changed a timestamp. */
    public void retimes(String name) {
        clocks.retimed.add(NameHash.of(name));
    }

    boolean isRetimed(TimeNode node) {
        return node.isProcessor() && clocks.retimed.contains(node.hash);
    }

    /** The earliest result that an operator of this task holds above a node. */
    long heldAboveMs(TimeNode node) {
        long fromMs = Long.MAX_VALUE;
        for (TimeNode above : node.aboveUpTo(this::isRetimed)) {
            fromMs = Math.min(fromMs, above.holds() ? of(above).heldFromMs() : Long.MAX_VALUE);
        }
        return fromMs;
    }

    /** A figure that changes whenever this task or one upstream is rewound. */
    public int rewinds() {
        return clocks.rewinds();
    }

    public TaskTimes snapshot() {
        return clocks.snapshot();
    }
}
