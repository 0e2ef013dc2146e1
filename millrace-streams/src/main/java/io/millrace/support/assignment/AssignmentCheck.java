package io.millrace.support.assignment;

import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.AssignmentError;
import org.apache.kafka.streams.processor.assignment.TaskInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds what would make an assignment unsafe or impossible to carry out. */
public final class AssignmentCheck {
    private static final Logger LOG = LoggerFactory.getLogger(AssignmentCheck.class);

    private AssignmentCheck() {}

    public static AssignmentError firstError(
            ApplicationState application, Collection<KafkaStreamsAssignment> assignments) {
        Map<TaskId, TaskInfo> tasks = application.allTasks();
        Set<TaskId> running = new HashSet<>();
        Set<ProcessId> assigned = new HashSet<>();
        for (KafkaStreamsAssignment assignment : assignments) {
            assigned.add(assignment.processId());
            for (AssignedTask task : assignment.tasks().values()) {
                TaskInfo info = tasks.get(task.id());
                if (info == null) {
                    return report(AssignmentError.UNKNOWN_TASK_ID, task.id());
                }
                if (task.type() == AssignedTask.Type.ACTIVE && !running.add(task.id())) {
                    return report(AssignmentError.ACTIVE_TASK_ASSIGNED_MULTIPLE_TIMES, task.id());
                }
                if (task.type() == AssignedTask.Type.STANDBY && !info.isStateful()) {
                    return report(AssignmentError.INVALID_STANDBY_TASK, task.id());
                }
            }
        }
        for (ProcessId member : application.kafkaStreamsStates(false).keySet()) {
            if (!assigned.remove(member)) {
                return report(AssignmentError.MISSING_PROCESS_ID, member);
            }
        }
        return assigned.isEmpty() ? AssignmentError.NONE : report(AssignmentError.UNKNOWN_PROCESS_ID, assigned);
    }

    private static AssignmentError report(AssignmentError error, Object subject) {
        LOG.error(
                "The task assignment is not valid: {} for {}. Correct the TaskAssignor that made it.", error, subject);
        return error;
    }
}
