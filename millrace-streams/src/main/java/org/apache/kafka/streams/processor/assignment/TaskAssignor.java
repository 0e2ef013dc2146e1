package org.apache.kafka.streams.processor.assignment;

import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupAssignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.common.Configurable;

/**
 * Decides which instance runs which task. Name an implementation in {@code task.assignor.class}; it is called on the
 * group's leader in each rebalance. {@link TaskAssignmentUtils} has building blocks.
 */
public interface TaskAssignor extends Configurable {
    /** Returns an entry for every instance, even one that gets no task. */
    TaskAssignment assign(ApplicationState applicationState);

    /** Reports what the result of {@link #assign} became for each group member, or why it was refused. */
    default void onAssignmentComputed(
            GroupAssignment assignment, GroupSubscription subscription, AssignmentError error) {}

    @Override
    default void configure(Map<String, ?> configs) {}

    /** What can be wrong with an assignment. */
    enum AssignmentError {
        /** Nothing. */
        NONE,
        /** Two instances would run the same task. */
        ACTIVE_TASK_ASSIGNED_MULTIPLE_TIMES,
        /** A task without state has a standby. */
        INVALID_STANDBY_TASK,
        /** An instance of the group has no entry. */
        MISSING_PROCESS_ID,
        /** An entry is for an instance that is not in the group. */
        UNKNOWN_PROCESS_ID,
        /** A task is not one of the application's. */
        UNKNOWN_TASK_ID
    }

    /** The tasks of all instances. */
    class TaskAssignment {
        private final Collection<KafkaStreamsAssignment> assignment;

        /** Takes one entry for each instance. */
        public TaskAssignment(Collection<KafkaStreamsAssignment> assignment) {
            this.assignment = assignment;
        }

        /** Returns one entry for each instance. */
        public Collection<KafkaStreamsAssignment> assignment() {
            return assignment;
        }
    }
}
