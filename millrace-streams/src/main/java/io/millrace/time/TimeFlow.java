package io.millrace.time;

import io.millrace.time.TimeNode.Role;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A topology as event time sees it: its sources, sinks and clocks, joined across the <i>hops</i>, which are the topics
 * that it both writes and reads. It has no cycle, since a topic that would close one counts as an input.
 */
public final class TimeFlow {
    /**
     * One node of the topology.
     *
     * @param reads null unless it is a source
     * @param writes the topic of a sink
     * @param caches whether one of its stores can hold updates back
     */
    public record Step(
            String name,
            int subtopology,
            List<String> children,
            Timing timing,
            @Nullable Predicate<String> reads,
            @Nullable String writes,
            Set<String> stores,
            boolean caches) {}

    final TimeSettings settings;

    /** Parents before children, within each task. */
    private final Map<String, TimeNode> nodes = new LinkedHashMap<>();

    private final Map<String, TimeNode> stores = new LinkedHashMap<>();
    private final Map<TimeNode, Predicate<String>> topicsBySource = new LinkedHashMap<>();
    private final Map<String, Set<TimeNode>> aboveByStep = new HashMap<>();

    /** The nodes for which reports have a watermark. */
    final List<TimeNode> listeners = new ArrayList<>();

    final List<TableGatePlan> gates = new ArrayList<>();

    /**
     * @param steps parents before children
     * @param expiring the stores whose rows expire by event time
     * @param repartitions their topics are hops even where the application's own topics make a cycle
     */
    public TimeFlow(List<Step> steps, List<String> expiring, Set<String> repartitions, TimeSettings settings) {
        this.settings = settings;
        condense(steps);
        if (settings.watermarks()) {
            List<Step> sinks =
                    steps.stream().filter(step -> step.writes() != null).toList();
            sinks.forEach(sink -> link(sink, repartitions));
            List<Step> cyclic = sinks.stream()
                    .filter(sink -> !repartitions.contains(sink.writes())
                            && node(sink.name()).downstream().contains(node(sink.name())))
                    .toList();
            cyclic.forEach(this::unlink);
        }
        expiring.forEach(store -> addStore(store, steps));
        nodes.values().stream()
                .filter(node -> node.timing.kind() == Timing.Kind.FINAL_OF_AGGREGATES)
                .forEach(node -> node.aggregatesAbove().forEach(aggregate -> aggregate.prompt = true));
        if (settings.oneTask()) {
            topicsBySource.keySet().forEach(source -> source.writers.forEach(sink -> connect(sink, source)));
        } else {
            nodes.values().stream().filter(node -> node.role == Role.OPERATOR).forEach(this::listenIfNeeded);
            stores.values().forEach(this::listenIfNeeded);
            if (settings.maxTaskIdleMs() >= 0) {
                gates.addAll(TableGatePlan.allOf(steps, this));
                gates.forEach(gate -> listenIfNeeded(gate.node()));
            }
            topicsBySource.keySet().stream()
                    .filter(source -> source.watched && source.vouchedFor)
                    .forEach(listeners::add);
        }
    }

    private void condense(List<Step> steps) {
        Set<String> belowCache = new HashSet<>();
        Set<String> readingRows = steps.stream()
                .filter(step -> step.timing().kind() == Timing.Kind.EXPIRY)
                .map(Step::name)
                .collect(Collectors.toSet());
        for (Step step : steps) {
            Set<TimeNode> passed = above(step.name());
            Role role = step.reads() != null ? Role.SOURCE : step.writes() != null ? Role.SINK : Role.OPERATOR;
            if (role != Role.OPERATOR || step.timing().kind() != Timing.Kind.NONE) {
                TimeNode node = new TimeNode(step.name(), role, step.timing());
                nodes.put(node.name, node);
                node.cacheAbove = belowCache.contains(node.name);
                passed.forEach(parent -> connect(parent, node));
                if (step.reads() != null) {
                    node.sources.add(node);
                    topicsBySource.put(node, step.reads());
                }
                passed = Set.of(node);
            }
            for (String child : step.children()) {
                above(child).addAll(passed);
                if ((step.caches() && !readingRows.contains(child)) || belowCache.contains(step.name())) {
                    belowCache.add(child);
                }
            }
        }
    }

    private Set<TimeNode> above(String step) {
        return aboveByStep.computeIfAbsent(step, first -> new LinkedHashSet<>());
    }

    /** The sources from which records reach a step without passing through a topic. */
    Set<TimeNode> sourcesOf(String step) {
        Set<TimeNode> sources = new LinkedHashSet<>();
        (nodes.containsKey(step) ? Set.of(node(step)) : above(step)).forEach(node -> sources.addAll(node.sources));
        return sources;
    }

    static void connect(TimeNode parent, TimeNode child) {
        child.above.add(parent);
        parent.below.add(child);
        child.sources.addAll(parent.sources);
    }

    private void link(Step step, Set<String> repartitions) {
        String topic = Objects.requireNonNull(step.writes());
        TimeNode sink = node(step.name());
        topicsBySource.forEach((source, reads) -> {
            if (reads.test(topic)) {
                source.hops.add(topic);
                source.vouchedFor = repartitions.contains(topic);
                source.writers.add(sink);
                sink.readers.add(source);
            }
        });
    }

    /** The topic's other writers go too: its partitions are then judged by the records in them, whoever wrote those. */
    private void unlink(Step step) {
        for (TimeNode source : List.copyOf(node(step.name()).readers)) {
            source.writers.forEach(sink -> sink.readers.remove(source));
            source.writers.clear();
            source.hops.clear();
        }
    }

    private void addStore(String name, List<Step> steps) {
        TimeNode store = new TimeNode("store " + name, Role.STORE, Timing.running(name, Boundary.behind(0), Set.of()));
        stores.put(name, store);
        for (Step step : steps) {
            boolean uses = step.stores().contains(name);
            if (uses) {
                above(step.name()).forEach(parent -> connect(parent, store));
                store.cacheAbove |= nodes.containsKey(step.name()) && node(step.name()).cacheAbove;
            }
            if (step.timing().stores().contains(name) || (uses && step.timing().equals(Timing.PROCESSOR))) {
                store.operators.add(node(step.name()));
            }
        }
        List<TimeNode> closing =
                store.operators.stream().filter(TimeNode::closes).toList();
        closing.forEach(operator -> operator.sharers.addAll(closing));
    }

    private void listenIfNeeded(TimeNode node) {
        if (node.isBehindHop() || (settings.idles() && !node.isProcessor())) {
            listeners.add(node);
            node.watched = true;
            node.upstream().forEach(each -> each.watched = true);
        }
    }

    TimeNode node(String name) {
        return Objects.requireNonNull(nodes.get(name), name);
    }

    /** Those of these names that have to do with time, parents first. */
    List<TimeNode> nodes(Collection<String> names) {
        return nodes.values().stream().filter(node -> names.contains(node.name)).toList();
    }

    @Nullable
    TimeNode store(String name) {
        return stores.get(name);
    }

    /** Whether no task needs to hear of another. */
    public boolean isEmpty() {
        return listeners.isEmpty();
    }

    public boolean isHop(String source, String topic) {
        return !settings.oneTask() && node(source).hops.contains(topic);
    }

    boolean isHop(TimedInput input) {
        return isHop(input.source(), input.partition().topic());
    }

    /** Whether the tasks upstream write all that is in a topic, and say how far it is. */
    public boolean isVouchedFor(String source, String topic) {
        return isHop(source, topic) && node(source).vouchedFor && watches(source);
    }

    public TimeSettings settings() {
        return settings;
    }

    /** Whether some clock depends on how far this source or sink is. */
    public boolean watches(String name) {
        TimeNode node = nodes.get(name);
        return node != null && node.watched;
    }

    /** Whether some task waits for the commits of tasks with these nodes. */
    public boolean awaits(Collection<String> names) {
        return nodes(names).stream()
                .anyMatch(node ->
                        node.watched && (node.role == Role.SINK || (node.role == Role.SOURCE && node.hops.isEmpty())));
    }

    /** Whether what these nodes write stays in windows downstream until the slowest task has caught up. */
    public boolean feedsWindows(Collection<String> names) {
        return nodes(names).stream()
                .filter(node -> node.role == Role.SINK)
                .flatMap(sink -> sink.downstream().stream())
                .anyMatch(node -> node.closes() || node.role == Role.STORE);
    }
}
