package io.millrace.support.assignment;

import java.util.Map;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;

/** An instance of the application and its tasks so far. Compared by identity. */
final class Assignee {
    final KafkaStreamsState state;
    final KafkaStreamsAssignment assignment;
    final int threads;
    /** A view, which follows the assignment. */
    private final Map<TaskId, AssignedTask> tasks;

    Assignee(KafkaStreamsState state, KafkaStreamsAssignment assignment) {
        this.state = state;
        this.assignment = assignment;
        this.tasks = assignment.tasks();
        this.threads = state.numProcessingThreads();
    }

    int taskCount() {
        return tasks.size();
    }

    /** Tasks of either role for each thread. */
    double load() {
        return (double) taskCount() / threads;
    }

    boolean holds(TaskId task, AssignedTask.Type role) {
        AssignedTask held = tasks.get(task);
        return held != null && held.type() == role;
    }
}
