package io.millrace.support.assignment;

import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;

/** An instance of the application and its tasks so far. Compared by identity. */
final class Instance {
    final KafkaStreamsState state;
    final KafkaStreamsAssignment assignment;
    final int threads;

    Instance(KafkaStreamsState state, KafkaStreamsAssignment assignment) {
        this.state = state;
        this.assignment = assignment;
        this.threads = state.numProcessingThreads();
    }

    int taskCount() {
        return assignment.tasks().size();
    }

    /** Tasks of either role for each thread. */
    double load() {
        return (double) taskCount() / threads;
    }

    boolean holds(TaskId task, AssignedTask.Type role) {
        AssignedTask held = assignment.tasks().get(task);
        return held != null && held.type() == role;
    }
}
