package io.millrace.runtime.worker;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** A task at one moment. Two views are equal if they show the same task with the same inputs. */
public record TaskView(
        TaskId taskId,
        Set<TopicPartition> topicPartitions,
        Map<TopicPartition, Long> committedOffsets,
        Map<TopicPartition, Long> endOffsets,
        Optional<Long> timeCurrentIdlingStarted)
        implements TaskMetadata {

    /** An offset that is not known shows as -1. */
    public static TaskView of(
            TaskId id,
            Set<TopicPartition> inputs,
            Map<TopicPartition, Long> committed,
            Map<TopicPartition, Long> ends,
            Optional<Long> idleSinceMs) {
        return new TaskView(id, Set.copyOf(inputs), forAll(inputs, committed), forAll(inputs, ends), idleSinceMs);
    }

    /** A standby, or a task that is being restored. */
    static TaskView waiting(TaskId id, Set<TopicPartition> inputs) {
        return of(id, inputs, Map.of(), Map.of(), Optional.empty());
    }

    private static Map<TopicPartition, Long> forAll(Set<TopicPartition> inputs, Map<TopicPartition, Long> known) {
        return inputs.stream()
                .collect(Collectors.toUnmodifiableMap(input -> input, input -> known.getOrDefault(input, -1L)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TaskView that
                && taskId.equals(that.taskId)
                && topicPartitions.equals(that.topicPartitions);
    }

    @Override
    public int hashCode() {
        return Objects.hash(taskId, topicPartitions);
    }
}
