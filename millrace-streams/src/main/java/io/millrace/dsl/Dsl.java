package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.plan.Graph;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** Everything that one {@code StreamsBuilder} has been told, and the writing of it to a graph. */
public final class Dsl {
    public final Sources sources = new Sources(this);

    final Names names = new Names();
    /** By the name of each versioned store. */
    final Map<String, Long> historyRetentionsMs = new HashMap<>();

    /** The stores whose rows expire. A source topic would bring those back, so each needs a changelog. */
    final Set<String> expiringStores = new HashSet<>();

    private final Graph graph;
    private final List<DslNode> unwritten = new ArrayList<>();
    private final List<List<DslNode>> copartitioned = new ArrayList<>();
    private final List<Runnable> rewrites = new ArrayList<>();
    private Set<String> optimizations = Set.of();
    private int nodeCount;

    public Dsl(Graph graph) {
        this.graph = graph;
    }

    @Nullable
    TopologyConfig config() {
        return graph.config();
    }

    /** Records a step that writes its own nodes. */
    DslNode add(String name, List<DslNode> parents, DslNode.Writer writer) {
        DslNode node = new DslNode(name, nodeCount++, writer);
        parents.forEach(parent -> parent.link(node));
        unwritten.add(node);
        return node;
    }

    DslNode operator(String name, List<DslNode> parents, OperatorFactory<?, ?, ?, ?> factory) {
        return add(
                name,
                parents,
                (node, target) -> target.addOperator(name, factory, node.broughtStores, node.parentNames()));
    }

    /** An operator that a {@code ProcessorWrapper} is to see as a processor that cannot change keys. */
    <K> DslNode fixedKeyOperator(String name, DslNode parent, OperatorFactory<K, ?, K, ?> factory) {
        return add(
                name, List.of(parent), (node, target) -> target.addFixedKeyOperator(name, factory, node.parentNames()));
    }

    /** A step that a further operator shares counts as added by that operator. */
    DslNode reuse(DslNode node) {
        node.order = nodeCount++;
        return node;
    }

    /** Takes a step out, and hands its children to the heirs. */
    void remove(DslNode node, Collection<DslNode> heirs) {
        for (DslNode child : List.copyOf(node.children)) {
            node.unlink(child);
            heirs.forEach(heir -> heir.link(child));
        }
        copartitioned.stream().filter(group -> group.remove(node)).forEach(group -> group.addAll(heirs));
        List.copyOf(node.parents).forEach(parent -> parent.unlink(node));
        unwritten.remove(node);
    }

    /** Requires the topics that feed these nodes to have equally many partitions. */
    void copartition(Collection<DslNode> nodes) {
        copartitioned.add(new ArrayList<>(new LinkedHashSet<>(nodes)));
    }

    /** Runs the action at the next build: after repartitions are merged and earlier actions have run, before anything is written. */
    void beforeWriting(Runnable rewrite) {
        rewrites.add(rewrite);
    }

    /** Whether the build that is under way has this value of {@code topology.optimization}. */
    boolean optimizes(String optimization) {
        return optimizations.contains(optimization);
    }

    /**
     * Whether merged repartitions stay below users' processors. That takes a setting, as it does in Kafka Streams,
     * because it changes how the stores of an existing application are partitioned.
     */
    boolean optimizerSeesProcessors() {
        TopologyConfig config = config();
        return config != null
                && StreamsConfig.InternalConfig.getBoolean(
                        config.applicationConfigs.originals(),
                        TopologyConfig.InternalConfig.ENABLE_PROCESS_PROCESSVALUE_FIX,
                        false);
    }

    public void addStore(StoreBuilder<?> store) {
        add(store.name(), List.of(), (node, target) -> target.addStore(store));
    }

    /** Writes what has been added since the last call. */
    public void build(@Nullable Properties properties) {
        Object setting = properties == null ? null : properties.get(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG);
        optimizations =
                setting == null ? Set.of() : StreamsConfig.verifyTopologyOptimizationConfigs(setting.toString());
        if (setting != null) {
            graph.noteSetting(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG);
        }

        if (properties != null && optimizes(StreamsConfig.MERGE_REPARTITION_TOPICS)) {
            RepartitionMerger.merge(this, List.copyOf(unwritten), properties);
        }
        rewrites.forEach(Runnable::run);
        rewrites.clear();
        write();
        graph.checkRequestedPartitions();
        TopologyConfig config = config();
        if (config != null && config.ensureExplicitInternalResourceNaming) {
            names.requireExplicit();
        }
    }

    // The order of calls decides the numbers of sub-topologies and the order in which children get a record.
    private void write() {
        Set<DslNode> waiting = new HashSet<>(unwritten);
        Queue<DslNode> ready = new PriorityQueue<>(Comparator.comparingInt(node -> node.order));
        Consumer<DslNode> offer = node -> {
            if (Collections.disjoint(waiting, node.parents)) {
                ready.add(node);
            }
        };
        unwritten.forEach(offer);
        while (!ready.isEmpty()) {
            DslNode node = ready.remove();
            node.writer.write(node, graph);
            waiting.remove(node);
            node.children.forEach(offer);
        }
        unwritten.forEach(node -> node.usedStores.forEach(store -> graph.connect(node.name, store)));
        unwritten.clear();
        for (List<DslNode> group : copartitioned) {
            graph.copartition(
                    group.stream().flatMap(node -> node.sources().stream()).collect(Collectors.toSet()));
        }
        copartitioned.clear();
    }
}
