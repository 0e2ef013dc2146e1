package io.millrace.guard;

import io.millrace.guard.StateLocation.Backing;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedNode;
import io.millrace.plan.PlannedStore;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** Finds where a plan holds state. Global stores are left out, since their topics always rebuild them. */
final class StateLocations {
    private static final Pattern NUMBER = Pattern.compile("-[0-9]{10}");
    private static final String REPARTITIONED = "repartitioned records";

    private final Plan plan;
    private final List<PlannedNode> nodes;
    private final Map<Integer, List<Integer>> children = new HashMap<>();
    private final Map<Integer, List<Integer>> parents = new HashMap<>();

    private StateLocations(Plan plan) {
        this.plan = plan;
        this.nodes = plan.whole().nodes();
        for (int node = 0; node < nodes.size(); node++) {
            List<Integer> next = new ArrayList<>(nodes.get(node).children());
            if (nodes.get(node).spec() instanceof NodeSpec.Sink<?, ?> sink && sink.topic() != null) {
                next.addAll(readersOf(sink.topic()));
            }
            children.put(node, next);
            for (int child : next) {
                parents.computeIfAbsent(child, first -> new ArrayList<>()).add(node);
            }
        }
    }

    /** By name. */
    static SortedMap<String, StateLocation> of(Plan plan) {
        StateLocations locations = new StateLocations(plan);
        SortedMap<String, StateLocation> found = new TreeMap<>();
        plan.whole().stores().forEach(store -> found.put(store.name(), locations.store(store)));
        plan.repartitionTopics().keySet().forEach(topic -> found.put(topic, locations.repartition(topic)));
        return found;
    }

    private List<Integer> readersOf(String topic) {
        if (!plan.repartitionTopics().containsKey(topic)) {
            return List.of();
        }
        return IntStream.range(0, nodes.size())
                .filter(node -> nodes.get(node).spec() instanceof NodeSpec.Source<?, ?> source
                        && source.topics().contains(topic))
                .boxed()
                .toList();
    }

    private StateLocation store(PlannedStore store) {
        StoreShape shape = store.builder() instanceof ShapedStoreBuilder<?> ours ? ours.shape() : null;
        StoreLog log = store.log();
        Backing backing;
        if (log != null) {
            backing = log.written() ? Backing.CHANGELOG : Backing.SOURCE_TOPIC;
        } else {
            backing = shape != null && shape.persistent() ? Backing.LOCAL_FILES : Backing.NOTHING;
        }
        // Later users of a store, such as joins that look into it, come and go without changing what it holds.
        List<Integer> writer = IntStream.range(0, nodes.size())
                .filter(node -> nodes.get(node).stores().contains(store.name()))
                .limit(1)
                .boxed()
                .toList();
        return new StateLocation(
                store.name(),
                backing,
                log == null ? "" : log.topic(),
                Uuid.ZERO_UUID,
                store.layout().orElse(shape == null ? StateLocation.ANY_LAYOUT : layoutOf(shape)),
                store.hasGeneratedName(),
                lineage(writer),
                0,
                false,
                StateLocation.Encodings.UNKNOWN);
    }

    // A row with duplicates is a record under its own timestamp, whatever the size of the windows that look for it.
    private static String layoutOf(StoreShape shape) {
        return switch (shape.kind()) {
            case KEY_VALUE -> StateLocation.KEY_VALUE;
            case VERSIONED -> StateLocation.VERSIONED;
            case SESSION -> "sessions";
            case WINDOW -> shape.keepsDuplicates() ? "records by time" : "windows of " + shape.windowSizeMs() + " ms";
        };
    }

    private StateLocation repartition(String topic) {
        return new StateLocation(
                topic,
                Backing.REPARTITION,
                topic,
                Uuid.ZERO_UUID,
                REPARTITIONED,
                NUMBER.matcher(topic).find(plan.topicPrefix().length()),
                lineage(readersOf(topic)),
                0,
                false,
                StateLocation.Encodings.UNKNOWN);
    }

    private StateLocation.Lineage lineage(List<Integer> from) {
        Set<String> inputs = new TreeSet<>();
        Set<String> outputs = new TreeSet<>();
        List<String> steps = new ArrayList<>();
        for (NodeSpec spec : reach(from, parents)) {
            if (spec instanceof NodeSpec.Source<?, ?> source) {
                inputs.addAll(source.topics());
                if (source.pattern() != null) {
                    inputs.add(source.pattern().pattern());
                }
            }
            steps.add(NUMBER.matcher(spec.name()).replaceAll(""));
        }
        for (NodeSpec spec : reach(from, children)) {
            if (spec instanceof NodeSpec.Sink<?, ?> sink && sink.topic() != null) {
                outputs.add(sink.topic());
            }
        }
        inputs.removeAll(plan.repartitionTopics().keySet());
        outputs.removeAll(plan.repartitionTopics().keySet());
        return new StateLocation.Lineage(
                inputs, steps.stream().sorted().toList().hashCode(), outputs);
    }

    private List<NodeSpec> reach(List<Integer> from, Map<Integer, List<Integer>> edges) {
        Set<Integer> reached = new HashSet<>(from);
        Deque<Integer> open = new ArrayDeque<>(from);
        while (!open.isEmpty()) {
            for (int next : edges.getOrDefault(open.pop(), List.of())) {
                if (reached.add(next)) {
                    open.push(next);
                }
            }
        }
        return reached.stream().map(node -> nodes.get(node).spec()).toList();
    }
}
