package io.millrace.time;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** A source, sink, operator, store or gate in the {@link TimeFlow}. It never changes once that is built. */
final class TimeNode {
    enum Role {
        SOURCE,
        SINK,
        OPERATOR,
        /** Stands below whatever feeds the nodes that write or read it. */
        STORE,

        /** Stands below the hops that feed the tables of a task's stream-table joins. */
        GATE
    }

    final String name;
    final NameHash hash;
    final Role role;
    final Timing timing;

    /** Its nearest neighbours in the same task. */
    final Set<TimeNode> above = new LinkedHashSet<>();

    final List<TimeNode> below = new ArrayList<>();

    /** Its neighbours across a hop: the sinks that write what a source reads, and the reverse. */
    final List<TimeNode> writers = new ArrayList<>();

    final List<TimeNode> readers = new ArrayList<>();

    /** The sources from which records reach it without passing through a topic. */
    final Set<TimeNode> sources = new LinkedHashSet<>();

    /** For a source, the topics that are hops. */
    final Set<String> hops = new LinkedHashSet<>();

    /** For a store, the operators whose clocks it must not overtake. */
    final List<TimeNode> operators = new ArrayList<>();

    /** For an operator, itself and the others that write its store, as the inputs of a cogroup do. What any has seen can expire its rows. */
    final Set<TimeNode> sharers = new LinkedHashSet<>(List.of(this));

    /** For a source, whether only the application writes its topic. */
    boolean vouchedFor;

    boolean cacheAbove;

    /** Whether results wait for its clock, so that it gives up on a silent partition soon. */
    boolean prompt;

    /** Whether a clock in another task, or its own, depends on reports of how far it is. */
    boolean watched;

    TimeNode(String name, Role role, Timing timing) {
        this.name = name;
        this.hash = NameHash.of(name);
        this.role = role;
        this.timing = timing;
        this.prompt = timing.holds() != null || isProcessor() || role == Role.GATE;
    }

    boolean isProcessor() {
        return timing.kind() == Timing.Kind.PROCESSOR;
    }

    boolean holds() {
        return timing.holds() != null;
    }

    /** Whether it drops what comes too late, and so waits for each result that is held above it. */
    boolean closes() {
        return role == Role.OPERATOR && !isProcessor();
    }

    String clock() {
        return isProcessor() ? name : timing.clock();
    }

    boolean isBehindHop() {
        return sources.stream().anyMatch(source -> !source.hops.isEmpty());
    }

    /** What a processor keeps in its own stores is left to it, unless a hop mixes its input. */
    boolean wouldLoseHeldResults() {
        return !timing.closes().equals(Boundary.NEVER)
                && (operators.isEmpty() || !operators.stream().allMatch(TimeNode::isProcessor))
                && anyAbove(TimeNode::holds);
    }

    boolean anyAbove(Predicate<TimeNode> test) {
        return aboveUpTo(node -> false).stream().anyMatch(test);
    }

    /** All that are above it in its task, but for those that are reached only through one that passes the test. */
    Set<TimeNode> aboveUpTo(Predicate<TimeNode> last) {
        return walk(node -> node.equals(this) || !last.test(node) ? node.above : Set.of());
    }

    /** For an operator that makes final results of windows, the aggregations whose windows those are. */
    List<TimeNode> aggregatesAbove() {
        Predicate<TimeNode> aggregates = node -> !node.timing.stores().isEmpty();
        return aboveUpTo(aggregates).stream().filter(aggregates).toList();
    }

    /** All that its records can come from, over any number of hops. */
    Set<TimeNode> upstream() {
        return walk(node -> node.role == Role.SOURCE ? node.writers : node.above);
    }

    Set<TimeNode> downstream() {
        return walk(node -> node.role == Role.SINK ? node.readers : node.below);
    }

    private Set<TimeNode> walk(Function<TimeNode, Collection<TimeNode>> next) {
        Set<TimeNode> found = new LinkedHashSet<>();
        Deque<TimeNode> open = new ArrayDeque<>(next.apply(this));
        while (!open.isEmpty()) {
            TimeNode node = open.remove();
            if (found.add(node)) {
                open.addAll(next.apply(node));
            }
        }
        return found;
    }

    /** The earliest result that the operators upstream can hold once they have followed this watermark. */
    long heldFromAt(long watermarkMs, Map<TimeNode, Long> known) {
        Long knownMs = known.get(this);
        if (knownMs != null) {
            return knownMs;
        }
        long fromMs = Long.MAX_VALUE;
        for (TimeNode node : role == Role.SOURCE ? writers : above) {
            long aboveMs = node.heldFromAt(watermarkMs, known);
            Boundary holds = node.timing.holds();
            fromMs = Math.min(fromMs, aboveMs);
            if (holds != null) {
                fromMs = Math.min(
                        fromMs,
                        holds.at(Math.min(watermarkMs, node.timing.closes().spares(aboveMs))));
            }
        }
        known.put(this, fromMs);
        return fromMs;
    }
}
