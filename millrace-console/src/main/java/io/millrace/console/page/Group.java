package io.millrace.console.page;

import io.millrace.spi.Counter;
import io.millrace.spi.OperatorTime;
import io.millrace.spi.Status;
import io.millrace.spi.TaskStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reports of an application's instances, added up over its topology. */
final class Group {
    /**
     * @param address where its console listens
     * @param report null if it did not answer
     */
    record Member(String address, @Nullable Report report) {}

    final List<GraphNode> topology;
    final List<Member> members;
    final List<Flow> flows;
    final List<Drop> drops;

    private final Map<String, Amount> arrivals = new HashMap<>();
    private final Map<String, Amount> writes = new HashMap<>();

    Group(List<GraphNode> topology, List<Member> members) {
        this.topology = topology;
        this.members = members;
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
        flows.forEach(flow -> (flow.kind() == Counter.Kind.WRITTEN ? writes : arrivals)
                .merge(flow.node(), flow.records(), Amount::plus));
    }

    Stream<Report> reports() {
        return members.stream().map(Member::report).filter(Objects::nonNull);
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
