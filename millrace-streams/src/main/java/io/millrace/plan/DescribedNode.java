package io.millrace.plan;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.jspecify.annotations.Nullable;

/** A node of a {@link TopologyDescription}. Equality ignores its neighbours. */
abstract class DescribedNode implements TopologyDescription.Node {
    /** Nodes that lead to more come first, so a parent precedes its children. */
    static final Comparator<TopologyDescription.Node> ORDER = Comparator.comparingLong(
                    (TopologyDescription.Node node) -> -((DescribedNode) node).reach)
            .thenComparing(TopologyDescription.Node::name);

    private final String name;
    private final Set<TopologyDescription.Node> predecessors = new TreeSet<>(ORDER);
    private final Set<TopologyDescription.Node> successors = new TreeSet<>(ORDER);
    /** The number of paths that start here. */
    private long reach = 1;

    DescribedNode(String name) {
        this.name = name;
    }

    static DescribedNode of(Vertex vertex) {
        if (vertex.spec instanceof NodeSpec.Source<?, ?> source) {
            return new Source(source);
        }
        return vertex.spec instanceof NodeSpec.Sink<?, ?> sink ? new Sink(sink) : new Processor(vertex);
    }

    /**
     * Neighbours are placed by their reach at the time of linking, not by their final one. That is the order in which
     * Kafka Streams prints them, and users compare that text.
     */
    void linkBelow(DescribedNode parent) {
        predecessors.add(parent);
        parent.successors.add(this);
        parent.extendReach(reach);
    }

    private void extendReach(long paths) {
        reach += paths;
        predecessors.forEach(parent -> ((DescribedNode) parent).extendReach(paths));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Set<TopologyDescription.Node> predecessors() {
        return Collections.unmodifiableSet(new LinkedHashSet<>(predecessors));
    }

    @Override
    public Set<TopologyDescription.Node> successors() {
        return Collections.unmodifiableSet(new LinkedHashSet<>(successors));
    }

    /** The line that names the node and says what it reads, keeps or writes. */
    abstract String heading();

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof DescribedNode node && heading().equals(node.heading());
    }

    @Override
    public final int hashCode() {
        return name.hashCode();
    }

    @Override
    public final String toString() {
        return heading()
                + (this instanceof Sink ? "" : "\n      --> " + names(successors))
                + (this instanceof Source ? "" : "\n      <-- " + names(predecessors));
    }

    private static String names(Set<TopologyDescription.Node> nodes) {
        return nodes.isEmpty()
                ? "none"
                : nodes.stream().map(TopologyDescription.Node::name).collect(Collectors.joining(", "));
    }

    static final class Source extends DescribedNode implements TopologyDescription.Source {
        private final NodeSpec.Source<?, ?> spec;

        Source(NodeSpec.Source<?, ?> spec) {
            super(spec.name());
            this.spec = spec;
        }

        @Override
        public @Nullable Set<String> topicSet() {
            return spec.pattern() == null ? new HashSet<>(spec.topics()) : null;
        }

        @Override
        public @Nullable Pattern topicPattern() {
            return spec.pattern();
        }

        @Override
        String heading() {
            return "Source: " + name() + " (topics: " + (spec.pattern() == null ? topicSet() : spec.pattern()) + ")";
        }
    }

    static final class Processor extends DescribedNode implements TopologyDescription.Processor {
        private final Set<String> stores;

        Processor(Vertex vertex) {
            super(vertex.name());
            this.stores = new HashSet<>(vertex.stores);
        }

        @Override
        public Set<String> stores() {
            return Collections.unmodifiableSet(stores);
        }

        @Override
        String heading() {
            return "Processor: " + name() + " (stores: " + stores + ")";
        }
    }

    static final class Sink extends DescribedNode implements TopologyDescription.Sink {
        private final NodeSpec.Sink<?, ?> spec;

        Sink(NodeSpec.Sink<?, ?> spec) {
            super(spec.name());
            this.spec = spec;
        }

        @Override
        public @Nullable String topic() {
            return spec.topic();
        }

        @Override
        public @Nullable TopicNameExtractor<?, ?> topicNameExtractor() {
            return spec.topicExtractor();
        }

        @Override
        String heading() {
            return "Sink: " + name()
                    + (spec.topic() == null
                            ? " (extractor class: " + spec.topicExtractor()
                            : " (topic: " + spec.topic())
                    + ")";
        }
    }
}
