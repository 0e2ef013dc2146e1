package io.millrace.conformance.scenario;

import java.util.List;
import java.util.stream.Collectors;

/** One operator of a scenario. Its inputs are the ids of earlier nodes. */
public record Node(int id, Operator operator, Shape shape, List<Integer> inputs, Options options) {
    public <T> T get(Option<T> option) {
        return options.get(option);
    }

    public Node withOptions(Options changed) {
        return new Node(id, operator, shape, inputs, changed);
    }

    public Node withInputs(List<Integer> changed) {
        return new Node(id, operator, shape, changed, options);
    }

    public String name() {
        return "n" + id;
    }

    public String storeName() {
        return "store" + id;
    }

    /** The input topics that this node brings into the scenario. */
    public List<String> topics() {
        if (!operator.isSource()) {
            return List.of();
        }
        // A pattern gets one topic, because the peer's driver would count the offsets of several as one.
        return get(Option.SUBSCRIPTION) == Option.Subscription.TWO_TOPICS
                ? List.of("in" + id, "in" + id + "-b")
                : List.of("in" + id);
    }

    @Override
    public String toString() {
        String arguments = inputs.stream().map(input -> "n" + input).collect(Collectors.joining(", "));
        return "%s = %s(%s) %s".formatted(name(), operator, arguments, options).strip();
    }
}
