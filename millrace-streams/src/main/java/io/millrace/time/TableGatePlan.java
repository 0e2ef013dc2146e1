package io.millrace.time;

import io.millrace.time.TimeFlow.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The plan for a sub-topology that joins a stream with a table from behind a hop. {@link TableGate} runs it.
 *
 * @param node below the hops of all such tables
 * @param feeding the sources, anywhere, whose records have yet to pass a hop on their way to those tables
 * @param waiting the other sources of the sub-topology. All wait together, so that they stay merged by timestamp.
 */
record TableGatePlan(TimeNode node, Set<TimeNode> feeding, Set<TimeNode> waiting) {
    /** Leaves out the gates that would wait for each other. */
    static List<TableGatePlan> allOf(List<Step> steps, TimeFlow flow) {
        Map<Integer, List<Step>> bySubtopology = new TreeMap<>();
        steps.forEach(step -> bySubtopology
                .computeIfAbsent(step.subtopology(), first -> new ArrayList<>())
                .add(step));
        List<TableGatePlan> gates = new ArrayList<>();
        bySubtopology.forEach((id, own) -> {
            Set<TimeNode> tables = new LinkedHashSet<>();
            Set<TimeNode> streams = new HashSet<>();
            Set<TimeNode> waiting = new HashSet<>();
            own.forEach(step -> waiting.addAll(flow.sourcesOf(step.name())));
            for (Step step : own) {
                String table = step.timing().table();
                if (table != null) {
                    flow.sourcesOf(table).stream()
                            .filter(source -> isAwaited(source, waiting))
                            .forEach(source -> {
                                tables.add(source);
                                streams.addAll(flow.sourcesOf(step.name()));
                            });
                }
            }
            Set<TimeNode> feeding = new HashSet<>();
            tables.forEach(source -> source.upstream().stream()
                    .filter(node -> node.role == TimeNode.Role.SOURCE)
                    .forEach(feeding::add));
            waiting.removeAll(tables);
            waiting.removeAll(feeding);
            if (!Collections.disjoint(streams, waiting)) {
                TimeNode node = new TimeNode("the tables of sub-topology " + id, TimeNode.Role.GATE, Timing.NONE);
                tables.forEach(source -> TimeFlow.connect(source, node));
                gates.add(new TableGatePlan(node, feeding, waiting));
            }
        });
        return gates.stream()
                .filter(gate -> !gate.waitsFor(gate, gates, new HashSet<>()))
                .toList();
    }

    /**
     * What feeds a table must run ahead of the stream that waits for it. An input topic of the stream's own task must not,
     * since other joins and processors there rely on the merge by timestamp.
     */
    private static boolean isAwaited(TimeNode table, Set<TimeNode> ownSources) {
        return table.isBehindHop()
                && table.upstream().stream().noneMatch(node -> ownSources.contains(node) && !node.isBehindHop());
    }

    private boolean waitsFor(TableGatePlan target, List<TableGatePlan> all, Set<TableGatePlan> seen) {
        return all.stream()
                .filter(other -> !Collections.disjoint(feeding, other.waiting))
                .anyMatch(other -> other.equals(target) || (seen.add(other) && other.waitsFor(target, all, seen)));
    }
}
