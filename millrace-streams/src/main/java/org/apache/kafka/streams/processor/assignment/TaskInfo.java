package org.apache.kafka.streams.processor.assignment;

import java.util.Set;
import org.apache.kafka.streams.processor.TaskId;

/** What an assignor can know about a task. */
public interface TaskInfo {
    /** Returns the task's id. */
    TaskId id();

    /** Returns whether the task has a store. */
    boolean isStateful();

    /** Returns the names of the task's stores. */
    Set<String> stateStoreNames();

    /** Returns the task's input and changelog partitions. */
    Set<TaskTopicPartition> topicPartitions();
}
