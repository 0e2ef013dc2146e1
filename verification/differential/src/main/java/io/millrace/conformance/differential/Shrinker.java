package io.millrace.conformance.differential;

import io.millrace.conformance.scenario.Exclusions;
import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Removes records, operators and options from a scenario for as long as it goes on failing. */
final class Shrinker {
    private final Predicate<Scenario> fails;
    private Scenario smallest;
    private boolean shrunk;

    private Shrinker(Scenario scenario, Predicate<Scenario> fails) {
        this.smallest = scenario;
        this.fails = fails;
    }

    static Scenario shrink(Scenario scenario, Predicate<Scenario> fails) {
        Shrinker shrinker = new Shrinker(scenario, fails);
        do {
            shrinker.shrunk = false;
            shrinker.dropNodes();
            shrinker.dropSteps();
            shrinker.dropOptions();
        } while (shrinker.shrunk);
        return shrinker.smallest;
    }

    private boolean attempt(Scenario candidate) {
        boolean kept = !candidate.nodes().isEmpty() && !Exclusions.exclude(candidate) && fails.test(candidate);
        if (kept) {
            smallest = candidate;
            shrunk = true;
        }
        return kept;
    }

    private void dropSteps() {
        for (int length = smallest.steps().size(); length > 0; length /= 2) {
            for (int end = smallest.steps().size(); end > 0; end -= length) {
                List<Step> steps = new ArrayList<>(smallest.steps());
                steps.subList(Math.max(0, end - length), end).clear();
                attempt(smallest.withSteps(steps));
            }
        }
    }

    private void dropNodes() {
        for (int id : smallest.nodes().stream().map(Node::id).toList()) {
            if (smallest.nodes().stream().anyMatch(node -> node.id() == id) && !attempt(withoutSubgraph(id))) {
                bypass(smallest.node(id));
            }
        }
    }

    private Scenario withoutSubgraph(int id) {
        Set<Integer> dropped = new HashSet<>(Set.of(id));
        for (Node node : smallest.nodes()) {
            if (node.inputs().stream().anyMatch(dropped::contains)) {
                dropped.add(node.id());
            }
        }
        return smallest.withNodes(smallest.nodes().stream()
                .filter(node -> !dropped.contains(node.id()))
                .toList());
    }

    /** Feeds the node's children from any earlier node of its shape. */
    private void bypass(Node bypassed) {
        for (Node earlier : smallest.nodes()) {
            if (earlier.id() < bypassed.id()
                    && earlier.shape() == bypassed.shape()
                    && bypassed.operator() != Operator.STREAM) {
                List<Node> rewired = smallest.nodes().stream()
                        .filter(node -> node.id() != bypassed.id())
                        .map(node -> node.withInputs(node.inputs().stream()
                                .map(input -> input == bypassed.id() ? earlier.id() : input)
                                .toList()))
                        .toList();
                if (attempt(smallest.withNodes(rewired))) {
                    return;
                }
            }
        }
    }

    private void dropOptions() {
        for (Option<?> option : smallest.settings().chosen().keySet()) {
            if (!option.isStructural()) {
                attempt(smallest.withSettings(smallest.settings().without(option)));
            }
        }
        for (Node original : smallest.nodes()) {
            for (Option<?> option : original.options().chosen().keySet()) {
                if (!option.isStructural()) {
                    attempt(smallest.withNodes(smallest.nodes().stream()
                            .map(node -> node.id() == original.id()
                                    ? node.withOptions(node.options().without(option))
                                    : node)
                            .toList()));
                }
            }
        }
    }
}
