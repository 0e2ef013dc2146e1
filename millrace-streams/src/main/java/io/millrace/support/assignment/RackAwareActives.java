package io.millrace.support.assignment;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;

/**
 * Finds the cheapest racks for active tasks, with each instance keeping its number of them.
 *
 * <p>Moving within a rack saves nothing, so the search is over racks, of which there are few. A task that leaves a
 * rack must be replaced by one that enters it, so every change is a cycle of racks. Cycles that lower the cost are
 * applied until there is none, at which point no cheaper assignment exists. Only then are instances chosen: the
 * newcomers to a rack take the places of those that left it.
 */
public final class RackAwareActives {
    private final RackCosts costs;
    private final int racks;
    private final Map<Copy, Integer> plannedRack = new LinkedHashMap<>();

    /** At {@code from * racks + to}: the tasks now planned for one rack, those cheapest to send to the other first. */
    private final List<NavigableSet<Copy>> exits = new ArrayList<>();

    private RackAwareActives(RackCosts costs, List<Copy> copies) {
        this.costs = costs;
        this.racks = costs.rackCount();
        for (int edge = 0; edge < racks * racks; edge++) {
            int from = edge / racks;
            int to = edge % racks;
            exits.add(new TreeSet<>(Comparator.<Copy>comparingLong(copy -> extraCost(copy, from, to))
                    .thenComparing(copy -> copy.task)));
        }
        copies.forEach(copy -> plan(copy, copy.rack));
    }

    public static void optimize(Placement placement, RackCosts costs) {
        List<Copy> copies = Copy.movable(placement, costs, AssignedTask.Type.ACTIVE);
        String strategy = placement.application.assignmentConfigs().rackAwareAssignmentStrategy();
        if (strategy.equals(StreamsConfig.RACK_AWARE_ASSIGNMENT_STRATEGY_BALANCE_SUBTOPOLOGY)) {
            SubtopologySpread.apply(placement, costs, copies);
            // Exchanges within a sub-topology leave the spread as it is.
            copies.stream()
                    .collect(Collectors.groupingBy(copy -> copy.task.subtopology()))
                    .values()
                    .forEach(siblings -> new RackAwareActives(costs, siblings).applyTo(placement));
        } else {
            new RackAwareActives(costs, copies).applyTo(placement);
        }
    }

    private void applyTo(Placement placement) {
        for (Map<Copy, Integer> cycle = savingCycle(); !cycle.isEmpty(); cycle = savingCycle()) {
            cycle.forEach(this::plan);
        }
        plannedRack.entrySet().removeIf(entry -> entry.getKey().rack == entry.getValue());
        List<Deque<Assignee>> vacancies =
                Stream.<Deque<Assignee>>generate(ArrayDeque::new).limit(racks).toList();
        plannedRack.keySet().forEach(copy -> vacancies.get(copy.rack).add(copy.instance));
        plannedRack.forEach((copy, rack) -> copy.moveTo(vacancies.get(rack).remove(), placement, costs));
    }

    private void plan(Copy copy, int rack) {
        Integer before = plannedRack.put(copy, rack);
        for (int to = 0; to < racks; to++) {
            if (before != null) {
                exit(before, to).remove(copy);
            }
            exit(rack, to).add(copy);
        }
    }

    /** The tasks of a cycle with a negative cost and their next racks, found by Bellman-Ford; empty if there is none. */
    private Map<Copy, Integer> savingCycle() {
        long[] distance = new long[racks];
        int[] previous = new int[racks];
        int improved = -1;
        for (int round = 0; round < racks; round++) {
            improved = relax(distance, previous);
            if (improved < 0) {
                break;
            }
        }
        if (improved < 0) {
            return Map.of();
        }
        // A rack that still improves in the last round lies behind a cycle; this many steps back lead into it.
        int start = improved;
        for (int step = 0; step < racks; step++) {
            start = previous[start];
        }
        Map<Copy, Integer> cycle = new LinkedHashMap<>();
        int to = start;
        do {
            cycle.put(exit(previous[to], to).first(), to);
            to = previous[to];
        } while (to != start);
        return cycle;
    }

    /** Returns the last rack whose distance fell, or -1. */
    private int relax(long[] distance, int[] previous) {
        int improved = -1;
        for (int from = 0; from < racks; from++) {
            for (int to = 0; to < racks && !exit(from, to).isEmpty(); to++) {
                long through = distance[from] + extraCost(exit(from, to).first(), from, to);
                if (through < distance[to]) {
                    distance[to] = through;
                    previous[to] = from;
                    improved = to;
                }
            }
        }
        return improved;
    }

    private NavigableSet<Copy> exit(int from, int to) {
        return exits.get(from * racks + to);
    }

    private long extraCost(Copy copy, int from, int to) {
        return cost(copy, to) - cost(copy, from);
    }

    private long cost(Copy copy, int rack) {
        return copy.trafficByRack[rack] + (rack == copy.rack ? 0 : costs.moveCost);
    }
}
