package io.millrace.console.page;

import io.millrace.node.Hold;
import io.millrace.operator.timer.KeyedTimers;
import io.millrace.spi.Counter;
import io.millrace.spi.NodeHold;
import io.millrace.spi.OperatorTime;
import io.millrace.spi.Status;
import io.millrace.spi.TaskStatus;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reports of an application's instances, added up over its topology. */
final class Group {
    /**
     * @param address where its console listens
     * @param report null if it gave none
     * @param refusal why, if it could be reached
     */
    record Instance(
            String address,
            @Nullable Report report,
            @Nullable String refusal) {
        static Instance of(String address, Report report) {
            return new Instance(address, report, null);
        }
    }

    final List<GraphNode> topology;
    final List<Instance> instances;
    final List<Flow> flows;
    final List<Drop> drops;

    private final Map<String, Amount> arrivals = new HashMap<>();
    private final Map<String, Amount> writes = new HashMap<>();
    private final Map<String, Amount> readsByTask = new HashMap<>();

    Group(List<GraphNode> topology, List<Instance> instances) {
        this.topology = topology;
        this.instances = instances;
        List<Flow> all = Flow.summed(reports().flatMap(report -> report.flows().stream()));
        this.flows =
                all.stream().filter(flow -> flow.kind() != Counter.Kind.DROPPED).toList();
        this.drops = all.stream()
                .filter(flow -> flow.kind() == Counter.Kind.DROPPED)
                .map(Drop::of)
                .sorted(Comparator.comparing(Drop::kind)
                        .thenComparing(Drop::node)
                        .thenComparing(Drop::reason))
                .toList();
        reports()
                .flatMap(report -> report.reads().stream())
                .forEach(read -> readsByTask.merge(read.task(), read.records(), Amount::plus));
        flows.forEach(flow -> (flow.kind() == Counter.Kind.WRITTEN ? writes : arrivals)
                .merge(flow.node(), flow.records(), Amount::plus));
    }

    Stream<Report> reports() {
        return instances.stream().map(Instance::report).filter(Objects::nonNull);
    }

    Stream<Status> statuses() {
        return reports().map(Report::status);
    }

    Stream<TaskStatus> runningTasks() {
        return statuses()
                .flatMap(status -> status.tasks().stream())
                .filter(task -> task.role() == TaskStatus.Role.RUNNING);
    }

    /** For each operator, that of the task which is held furthest back, or else of the one that is furthest on. */
    List<OperatorTime> watermarks() {
        Comparator<OperatorTime> telling =
                Comparator.comparingLong(Group::heldMs).thenComparingLong(OperatorTime::timeMs);
        Map<String, OperatorTime> byNode = statuses()
                .flatMap(status -> status.watermarks().stream())
                .collect(Collectors.toMap(
                        OperatorTime::node,
                        mark -> mark,
                        (one, other) -> telling.compare(one, other) >= 0 ? one : other));
        return byNode.values().stream()
                .sorted(Comparator.comparing(OperatorTime::node))
                .toList();
    }

    /** For each node and cause, that of the task whose first is earliest, with the count of all tasks. */
    List<NodeHold> holds() {
        Map<String, NodeHold> merged = new TreeMap<>();
        reports()
                .flatMap(report -> report.inspection().holds().stream())
                .forEach(held -> merged.merge(held.node() + " " + held.hold().cause(), held, Group::merge));
        return List.copyOf(merged.values());
    }

    private static NodeHold merge(NodeHold one, NodeHold other) {
        NodeHold earlier = one.hold().firstMs() <= other.hold().firstMs() ? one : other;
        Hold first = earlier.hold();
        boolean counted = one.hold().count() != Hold.UNCOUNTED && other.hold().count() != Hold.UNCOUNTED;
        long count = counted ? one.hold().count() + other.hold().count() : Hold.UNCOUNTED;
        return new NodeHold(
                earlier.task(), earlier.node(), new Hold(first.cause(), count, first.clockMs(), first.firstMs()));
    }

    /** Whether the holder's report speaks for a node: itself, the processor whose timers it keeps, or the other side of a join. */
    static boolean holdTogether(GraphNode node, GraphNode holder) {
        return node.equals(holder)
                || holder.name().equals(node.name() + KeyedTimers.TIMERS)
                || (node.children().equals(holder.children()) && !Collections.disjoint(node.stores(), holder.stores()));
    }

    /** Whether what it holds is not known as of now. */
    boolean isUnanswered(GraphNode node) {
        return topology.stream()
                .filter(holder -> holdTogether(node, holder))
                .anyMatch(holder -> reports()
                        .anyMatch(report -> report.inspection().unanswered().contains(holder.name())));
    }

    Amount readBy(String task) {
        return readsByTask.getOrDefault(task, Amount.NONE);
    }

    /** How far an input keeps the watermark behind the operator's newest record. */
    static long heldMs(OperatorTime mark) {
        return mark.heldBy().isEmpty() ? 0 : Math.max(0, mark.highestMs() - mark.timeMs());
    }

    /** The time that the recent counts of all instances cover at least. */
    long windowMs() {
        return reports().mapToLong(Report::windowMs).min().orElse(0);
    }

    /** What a source has read, or another node has been given. */
    Amount into(GraphNode node) {
        return arrivals.getOrDefault(node.name(), Amount.NONE);
    }

    /** Whether records have lately come to a node or to one above it. */
    boolean isFed(GraphNode node) {
        Set<String> fed = new HashSet<>();
        for (GraphNode each : topology) {
            if (fed.contains(each.name()) || into(each).recent() > 0) {
                fed.add(each.name());
                fed.addAll(each.children());
            }
        }
        return fed.contains(node.name());
    }

    /** For a node with children this also counts what they got from other parents, so only none at all is exact. */
    Amount outOf(GraphNode node) {
        return node.children().stream()
                .map(child -> arrivals.getOrDefault(child, Amount.NONE))
                .reduce(writes.getOrDefault(node.name(), Amount.NONE), Amount::plus);
    }

    /** The sources or sinks at which records enter or leave the application's tasks. */
    Stream<GraphNode> ends(GraphNode.Kind kind) {
        return topology.stream()
                .filter(node -> node.kind() == kind && !node.internal() && node.subtopology() != GraphNode.GLOBAL);
    }

    Amount input() {
        return ends(GraphNode.Kind.SOURCE).map(this::into).reduce(Amount.NONE, Amount::plus);
    }

    Amount output() {
        return ends(GraphNode.Kind.SINK).map(this::outOf).reduce(Amount.NONE, Amount::plus);
    }

    /** Of the running tasks, or null if that of none is known. */
    @Nullable
    Long lag() {
        return runningTasks()
                .map(TaskStatus::lag)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(null);
    }
}
