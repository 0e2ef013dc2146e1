package org.apache.kafka.streams.processor.assignment;

import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.state.HostInfo;

/**
 * One instance of the application, as it reported itself. The methods about lag throw {@link
 * UnsupportedOperationException} unless lags were asked for in {@link ApplicationState#kafkaStreamsStates}.
 */
public interface KafkaStreamsState {
    /** Returns the instance's id. */
    ProcessId processId();

    /** Returns how many threads it has for running tasks. */
    int numProcessingThreads();

    /** Returns the ids of its members of the consumer group. */
    SortedSet<String> consumerClientIds();

    /** Returns the tasks that it ran before this rebalance. */
    SortedSet<TaskId> previousActiveTasks();

    /** Returns the tasks whose state it held, without running them, before this rebalance. */
    SortedSet<TaskId> previousStandbyTasks();

    /** Returns how many changelog offsets its copy of a task's state is behind, summed over the stores. */
    long lagFor(TaskId task);

    /** Returns the stateful tasks that one of its members held, the least behind first. */
    SortedSet<TaskId> prevTasksByLag(String consumerClientId);

    /** Returns {@link #lagFor} for each stateful task. */
    Map<TaskId, Long> statefulTasksToLagSums();

    /** Returns its {@code application.server}, if it has one. */
    Optional<HostInfo> hostInfo();

    /** Returns its {@code client.tag.} settings, without that prefix. */
    Map<String, String> clientTags();

    /** Returns its {@code client.rack}, if it has one. */
    Optional<String> rackId();
}
