package io.millrace.plan;

import io.millrace.state.StoreLog;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;

/**
 * A plan laid over the topics of a cluster.
 *
 * @param tasks each with the partitions that it reads
 * @param internalTopics by name
 */
public record TopicLayout(
        SortedMap<TaskId, Set<TopicPartition>> tasks, SortedMap<String, InternalTopic> internalTopics) {
    /**
     * Lays a plan out.
     *
     * @param existing the partition counts of the topics that exist: at least the sources, named or matched by a
     *     pattern, and the repartition topics
     * @throws MissingSourceTopicException if a named source topic does not exist
     * @throws TopologyException if joined topics have different partition counts
     */
    public static TopicLayout of(Plan plan, Map<String, Integer> existing) {
        PartitionCounts counts = new PartitionCounts(plan, existing);
        SortedMap<TaskId, Set<TopicPartition>> tasks = new TreeMap<>();
        SortedMap<String, InternalTopic> internal = new TreeMap<>();
        for (String topic : plan.repartitionTopics().keySet()) {
            internal.put(topic, new InternalTopic(topic, counts.of(topic), plan.repartitionConfig()));
        }
        for (Subtopology subtopology : plan.subtopologies().values()) {
            int taskCount = 0;
            for (String topic : counts.topicsOf(subtopology.sources())) {
                taskCount = Math.max(taskCount, counts.of(topic));
                for (int partition = 0; partition < counts.of(topic); partition++) {
                    tasks.computeIfAbsent(new TaskId(subtopology.id(), partition), id -> new LinkedHashSet<>())
                            .add(new TopicPartition(topic, partition));
                }
            }
            for (PlannedStore store : subtopology.stores()) {
                StoreLog log = store.log();
                if (log != null && log.written() && taskCount > 0) {
                    internal.put(log.topic(), new InternalTopic(log.topic(), taskCount, store.changelogConfig()));
                }
            }
        }
        return new TopicLayout(Collections.unmodifiableSortedMap(tasks), Collections.unmodifiableSortedMap(internal));
    }
}
