package io.millrace.plan;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.processor.api.Processor;

/** A graph as {@code Topology.describe()} shows it. */
record Description(
        String heading,
        Set<TopologyDescription.Subtopology> subtopologies,
        Set<TopologyDescription.GlobalStore> globalStores)
        implements TopologyDescription {

    static Description of(Graph graph) {
        Set<TopologyDescription.Subtopology> subtopologies = new LinkedHashSet<>();
        Set<TopologyDescription.GlobalStore> globalStores = new LinkedHashSet<>();
        for (List<Vertex> group : graph.groups()) {
            int id = subtopologies.size() + globalStores.size();
            List<DescribedNode> nodes = describe(group);
            if (group.get(0).global) {
                globalStores.add(new Global(id, (Source) nodes.get(0), (Processor) nodes.get(1)));
            } else {
                subtopologies.add(new Part(id, Collections.unmodifiableSet(new LinkedHashSet<>(nodes))));
            }
        }
        TopologyConfig config = graph.config();
        String heading = config == null || config.topologyName == null
                ? "Topologies:"
                : "Topology: " + config.topologyName + ":";
        return new Description(
                heading, Collections.unmodifiableSet(subtopologies), Collections.unmodifiableSet(globalStores));
    }

    private static List<DescribedNode> describe(List<Vertex> group) {
        // Nodes are linked in the hash order of their names, which shows in the text: see linkBelow.
        Map<String, Vertex> byName = new HashMap<>();
        Map<Vertex, DescribedNode> nodes = new HashMap<>();
        for (Vertex vertex : group) {
            byName.put(vertex.name(), vertex);
            nodes.put(vertex, DescribedNode.of(vertex));
        }
        for (Vertex vertex : byName.values()) {
            for (Vertex parent : vertex.parents) {
                Objects.requireNonNull(nodes.get(vertex)).linkBelow(Objects.requireNonNull(nodes.get(parent)));
            }
        }
        return nodes.values().stream().sorted(DescribedNode.ORDER).toList();
    }

    @Override
    public String toString() {
        SortedMap<Integer, Object> parts = new TreeMap<>();
        subtopologies.forEach(part -> parts.put(part.id(), part));
        globalStores.forEach(part -> parts.put(part.id(), part));
        return parts.values().stream().map(part -> "  " + part).collect(Collectors.joining("", heading + "\n ", ""));
    }

    private record Part(int id, Set<Node> nodes) implements TopologyDescription.Subtopology {
        @Override
        public String toString() {
            return nodes.stream()
                    .map(node -> "    " + node + "\n")
                    .collect(Collectors.joining("", "Sub-topology: " + id + "\n", "\n"));
        }
    }

    private record Global(int id, Source source, Processor processor) implements TopologyDescription.GlobalStore {
        @Override
        public String toString() {
            return "Sub-topology: %d for global store (will not generate tasks)\n    %s\n    %s\n"
                    .formatted(id, source, processor);
        }
    }
}
