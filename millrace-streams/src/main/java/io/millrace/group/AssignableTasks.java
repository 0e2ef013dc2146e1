package io.millrace.group;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;

/** What there is to assign in one rebalance. The cluster is asked for the ends and the racks only if they matter. */
public interface AssignableTasks {
    /**
     * One task.
     *
     * @param logs the partitions from which its stores are restored
     */
    record TaskSpec(Set<TopicPartition> inputs, Set<String> stores, Set<TopicPartition> logs) {}

    SortedMap<TaskId, TaskSpec> specs();

    /** For each task with logs, the position of state that is up to date. Empty if the cluster cannot say. */
    Optional<Map<TaskId, Long>> ends();

    /** The racks of each partition's replicas, as far as they are known. */
    Map<TopicPartition, Set<String>> racks();
}
