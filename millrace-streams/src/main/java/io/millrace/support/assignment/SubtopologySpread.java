package io.millrace.support.assignment;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Exchanges active tasks until no instance has more of a sub-topology than its share, rounded up. An instance's share
 * of each sub-topology is its share of all tasks, and stays the same.
 */
final class SubtopologySpread {
    private final Placement placement;
    private final RackCosts costs;
    private final int taskCount;
    private final Map<Integer, Integer> subtopologySizes = new TreeMap<>();
    private final Map<Assignee, List<Copy>> held = new LinkedHashMap<>();

    private SubtopologySpread(Placement placement, RackCosts costs, List<Copy> copies) {
        this.placement = placement;
        this.costs = costs;
        this.taskCount = copies.size();
        for (Copy copy : copies) {
            subtopologySizes.merge(copy.task.subtopology(), 1, Integer::sum);
            heldBy(copy.instance).add(copy);
        }
    }

    static void apply(Placement placement, RackCosts costs, List<Copy> copies) {
        var spread = new SubtopologySpread(placement, costs, copies);
        for (Assignee instance : spread.held.keySet()) {
            for (int subtopology : spread.subtopologySizes.keySet()) {
                while (spread.room(instance, subtopology) < 0) {
                    spread.shortestChain(instance, subtopology).forEach(spread::pass);
                }
            }
        }
    }

    /**
     * Hand-overs that take one task of the sub-topology from the instance and bring it one of another, each to an
     * instance with room for it. They exist because the exact shares can be rounded without changing any total.
     */
    private List<HandOver> shortestChain(Assignee start, int excess) {
        Map<Assignee, HandOver> reachedBy = new HashMap<>();
        Set<Integer> offered = new HashSet<>(Set.of(excess));
        Deque<Offer> offers = new ArrayDeque<>(List.of(new Offer(start, excess)));
        while (!reachedBy.containsKey(start)) {
            Offer offer = offers.remove();
            for (Assignee taker : held.keySet()) {
                if (!reachedBy.containsKey(taker) && room(taker, offer.subtopology) > 0) {
                    reachedBy.put(taker, new HandOver(offer, taker));
                    for (Copy copy : heldBy(taker)) {
                        if (offered.add(copy.task.subtopology())) {
                            offers.add(new Offer(taker, copy.task.subtopology()));
                        }
                    }
                }
            }
        }
        List<HandOver> chain = new ArrayList<>();
        for (HandOver step = reachedBy.remove(start); step != null; step = reachedBy.remove(step.offer.giver)) {
            chain.add(step);
        }
        return chain;
    }

    private void pass(HandOver step) {
        int rack = costs.rackOf(step.taker);
        Copy cheapest = heldBy(step.offer.giver).stream()
                .filter(copy -> copy.task.subtopology() == step.offer.subtopology)
                .min(Comparator.comparingLong(copy -> copy.extraTrafficIn(rack)))
                .orElseThrow();
        heldBy(step.offer.giver).remove(cheapest);
        heldBy(step.taker).add(cheapest);
        cheapest.moveTo(step.taker, placement, costs);
    }

    private long room(Assignee instance, int subtopology) {
        List<Copy> copies = heldBy(instance);
        long size = subtopologySizes.getOrDefault(subtopology, 0);
        long share = (size * copies.size() + taskCount - 1) / taskCount;
        return share
                - copies.stream()
                        .filter(copy -> copy.task.subtopology() == subtopology)
                        .count();
    }

    private List<Copy> heldBy(Assignee instance) {
        return held.computeIfAbsent(instance, unused -> new ArrayList<>());
    }

    private record Offer(Assignee giver, int subtopology) {}

    private record HandOver(Offer offer, Assignee taker) {}
}
