package io.millrace.plan;

import io.millrace.state.StoreLog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Nodes that run together in a task.
 *
 * @param nodes parents before children
 * @param stores in the order of the first node that uses each, so that upstream caches emit first
 */
public record Subtopology(int id, List<PlannedNode> nodes, List<PlannedStore> stores) {
    public List<NodeSpec.Source<?, ?>> sources() {
        List<NodeSpec.Source<?, ?>> sources = new ArrayList<>();
        for (PlannedNode node : nodes) {
            if (node.spec() instanceof NodeSpec.Source<?, ?> source) {
                sources.add(source);
            }
        }
        return sources;
    }

    public Set<String> nodeNames() {
        return nodes.stream().map(node -> node.spec().name()).collect(Collectors.toSet());
    }

    /** The source that reads a topic. One that names it wins over one that matches it. */
    public Optional<NodeSpec.Source<?, ?>> sourceOf(String topic) {
        return sources().stream()
                .filter(source -> source.reads(topic))
                .min(Comparator.comparing(source -> source.pattern() != null));
    }

    /** The topics that its sources name; patterns may add more. */
    public Set<String> namedTopics() {
        return sources().stream()
                .flatMap(source -> source.topics().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The topics that its sinks name; extractors may add more. */
    public Set<String> sinkTopics() {
        Set<String> topics = new TreeSet<>();
        for (PlannedNode node : nodes) {
            if (node.spec() instanceof NodeSpec.Sink<?, ?> sink && sink.topic() != null) {
                topics.add(sink.topic());
            }
        }
        return topics;
    }

    /** Whether event time expires or releases anything in its stores. */
    public boolean keepsTime() {
        return stores.stream().anyMatch(PlannedStore::keepsTime);
    }

    /** Whether a sink chooses its topic for each record. */
    public boolean picksTopics() {
        return nodes.stream().anyMatch(node -> node.spec() instanceof NodeSpec.Sink<?, ?> sink && sink.topic() == null);
    }

    /** What its stores are rebuilt from, by store name. */
    public Map<String, StoreLog> logs() {
        Map<String, StoreLog> logs = new LinkedHashMap<>();
        for (PlannedStore store : stores) {
            if (store.log() != null) {
                logs.put(store.name(), store.log());
            }
        }
        return logs;
    }
}
