package io.millrace.conformance.differential;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Options;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** How many scenarios ran and gave output, and how often each operator and option was in one that gave output. */
public final class Coverage {
    private final Map<Operator, Integer> operators = new EnumMap<>(Operator.class);
    private final Map<String, Integer> options = new TreeMap<>();
    private int scenarios;
    private int built;
    private int finished;
    private int productive;

    public void add(Scenario scenario, Trace trace) {
        scenarios++;
        built += trace.stages().size() > 1 ? 1 : 0;
        finished += trace.shows(Trace.Kind.FAILURE) ? 0 : 1;
        if (trace.shows(Trace.Kind.OUTPUT)) {
            productive++;
            count(scenario.settings());
            for (Node node : scenario.nodes()) {
                operators.merge(node.operator(), 1, Integer::sum);
                count(node.options());
            }
        }
    }

    private void count(Options chosen) {
        for (Map.Entry<Option<?>, Object> entry : chosen.chosen().entrySet()) {
            if (!(entry.getValue() instanceof Number)) {
                options.merge(
                        entry.getValue().equals(true) ? entry.getKey().toString() : entry.toString(), 1, Integer::sum);
            }
        }
    }

    public int built() {
        return built;
    }

    public int productive() {
        return productive;
    }

    public Set<Operator> operators() {
        return operators.keySet();
    }

    public String summary() {
        return "%d scenarios: on engine A, %d built, %d gave output, %d ran without a failure"
                .formatted(scenarios, built, productive, finished);
    }

    public String details() {
        return "Operators: " + operators + "\nOptions: " + options;
    }
}
