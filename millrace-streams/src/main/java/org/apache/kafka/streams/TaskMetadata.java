package org.apache.kafka.streams;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;

/** A snapshot of one task's progress. */
public interface TaskMetadata {
    TaskId taskId();

    Set<TopicPartition> topicPartitions();

    Map<TopicPartition, Long> committedOffsets();

    /** The highest offsets known for the input partitions. */
    Map<TopicPartition, Long> endOffsets();

    /** Since when the task has been waiting for input, or empty if it is not. */
    Optional<Long> timeCurrentIdlingStarted();

    @Override
    boolean equals(Object other);

    @Override
    int hashCode();
}
