package io.millrace.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.TopologyException;

/**
 * Decides how many partitions each repartition topic has. One that exists keeps its count, since the state behind it is
 * partitioned that way. A new one follows the sub-topology that writes it, unless it is joined with another topic.
 */
final class PartitionCounts {
    private final Plan plan;
    private final Map<String, Integer> existing;
    private final Map<String, Integer> counts;

    PartitionCounts(Plan plan, Map<String, Integer> existing) {
        this.plan = plan;
        this.existing = existing;
        this.counts = new HashMap<>(existing);
        requireSources();
        plan.repartitionTopics().forEach((topic, asked) -> asked.ifPresent(count -> counts.put(topic, count)));
        followWriters();
        plan.copartitioned().forEach(sources -> align(topicsOf(sources)));
    }

    int of(String topic) {
        return Objects.requireNonNull(counts.get(topic));
    }

    /** The topics that these sources read. A pattern never takes an internal topic, nor one that another source has. */
    SortedSet<String> topicsOf(List<NodeSpec.Source<?, ?>> sources) {
        SortedSet<String> topics = new TreeSet<>();
        for (NodeSpec.Source<?, ?> source : sources) {
            topics.addAll(source.topics());
            if (source.pattern() != null) {
                existing.keySet().stream()
                        .filter(topic -> source.reads(topic) && !plan.isInternal(topic))
                        .forEach(topic -> topics.add(requireOneReader(topic)));
            }
        }
        return topics;
    }

    private String requireOneReader(String topic) {
        List<String> readers = plan.whole().sources().stream()
                .filter(source -> source.reads(topic))
                .map(NodeSpec::name)
                .toList();
        if (readers.size() > 1) {
            throw new TopologyException(
                    "Topic %s matches the patterns of several sources, %s. Make the patterns disjoint."
                            .formatted(topic, readers));
        }
        return topic;
    }

    private void requireSources() {
        List<String> missing = plan.whole().namedTopics().stream()
                .filter(topic -> !existing.containsKey(topic) && !isRepartition(topic))
                .toList();
        if (!missing.isEmpty()) {
            throw new MissingSourceTopicException(
                    "The source topics %s do not exist. Create them, or correct their names, and start the application again."
                            .formatted(missing));
        }
    }

    private void followWriters() {
        List<String> open = new ArrayList<>(plan.repartitionTopics().keySet());
        open.removeAll(counts.keySet());
        while (!open.isEmpty()) {
            // Foreign-key joins make cycles, in which some topic has to go by the counts that are known so far.
            String next = open.stream()
                    .max(Comparator.comparing((String topic) -> counts.keySet().containsAll(upstreamOf(topic)))
                            .thenComparing(this::largestUpstreamCount))
                    .orElseThrow();
            // A pattern that matches nothing yet gives no count.
            counts.put(next, Math.max(1, largestUpstreamCount(next)));
            open.remove(next);
        }
    }

    private int largestUpstreamCount(String topic) {
        return upstreamOf(topic).stream()
                .mapToInt(source -> counts.getOrDefault(source, 0))
                .max()
                .orElse(0);
    }

    private Set<String> upstreamOf(String topic) {
        return plan.subtopologies().values().stream()
                .filter(writer -> writer.sinkTopics().contains(topic))
                .flatMap(writer -> topicsOf(writer.sources()).stream())
                .collect(Collectors.toSet());
    }

    private void align(SortedSet<String> joined) {
        SortedMap<String, Integer> fixed = new TreeMap<>();
        joined.stream().filter(this::isFixed).forEach(topic -> fixed.put(topic, of(topic)));
        requireEqual(fixed);
        (fixed.isEmpty() ? joined : fixed.keySet())
                .stream()
                        .mapToInt(this::of)
                        .max()
                        .ifPresent(count -> joined.forEach(topic -> counts.put(topic, count)));
    }

    static void requireEqual(SortedMap<String, Integer> joined) {
        if (Set.copyOf(joined.values()).size() > 1) {
            throw new TopologyException(
                    ("These topics differ in their partition counts: [%s]. They are joined, so equal keys would not meet. "
                                    + "Call repartition() on one side before the join, or recreate a topic with the other's count. "
                                    + "An internal topic is recreated after the application is reset.")
                            .formatted(joined));
        }
    }

    private boolean isFixed(String topic) {
        return existing.containsKey(topic)
                || plan.repartitionTopics()
                        .getOrDefault(topic, OptionalInt.empty())
                        .isPresent();
    }

    private boolean isRepartition(String topic) {
        return plan.repartitionTopics().containsKey(topic);
    }
}
