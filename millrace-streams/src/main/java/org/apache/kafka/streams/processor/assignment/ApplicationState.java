package org.apache.kafka.streams.processor.assignment;

import java.util.Map;
import org.apache.kafka.streams.processor.TaskId;

/** The input of an assignment: the instances, the tasks and the settings at the time of a rebalance. */
public interface ApplicationState {
    /**
     * Returns the instances in the group.
     *
     * @param computeTaskLags whether the caller will ask for lags, which takes a request to the brokers that can fail
     */
    Map<ProcessId, KafkaStreamsState> kafkaStreamsStates(boolean computeTaskLags);

    /** Returns the settings that bear on assignment. */
    AssignmentConfigs assignmentConfigs();

    /** Returns every task of the application. */
    Map<TaskId, TaskInfo> allTasks();
}
