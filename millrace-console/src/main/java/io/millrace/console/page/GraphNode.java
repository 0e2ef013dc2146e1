package io.millrace.console.page;

import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedNode;
import io.millrace.plan.Subtopology;
import java.util.List;
import java.util.stream.Stream;

/**
 * A node of the topology.
 *
 * @param subtopology {@link #GLOBAL} for the nodes that feed global stores
 * @param topics what it reads or writes; none for a sink that picks a topic for each record
 * @param internal whether those are repartition topics
 */
record GraphNode(
        String name,
        int subtopology,
        Kind kind,
        List<String> topics,
        boolean internal,
        List<String> stores,
        List<String> children) {
    static final int GLOBAL = -1;

    enum Kind {
        SOURCE,
        PROCESSOR,
        SINK
    }

    /** Parents come before their children. */
    static List<GraphNode> allOf(Plan plan) {
        return Stream.concat(
                        plan.subtopologies().values().stream().flatMap(part -> nodesOf(plan, part, part.id())),
                        nodesOf(plan, plan.global(), GLOBAL))
                .toList();
    }

    private static Stream<GraphNode> nodesOf(Plan plan, Subtopology part, int id) {
        return part.nodes().stream().map(node -> {
            List<String> topics = topicsOf(node.spec());
            return new GraphNode(
                    node.spec().name(),
                    id,
                    kindOf(node),
                    topics,
                    topics.stream().anyMatch(plan::isInternal),
                    node.stores().stream().sorted().toList(),
                    node.children().stream()
                            .map(child -> part.nodes().get(child).spec().name())
                            .toList());
        });
    }

    private static Kind kindOf(PlannedNode node) {
        if (node.spec() instanceof NodeSpec.Step) {
            return Kind.PROCESSOR;
        }
        return node.spec() instanceof NodeSpec.Source<?, ?> ? Kind.SOURCE : Kind.SINK;
    }

    private static List<String> topicsOf(NodeSpec spec) {
        if (spec instanceof NodeSpec.Source<?, ?> source) {
            return source.pattern() == null
                    ? source.topics().stream().sorted().toList()
                    : List.of(source.pattern().pattern());
        }
        return spec instanceof NodeSpec.Sink<?, ?> sink && sink.topic() != null ? List.of(sink.topic()) : List.of();
    }
}
