package io.millrace.plan;

import io.millrace.config.MillraceSettings;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The sources and repartition sinks whose progress some operator's event time depends on. All are known by their names.
 *
 * <p>It follows edges from node to node. Those form no cycle, even where sub-topologies do.
 */
public final class TimeFlow {
    /** For a task that goes by its own records alone. */
    public static final TimeFlow NONE = new TimeFlow(false, false);

    private final boolean limits;
    private final boolean idles;
    private final Map<String, Set<String>> sourcesByNode = new HashMap<>();

    /** The sinks behind each source that reads a repartition topic. */
    private final Map<String, Set<String>> writers = new HashMap<>();

    private final Map<String, NodeSpec.Source<?, ?>> sources = new HashMap<>();
    private final Map<String, NodeSpec.Source<?, ?>> watchedSources = new TreeMap<>();
    private final Set<String> watchedSinks = new TreeSet<>();

    private TimeFlow(boolean limits, boolean idles) {
        this.limits = limits;
        this.idles = idles;
    }

    public static TimeFlow of(Plan plan, MillraceSettings settings) {
        TimeFlow flow = new TimeFlow(settings.watermarks(), settings.idleAdvanceMs() != Long.MAX_VALUE);
        flow.trace(plan);
        for (PlannedStore store : plan.whole().stores()) {
            Set<String> feeding = flow.sourcesOfStore(plan.whole(), store.name());
            if (store.keepsTime() && (flow.idles || flow.holdsBack(feeding))) {
                feeding.forEach(flow::watch);
            }
        }
        return flow;
    }

    private void trace(Plan plan) {
        List<PlannedNode> nodes = plan.whole().nodes();
        Map<String, Set<String>> sinksByTopic = new HashMap<>();
        Function<String, Set<String>> sinksOf = topic -> sinksByTopic.computeIfAbsent(topic, first -> new TreeSet<>());
        for (PlannedNode node : nodes) {
            Set<String> above = sourcesByNode.computeIfAbsent(node.spec().name(), name -> new TreeSet<>());
            if (node.spec() instanceof NodeSpec.Source<?, ?> source) {
                above.add(source.name());
                source.topics().stream()
                        .filter(plan.repartitionTopics()::containsKey)
                        .forEach(topic -> writers.put(source.name(), sinksOf.apply(topic)));
                sources.put(source.name(), source);
            } else if (node.spec() instanceof NodeSpec.Sink<?, ?> sink && sink.topic() != null) {
                sinksOf.apply(sink.topic()).add(sink.name());
            }
            for (int child : node.children()) {
                sourcesByNode
                        .computeIfAbsent(nodes.get(child).spec().name(), name -> new TreeSet<>())
                        .addAll(above);
            }
        }
    }

    private void watch(String source) {
        if (watchedSources.put(source, Objects.requireNonNull(sources.get(source))) == null) {
            for (String sink : writersOf(source)) {
                watchedSinks.add(sink);
                sourcesOf(sink).forEach(this::watch);
            }
        }
    }

    /** Whether no task needs to hear of another. */
    public boolean isEmpty() {
        return watchedSources.isEmpty();
    }

    /** Whether watermarks are on. */
    public boolean limits() {
        return limits;
    }

    /** Whether event time follows the wall clock while input is quiet. */
    public boolean idles() {
        return idles;
    }

    public Map<String, NodeSpec.Source<?, ?>> watchedSources() {
        return Collections.unmodifiableMap(watchedSources);
    }

    public boolean watchesSink(String node) {
        return watchedSinks.contains(node);
    }

    /** Whether some task waits to hear how far the tasks of this sub-topology have come. */
    public boolean awaits(Subtopology subtopology) {
        return subtopology.nodes().stream()
                        .anyMatch(node -> watchesSink(node.spec().name()))
                || subtopology.sources().stream()
                        .anyMatch(source -> watchedSources.containsKey(source.name()) && !isRepartition(source.name()));
    }

    /** The sources from which records reach a node without passing through a topic. */
    public Set<String> sourcesOf(String node) {
        return sourcesByNode.getOrDefault(node, Set.of());
    }

    /** The sources of all nodes that write or read a store. */
    public Set<String> sourcesOfStore(Subtopology subtopology, String store) {
        Set<String> all = new TreeSet<>();
        for (PlannedNode node : subtopology.nodes()) {
            if (node.stores().contains(store)) {
                all.addAll(sourcesOf(node.spec().name()));
            }
        }
        return all;
    }

    public boolean isRepartition(String source) {
        return writers.containsKey(source);
    }

    /** The sinks that write what a source reads; none for an input topic. */
    public Set<String> writersOf(String source) {
        return writers.getOrDefault(source, Set.of());
    }

    /** Whether a clock that these sources feed waits for a watermark. */
    public boolean holdsBack(Set<String> feeding) {
        return limits && feeding.stream().anyMatch(this::isRepartition);
    }

    /** Whether the progress of all these sources is known. */
    public boolean watchesAll(Set<String> feeding) {
        return !feeding.isEmpty() && watchedSources.keySet().containsAll(feeding);
    }
}
