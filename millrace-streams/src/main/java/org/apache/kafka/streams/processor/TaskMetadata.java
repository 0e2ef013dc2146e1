package org.apache.kafka.streams.processor;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * A task at one moment. Two are equal if they have the same id and partitions.
 *
 * @deprecated Use {@link org.apache.kafka.streams.TaskMetadata}.
 */
@Deprecated
public class TaskMetadata {
    private final String taskId;
    private final Set<TopicPartition> topicPartitions;
    private final Map<TopicPartition, Long> committedOffsets;
    private final Map<TopicPartition, Long> endOffsets;
    private final Optional<Long> timeCurrentIdlingStarted;

    public TaskMetadata(
            String taskId,
            Set<TopicPartition> topicPartitions,
            Map<TopicPartition, Long> committedOffsets,
            Map<TopicPartition, Long> endOffsets,
            Optional<Long> timeCurrentIdlingStarted) {
        this.taskId = taskId;
        this.topicPartitions = Collections.unmodifiableSet(topicPartitions);
        this.committedOffsets = Collections.unmodifiableMap(committedOffsets);
        this.endOffsets = Collections.unmodifiableMap(endOffsets);
        this.timeCurrentIdlingStarted = timeCurrentIdlingStarted;
    }

    public String taskId() {
        return taskId;
    }

    public Set<TopicPartition> topicPartitions() {
        return topicPartitions;
    }

    public Map<TopicPartition, Long> committedOffsets() {
        return committedOffsets;
    }

    public Map<TopicPartition, Long> endOffsets() {
        return endOffsets;
    }

    public Optional<Long> timeCurrentIdlingStarted() {
        return timeCurrentIdlingStarted;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TaskMetadata that
                && Objects.equals(taskId, that.taskId)
                && Objects.equals(topicPartitions, that.topicPartitions);
    }

    @Override
    public int hashCode() {
        return Objects.hash(taskId, topicPartitions);
    }

    @Override
    public String toString() {
        return "TaskMetadata{taskId=" + taskId + ", topicPartitions=" + topicPartitions + ", committedOffsets="
                + committedOffsets + ", endOffsets=" + endOffsets + ", timeCurrentIdlingStarted="
                + timeCurrentIdlingStarted + "}";
    }
}
