package io.millrace.plan;

import io.millrace.node.OperatorFactory;
import io.millrace.node.UserProcessors;
import io.millrace.node.WrappedOperators;
import io.millrace.time.Timing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.ProcessorWrapper;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A topology while it is being built, by users of the Processor API or by the DSL. Parents are added before their
 * children, so the order of addition is an order of processing. Internal topics are named without the application id.
 */
public final class Graph {
    final Map<String, Vertex> vertices = new LinkedHashMap<>();
    final Map<String, StoreBuilder<?>> stores = new HashMap<>();
    final Set<String> globalStores = new HashSet<>();
    final Map<String, String> sourceTopicByStore = new HashMap<>();
    final Map<String, OptionalInt> repartitionTopics = new HashMap<>();
    final List<Set<String>> copartitionedSources = new ArrayList<>();
    /** By store. Each waits until a processor is connected to its store, and then gets the parents of that one. */
    private final Map<String, StoreWithNode> nodesToAdd = new HashMap<>();

    private final @Nullable TopologyConfig config;
    private final @Nullable ProcessorWrapper wrapper;
    private final Set<String> settingsSeen = new HashSet<>();

    public Graph(@Nullable TopologyConfig config) {
        this.config = config;
        this.wrapper = config == null ? null : configuredWrapper(config);
        if (wrapper != null) {
            settingsSeen.add(StreamsConfig.PROCESSOR_WRAPPER_CLASS_CONFIG);
        }
        if (config != null && config.ensureExplicitInternalResourceNaming) {
            settingsSeen.add(StreamsConfig.ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG);
        }
    }

    boolean isWrapped() {
        return wrapper != null;
    }

    private static @Nullable ProcessorWrapper configuredWrapper(TopologyConfig config) {
        ProcessorWrapper wrapper = config.getConfiguredInstance(
                StreamsConfig.PROCESSOR_WRAPPER_CLASS_CONFIG, ProcessorWrapper.class, config.originals());
        return wrapper == null
                        || wrapper.getClass() == org.apache.kafka.streams.processor.internals.NoOpProcessorWrapper.class
                ? null
                : wrapper;
    }

    /** The names of the settings with which it was built. */
    public Set<String> settingsSeen() {
        return Set.copyOf(settingsSeen);
    }

    public void noteSetting(String name) {
        settingsSeen.add(name);
    }

    public @Nullable TopologyConfig config() {
        return config;
    }

    public void addSource(NodeSpec.Source<?, ?> source) {
        if (source.pattern() == null && source.topics().isEmpty()) {
            throw new TopologyException("A source needs at least one topic.");
        }
        source.topics().forEach(topic -> Objects.requireNonNull(topic, "topic name must not be null"));
        requireUnused(source.name());
        for (Vertex vertex : vertices.values()) {
            if (vertex.spec instanceof NodeSpec.Source<?, ?> other) {
                requireDistinctTopics(source, other);
            }
        }
        vertices.put(source.name(), new Vertex(source));
    }

    // Each partition is read by one task, so two sources of one topic would each get only a part of it.
    private static void requireDistinctTopics(NodeSpec.Source<?, ?> source, NodeSpec.Source<?, ?> other) {
        for (String topic : source.topics()) {
            if (other.topics().contains(topic)) {
                throw new TopologyException("Topic " + topic + " is read by another source already.");
            }
            if (other.reads(topic)) {
                throw new TopologyException(
                        "Topic " + topic + " is read by another source already, through its pattern.");
            }
        }
        if (other.topics().stream().anyMatch(source::reads)) {
            throw new TopologyException(
                    "Pattern " + source.pattern() + " covers a topic that another source reads already.");
        }
    }

    public void addSink(NodeSpec.Sink<?, ?> sink, List<String> parents) {
        add(sink, parents);
    }

    /** Adds a user's processor, with the stores that its supplier brings. */
    public <KIn, VIn, KOut, VOut> void addProcessor(
            String name, ProcessorSupplier<KIn, VIn, KOut, VOut> supplier, List<String> parents) {
        if (supplier instanceof Composite composite) {
            composite.addTo(this, name, parents, null);
            return;
        }
        ProcessorSupplier<KIn, VIn, KOut, VOut> wrapped = wrap(name, supplier);
        addStep(name, UserProcessors.of(wrapped).timed(Timing.PROCESSOR), wrapped.stores(), parents);
    }

    public <K, VIn, VOut> void addFixedKeyProcessor(
            String name, FixedKeyProcessorSupplier<K, VIn, VOut> supplier, List<String> parents) {
        FixedKeyProcessorSupplier<K, VIn, VOut> wrapped =
                wrapper == null ? supplier : wrapper.wrapFixedKeyProcessorSupplier(name, supplier);
        addStep(name, UserProcessors.ofFixedKey(wrapped).timed(Timing.PROCESSOR), wrapped.stores(), parents);
    }

    /** Adds a built-in operator, with the stores that it brings. */
    public <KIn, VIn, KOut, VOut> void addOperator(
            String name,
            OperatorFactory<KIn, VIn, KOut, VOut> factory,
            Set<StoreBuilder<?>> stores,
            List<String> parents) {
        if (wrapper == null) {
            addStep(name, factory, stores, parents);
        } else {
            ProcessorSupplier<KIn, VIn, KOut, VOut> wrapped = wrap(name, WrappedOperators.asSupplier(factory, stores));
            addStep(
                    name,
                    WrappedOperators.revealingContext(UserProcessors.of(wrapped))
                            .timed(factory.timing()),
                    wrapped.stores(),
                    parents);
        }
    }

    /** Adds a built-in operator that has no store and keeps each record's key. */
    public <K, VIn, VOut> void addFixedKeyOperator(
            String name, OperatorFactory<K, VIn, K, VOut> factory, List<String> parents) {
        if (wrapper == null) {
            addStep(name, factory, null, parents);
        } else {
            FixedKeyProcessorSupplier<K, VIn, VOut> wrapped =
                    wrapper.wrapFixedKeyProcessorSupplier(name, WrappedOperators.asFixedKeySupplier(factory));
            addStep(
                    name,
                    WrappedOperators.revealingContext(UserProcessors.ofFixedKey(wrapped)),
                    wrapped.stores(),
                    parents);
        }
    }

    private <KIn, VIn, KOut, VOut> ProcessorSupplier<KIn, VIn, KOut, VOut> wrap(
            String name, ProcessorSupplier<KIn, VIn, KOut, VOut> supplier) {
        return wrapper == null ? supplier : wrapper.wrapProcessorSupplier(name, supplier);
    }

    private void addStep(
            String name,
            OperatorFactory<?, ?, ?, ?> factory,
            @Nullable Set<StoreBuilder<?>> brought,
            List<String> parents) {
        add(new NodeSpec.Step(name, factory), parents);
        if (brought != null) {
            for (StoreBuilder<?> store : brought) {
                addStore(store);
                connect(name, store.name());
            }
        }
    }

    private void add(NodeSpec spec, List<String> parents) {
        requireUnused(spec.name());
        if (parents.isEmpty()) {
            throw new TopologyException("A processor or a sink needs at least one parent.");
        }
        Vertex vertex = new Vertex(spec);
        for (String name : parents) {
            Vertex parent = vertices.get(Objects.requireNonNull(name, "parent name must not be null"));
            if (parent == null) {
                throw new TopologyException("Parent node " + name + " is unknown"
                        + (name.equals(spec.name()) ? " (self-reference)." : "."));
            }
            if (parent.spec instanceof NodeSpec.Sink) {
                throw new TopologyException("Sink " + name + " forwards nothing, so it cannot have children.");
            }
            if (parent.global) {
                throw new TopologyException(
                        "Node " + name + " feeds a global store and cannot be a parent. Read its store instead.");
            }
            vertex.parents.add(parent);
        }
        vertex.parents.forEach(parent -> parent.children.add(vertex));
        vertices.put(spec.name(), vertex);
    }

    private void requireUnused(String name) {
        if (vertices.containsKey(Objects.requireNonNull(name, "name must not be null"))) {
            throw new TopologyException("The topology already has a node named " + name + ".");
        }
    }

    /** Adding the same builder again changes nothing. */
    public void addStore(StoreBuilder<?> builder) {
        if (builder instanceof StoreWithNode withNode) {
            if (!stores.containsKey(builder.name())) {
                nodesToAdd.put(builder.name(), withNode);
            }
            addStore(withNode.store());
            return;
        }
        String name = Objects.requireNonNull(
                Objects.requireNonNull(builder, "storeBuilder must not be null").name(),
                "state store name must not be null");
        if (globalStores.contains(name)) {
            throw new TopologyException("The topology already has another global store named " + name);
        }
        StoreBuilder<?> earlier = stores.putIfAbsent(name, builder);
        if (earlier != null && !earlier.equals(builder)) {
            throw new TopologyException("The topology already has another store named " + name);
        }
    }

    public void connect(String processor, String store) {
        Objects.requireNonNull(processor, "processor name must not be null");
        Objects.requireNonNull(store, "state store name must not be null");
        if (globalStores.contains(store)) {
            throw new TopologyException(
                    "Global StateStore " + store + " is open to every processor, so do not connect it to one.");
        }
        if (!stores.containsKey(store)) {
            throw new TopologyException("The topology has no store named " + store + ". Add it first.");
        }
        Vertex vertex = vertices.get(processor);
        if (vertex == null) {
            throw new TopologyException("The topology has no processor named " + processor + ". Add it first.");
        }
        if (!(vertex.spec instanceof NodeSpec.Step)) {
            throw new TopologyException("Only processors can use store " + store + ", not sources or sinks.");
        }
        vertex.stores.add(store);
        StoreWithNode withNode = nodesToAdd.remove(store);
        if (withNode != null) {
            moveBefore(
                    vertex,
                    withNode.addNode(
                            this, vertex.parents.stream().map(Vertex::name).toList()));
        }
    }

    /** Has the last node start before a sibling, which may write to their store as it starts. */
    private void moveBefore(Vertex sibling, String last) {
        List<Vertex> order = new ArrayList<>(vertices.values());
        order.add(order.indexOf(sibling), vertices.get(last));
        vertices.clear();
        order.forEach(vertex -> vertices.putIfAbsent(vertex.name(), vertex));
    }

    /**
     * Adds a store that every instance fills from the whole of one topic.
     *
     * @param operator that of the node named {@code updater}, below the source; it is not shown to a wrapper
     */
    public void addGlobalStore(
            StoreBuilder<?> store, NodeSpec.Source<?, ?> source, String updater, OperatorFactory<?, ?, ?, ?> operator) {
        if (source.name().equals(updater)) {
            throw new TopologyException("A global store's source and processor cannot share a name.");
        }
        if (store instanceof StoreWithNode) {
            throw new TopologyException(
                    "The rows of a global store cannot expire, since its topic would bring them back. Write tombstones to the topic.");
        }
        requireUnused(source.name());
        requireUnused(updater);
        if (stores.containsKey(Objects.requireNonNull(store, "storeBuilder must not be null")
                        .name())
                && !globalStores.contains(store.name())) {
            throw new TopologyException("The topology already has another store named " + store.name());
        }
        addStore(store);
        addSource(source);
        addStep(updater, operator, null, List.of(source.name()));
        connect(updater, store.name());
        globalStores.add(store.name());
        restoreFromSource(store.name(), source.topics().iterator().next());
        List.of(source.name(), updater).forEach(name -> Objects.requireNonNull(vertices.get(name)).global = true);
    }

    /** Has a store rebuilt from the topic that feeds it, in place of a changelog. */
    public void restoreFromSource(String store, String topic) {
        sourceTopicByStore.put(store, topic);
    }

    /** Marks a topic as one that the application creates, writes, reads and purges. */
    public void addRepartitionTopic(String topic, OptionalInt partitions) {
        repartitionTopics.put(topic, partitions);
    }

    /** Requires the topics of these source nodes to have equally many partitions. */
    public void copartition(Set<String> sourceNodes) {
        copartitionedSources.add(Set.copyOf(sourceNodes));
    }

    /** Refuses joined repartition topics that ask for different partition counts. */
    public void checkRequestedPartitions() {
        for (Set<String> joined : copartitionedSources) {
            SortedMap<String, Integer> requested = new TreeMap<>();
            for (Vertex vertex : vertices.values()) {
                if (joined.contains(vertex.name()) && vertex.spec instanceof NodeSpec.Source<?, ?> source) {
                    source.topics()
                            .forEach(topic -> repartitionTopics
                                    .getOrDefault(topic, OptionalInt.empty())
                                    .ifPresent(count -> requested.put(topic, count)));
                }
            }
            PartitionCounts.requireEqual(requested);
        }
    }

    public TopologyDescription describe() {
        return Description.of(this);
    }

    public Plan plan(StreamsConfig application) {
        return new Planner(this, application).plan();
    }

    /** The nodes that edges and stores connect, each group in the order of addition and placed by its first node. */
    List<List<Vertex>> groups() {
        Map<String, List<Vertex>> usersByStore = new HashMap<>();
        for (Vertex vertex : vertices.values()) {
            vertex.stores.forEach(store -> usersByStore
                    .computeIfAbsent(store, name -> new ArrayList<>())
                    .add(vertex));
        }
        Map<Vertex, List<Vertex>> groupOf = new HashMap<>();
        List<List<Vertex>> groups = new ArrayList<>();
        for (Vertex vertex : vertices.values()) {
            List<Vertex> group = groupOf.get(vertex);
            if (group == null) {
                group = new ArrayList<>();
                groups.add(group);
                Deque<Vertex> reached = new ArrayDeque<>(List.of(vertex));
                while (!reached.isEmpty()) {
                    Vertex next = reached.pop();
                    if (groupOf.putIfAbsent(next, group) == null) {
                        reached.addAll(next.parents);
                        reached.addAll(next.children);
                        next.stores.forEach(store -> reached.addAll(usersByStore.getOrDefault(store, List.of())));
                    }
                }
            }
            group.add(vertex);
        }
        return groups;
    }
}
