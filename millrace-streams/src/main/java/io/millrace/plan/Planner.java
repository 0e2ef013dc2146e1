package io.millrace.plan;

import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.state.StoreBuilder;

/** Freezes a graph into the plan of one application. */
final class Planner {
    private static final int GLOBAL_ID = -1;

    private final Graph graph;
    private final StreamsConfig config;
    private final TopologyConfig topologyConfig;
    private final String prefix;
    private final InternalTopicConfigs topicConfigs;
    private final Map<String, NodeSpec> specs = new HashMap<>();
    private final Map<String, PlannedStore> stores = new HashMap<>();

    Planner(Graph graph, StreamsConfig config) {
        this.graph = graph;
        this.config = config;
        this.prefix = StreamsConfig.InternalConfig.getString(
                        config.originals(),
                        StreamsConfig.InternalConfig.TOPIC_PREFIX_ALTERNATIVE,
                        config.getString(StreamsConfig.APPLICATION_ID_CONFIG))
                + "-";
        this.topicConfigs = new InternalTopicConfigs(config);
        TopologyConfig given = graph.config();
        this.topologyConfig = given == null
                ? new TopologyConfig(config)
                : new TopologyConfig(given.topologyName, config, given.topologyOverrides);
    }

    Plan plan() {
        SortedMap<Integer, Subtopology> subtopologies = new TreeMap<>();
        List<List<Vertex>> groups = graph.groups();
        for (int id = 0; id < groups.size(); id++) {
            if (!groups.get(id).get(0).global) {
                subtopologies.put(id, freeze(id, groups.get(id)));
            }
        }
        Map<String, OptionalInt> repartitionTopics = new TreeMap<>();
        graph.repartitionTopics.forEach((topic, partitions) -> repartitionTopics.put(fullName(topic), partitions));
        Collection<Vertex> all = graph.vertices.values();

        return new Plan(
                prefix,
                Collections.unmodifiableSortedMap(subtopologies),
                freeze(GLOBAL_ID, all.stream().filter(vertex -> vertex.global).toList()),
                freeze(0, all.stream().filter(vertex -> !vertex.global).toList()),
                Collections.unmodifiableMap(repartitionTopics),
                topicConfigs.repartition(),
                copartitioned(),
                topologyConfig);
    }

    private Subtopology freeze(int id, List<Vertex> vertices) {
        Map<Vertex, Integer> positions = new HashMap<>();
        vertices.forEach(vertex -> positions.put(vertex, positions.size()));
        HeaderUse headers = new HeaderUse(vertices);
        List<PlannedNode> nodes = new ArrayList<>();
        Set<String> storeNames = new LinkedHashSet<>();
        for (Vertex vertex : vertices) {
            nodes.add(new PlannedNode(
                    spec(vertex),
                    vertex.children.stream().map(positions::get).toList(),
                    Set.copyOf(vertex.stores),
                    headers.readsAlone(vertex),
                    headers.owns(vertex)));
            storeNames.addAll(vertex.stores);
        }
        return new Subtopology(
                id,
                List.copyOf(nodes),
                storeNames.stream()
                        .map(name -> stores.computeIfAbsent(name, this::store))
                        .toList());
    }

    private NodeSpec spec(Vertex vertex) {
        return specs.computeIfAbsent(vertex.name(), name -> {
            if (vertex.spec instanceof NodeSpec.Source<?, ?> source) {
                return withFullNames(source);
            }
            return vertex.spec instanceof NodeSpec.Sink<?, ?> sink ? withFullName(sink) : vertex.spec;
        });
    }

    private <K, V> NodeSpec withFullNames(NodeSpec.Source<K, V> source) {
        Set<String> topics = source.topics().stream().map(this::fullName).collect(Collectors.toUnmodifiableSet());
        return new NodeSpec.Source<>(
                source.name(),
                topics,
                source.pattern(),
                source.keys(),
                source.values(),
                source.timestamps(),
                source.reset());
    }

    private <K, V> NodeSpec withFullName(NodeSpec.Sink<K, V> sink) {
        String topic = sink.topic();
        return topic == null
                ? sink
                : new NodeSpec.Sink<K, V>(
                        sink.name(), fullName(topic), null, sink.keys(), sink.values(), sink.partitioner());
    }

    private String fullName(String topic) {
        return graph.repartitionTopics.containsKey(topic) ? prefix + topic : topic;
    }

    private PlannedStore store(String name) {
        StoreBuilder<?> added = Objects.requireNonNull(graph.stores.get(name));
        DeferredStore deferred = added instanceof DeferredStore ofDsl ? ofDsl : null;
        StoreBuilder<?> builder = deferred == null ? added : deferred.under(config);
        if (topologyConfig.cacheSize == 0) {
            // Unlike a cache that is always full, this has operators forward their live values and every deletion.
            builder.withCachingDisabled();
        }
        // A wrapper may hide what kind of store a built-in operator has.
        boolean keepsTime = builder instanceof ShapedStoreBuilder<?> shaped
                ? shaped.shape().kind() != StoreKind.KEY_VALUE || (deferred != null && deferred.waitsForTime())
                : graph.isWrapped();
        String sourceTopic = graph.sourceTopicByStore.get(name);
        String topic = sourceTopic == null ? prefix + name + "-changelog" : fullName(sourceTopic);
        boolean written = sourceTopic == null && builder.loggingEnabled();
        return new PlannedStore(
                builder,
                written || sourceTopic != null ? new StoreLog(topic, written) : null,
                topic,
                written ? topicConfigs.changelog(builder) : Map.of(),
                deferred != null,
                deferred == null ? Optional.empty() : deferred.layout(),
                deferred != null && deferred.hasGeneratedName(),
                keepsTime);
    }

    private List<List<NodeSpec.Source<?, ?>>> copartitioned() {
        List<Set<String>> merged = new ArrayList<>();
        for (Set<String> sources : graph.copartitionedSources) {
            Set<String> group = new TreeSet<>(sources);
            List<Set<String>> overlapping = merged.stream()
                    .filter(other -> !Collections.disjoint(other, sources))
                    .toList();
            overlapping.forEach(group::addAll);
            merged.removeAll(overlapping);
            merged.add(group);
        }
        return merged.stream()
                .map(group -> group.stream()
                        .map(specs::get)
                        .filter(NodeSpec.Source.class::isInstance)
                        .<NodeSpec.Source<?, ?>>map(spec -> (NodeSpec.Source<?, ?>) spec)
                        .toList())
                .toList();
    }
}
