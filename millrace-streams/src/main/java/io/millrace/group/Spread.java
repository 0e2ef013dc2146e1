package io.millrace.group;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.TaskId;

/**
 * Spreads tasks over weighted bins. Each task first goes to the bin that pulls it most. Then as few as possible move,
 * until every bin is within one task of its share of each sub-topology and, as far as that allows, of the whole.
 */
final class Spread {
    /** A process or a thread. The higher its pull on a task, the more it costs to run that task elsewhere. */
    record Bin(int weight, Map<TaskId, Integer> pull) {
        int pullOn(TaskId task) {
            return pull.getOrDefault(task, 0);
        }
    }

    /** The tasks of one sub-topology, or of all, and who has them. */
    private final class Tally {
        final int size;
        final List<Set<TaskId>> held = new ArrayList<>();

        Tally(int size) {
            this.size = size;
            bins.forEach(bin -> held.add(new TreeSet<>()));
        }

        /** How far a bin is above its share, where one task counts {@code totalWeight}. */
        long surplus(int bin) {
            return held.get(bin).size() * totalWeight
                    - (long) size * bins.get(bin).weight();
        }

        boolean wantsMove(int from, int to) {
            return surplus(from) > 0
                    && surplus(to) < 0
                    && (surplus(from) >= totalWeight || surplus(to) <= -totalWeight);
        }
    }

    private final List<Bin> bins;
    private final long totalWeight;
    private final Tally all;
    private final Map<Integer, Tally> bySubtopology = new TreeMap<>();

    private Spread(Set<TaskId> tasks, List<Bin> bins) {
        this.bins = bins;
        this.totalWeight = bins.stream().mapToLong(Bin::weight).sum();
        this.all = new Tally(tasks.size());
        tasks.stream()
                .collect(Collectors.groupingBy(TaskId::subtopology, Collectors.counting()))
                .forEach((id, count) -> bySubtopology.put(id, new Tally(count.intValue())));
    }

    /** The tasks of each bin, in the order of the bins. */
    static List<Set<TaskId>> of(Set<TaskId> tasks, List<Bin> bins) {
        Spread spread = new Spread(tasks, bins);
        spread.place(new TreeSet<>(tasks));
        spread.bySubtopology.values().forEach(spread::level);
        boolean moved = true;
        while (moved) {
            moved = spread.levelTotals();
        }
        return spread.all.held;
    }

    private void place(SortedSet<TaskId> tasks) {
        Map<TaskId, Integer> homes = new HashMap<>();
        for (int bin = 0; bin < bins.size(); bin++) {
            for (TaskId task : bins.get(bin).pull().keySet()) {
                homes.merge(
                        task,
                        bin,
                        (first, second) ->
                                bins.get(second).pullOn(task) > bins.get(first).pullOn(task) ? second : first);
            }
        }
        for (TaskId task : tasks) {
            Integer home = homes.get(task);
            if (home != null) {
                put(task, home);
            }
        }
        for (TaskId task : tasks) {
            if (!homes.containsKey(task)) {
                put(task, extreme(tallyOf(task), -1));
            }
        }
    }

    private void level(Tally tally) {
        while (tally.wantsMove(extreme(tally, 1), extreme(tally, -1))) {
            move(tally.held.get(extreme(tally, 1)), extreme(tally, 1), extreme(tally, -1));
        }
    }

    private boolean levelTotals() {
        boolean moved = false;
        for (int from = 0; from < bins.size(); from++) {
            for (int to = 0; to < bins.size(); to++) {
                if (all.wantsMove(from, to)) {
                    List<TaskId> spare = new ArrayList<>();
                    for (Tally tally : bySubtopology.values()) {
                        if (tally.surplus(from) > 0 && tally.surplus(to) < 0) {
                            spare.addAll(tally.held.get(from));
                        }
                    }
                    if (!spare.isEmpty()) {
                        move(spare, from, to);
                        moved = true;
                    }
                }
            }
        }
        return moved;
    }

    /** The fullest bin for a sign of 1, and the emptiest for -1. The totals break ties. */
    private int extreme(Tally tally, int sign) {
        int best = 0;
        for (int bin = 1; bin < bins.size(); bin++) {
            long difference = tally.surplus(bin) - tally.surplus(best);
            if (sign * (difference != 0 ? difference : all.surplus(bin) - all.surplus(best)) > 0) {
                best = bin;
            }
        }
        return best;
    }

    private void move(Collection<TaskId> candidates, int from, int to) {
        TaskId task = Collections.min(
                candidates,
                Comparator.comparingInt(candidate ->
                        2 * bins.get(from).pullOn(candidate) - bins.get(to).pullOn(candidate)));
        all.held.get(from).remove(task);
        tallyOf(task).held.get(from).remove(task);
        put(task, to);
    }

    private void put(TaskId task, int bin) {
        all.held.get(bin).add(task);
        tallyOf(task).held.get(bin).add(task);
    }

    private Tally tallyOf(TaskId task) {
        return Objects.requireNonNull(bySubtopology.get(task.subtopology()));
    }
}
