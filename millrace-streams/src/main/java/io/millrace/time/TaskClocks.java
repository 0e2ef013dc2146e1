package io.millrace.time;

import io.millrace.time.NodeClock.Scope;
import io.millrace.time.TimeNode.Role;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The clocks of one task's operators, stores and sinks: resumed from its checkpoint, found by its nodes as they start, and read for each seal. */
public final class TaskClocks {
    final TimeFlow flow;
    final Horizon horizon;
    final TimedTask task;
    final List<TimeNode> nodes;

    /** Parents first. */
    private final Map<TimeNode, NodeClock> operators = new LinkedHashMap<>();

    /** Those that have a limit. Their clocks are copies of the ones in the stores. */
    final List<NodeClock> stores = new ArrayList<>();

    /** By sink, the timestamps that it has written. */
    final Map<TimeNode, EventClock> written = new LinkedHashMap<>();

    /** By the name of the node or partition whose clock it is. */
    final Map<NameHash, Doubt> doubts = new HashMap<>();

    /** Of the processors behind a hop. */
    final List<ProcessorTime> streamTimes = new ArrayList<>();

    final Rewinder rewinder;
    private final TaskTimes resumed;
    private final Set<NameHash> retimed;

    /** Those of the operators that are committed, by the name in the plan. */
    private final Map<NameHash, EventClock> named = new HashMap<>();

    private final Map<NameHash, String> storeNames = new HashMap<>();

    public TaskClocks(TimeFlow flow, TimedTask task, TaskTimes resumed, Horizon horizon) {
        this.flow = flow;
        this.task = task;
        this.horizon = horizon;
        this.resumed = resumed;
        this.retimed = new HashSet<>(resumed.retimed());
        this.rewinder = new Rewinder(this, resumed.rewinds());
        this.nodes = flow.nodes(task.nodeNames());
        task.storeClocks().start(horizon);
        nodes.stream().filter(node -> node.role == Role.OPERATOR).forEach(this::add);
    }

    private void add(TimeNode node) {
        boolean streamTime = node.isProcessor() && flow.listeners.contains(node);
        EventClock clock = streamTime || !node.isProcessor() ? named(node.clock()) : new EventClock();
        judge(clock, node);
        NodeClock operator = new NodeClock(node, clock);
        operators.put(node, operator);
        if (node.isProcessor()) {
            operator.processor = new ProcessorTime(streamTime ? clock : null, () -> retimes(node.name));
            if (streamTime) {
                streamTimes.add(operator.processor);
            }
        }
    }

    private EventClock named(String name) {
        return named.computeIfAbsent(NameHash.of(name), hash -> {
            EventClock clock = new EventClock();
            TaskTimes.Clock saved = resumed.clocks().get(hash);
            if (saved != null) {
                clock.resumeAt(saved.nowMs());
                clock.recall(saved.highestMs());
            }
            return clock;
        });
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
        resumeDoubt(node.hash, clock);
    }

    private void resumeDoubt(NameHash name, EventClock clock) {
        doubts.put(name, clock.doubt());
        Long doubtedMs = resumed.doubtedMs().get(name);
        if (doubtedMs != null) {
            clock.doubt().add(doubtedMs);
        }
    }

    /** Decides what each clock waits for. */
    void start(List<? extends TimedInput> inputs) {
        StoreClocks storeClocks = task.storeClocks();
        for (NodeClock operator : operators.values()) {
            TimeNode node = operator.node;
            operator.place(inputs, flow);
            if (operator.scope != Scope.NONE && !hasResumed(node.clock())) {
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
                NodeClock timed = new NodeClock(node, new EventClock());
                timed.owner = store.user();
                timed.place(inputs, flow);
                if (timed.scope != Scope.NONE) {
                    stores.add(timed);
                    storeClocks.limit(store.name(), EventClock.UNKNOWN);
                }
                storeNames.put(NameHash.of(store.name()), store.name());
            }
        }
        inputs.forEach(input -> resumeDoubt(NameHash.of(input.partition().toString()), input.clock()));
        rewinder.start();
    }

    Collection<NodeClock> operators() {
        return operators.values();
    }

    /** The operators, and then the stores. */
    List<NodeClock> all() {
        List<NodeClock> all = new ArrayList<>(operators.values());
        all.addAll(stores);
        return all;
    }

    NodeClock of(TimeNode node) {
        return Objects.requireNonNull(operators.get(node));
    }

    private NodeClock of(EventClock clock) {
        return operators.values().stream()
                .filter(each -> each.clock.equals(clock))
                .findFirst()
                .orElseThrow();
    }

    /** The clock that the plan names, for a node that is starting. */
    public EventClock clock(String node, String name) {
        NodeClock operator = of(named(name));
        if (operator.owner.equals(operator.node.name)) {
            operator.owner = node;
        }
        return operator.clock;
    }

    public boolean hasResumed(String clock) {
        return resumed.clocks().containsKey(NameHash.of(clock));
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
        clock.resumeAt(resumed.sink(sink.hash).writtenMs());
        judge(clock, sink);
        written.put(sink, clock);
        return clock;
    }

    /** Notes that a source or a processor has changed a timestamp. */
    public void retimes(String name) {
        retimed.add(NameHash.of(name));
    }

    boolean isRetimed(TimeNode node) {
        return node.isProcessor() && retimed.contains(node.hash);
    }

    /** What the operators of this task hold above a node. */
    Held heldAbove(TimeNode node) {
        Held all = Held.NONE;
        for (TimeNode above : node.aboveUpTo(this::isRetimed)) {
            all = above.holds() ? all.and(of(above).held()) : all;
        }
        return all;
    }

    /** A figure that changes whenever this task or one upstream is rewound. */
    public int rewinds() {
        return (int) (rewinder.rewinds().ownMs() + rewinder.rewinds().upstreamMs());
    }

    public TaskTimes snapshot() {
        Map<NameHash, TaskTimes.Sink> sinks = new HashMap<>();
        written.forEach((sink, clock) -> sinks.put(sink.hash, new TaskTimes.Sink(clock.highestMs(), heldAbove(sink))));
        Map<NameHash, Long> doubtedMs = read(doubts, Doubt::committedMs);
        doubtedMs.values().removeIf(timeMs -> timeMs == EventClock.UNKNOWN);
        return new TaskTimes(
                read(named, clock -> new TaskTimes.Clock(clock.nowMs(), Math.max(clock.nowMs(), clock.highestMs()))),
                read(storeNames, store -> task.storeClocks().of(store).nowMs()),
                sinks,
                Set.copyOf(retimed),
                doubtedMs,
                rewinder.rewinds());
    }

    private static <T, V> Map<NameHash, V> read(Map<NameHash, T> sources, Function<T, V> reading) {
        Map<NameHash, V> values = new HashMap<>();
        sources.forEach((name, source) -> values.put(name, reading.apply(source)));
        return values;
    }
}
