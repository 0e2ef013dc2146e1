package org.apache.kafka.streams.processor.assignment;

import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.streams.processor.TaskId;

/** The tasks of one instance, which holds each of them in one role only. */
public class KafkaStreamsAssignment {
    private final ProcessId processId;
    private final Map<TaskId, AssignedTask> tasks;
    private final Optional<Instant> followupRebalanceDeadline;

    private KafkaStreamsAssignment(
            ProcessId processId, Map<TaskId, AssignedTask> tasks, Optional<Instant> followupRebalanceDeadline) {
        this.processId = processId;
        this.tasks = tasks;
        this.followupRebalanceDeadline = followupRebalanceDeadline;
    }

    /**
     * Starts with a copy of the given tasks.
     *
     * @throws IllegalStateException if a task is among them in both roles
     */
    public static KafkaStreamsAssignment of(ProcessId processId, Set<AssignedTask> assignment) {
        Map<TaskId, AssignedTask> tasks = new HashMap<>();
        for (AssignedTask task : assignment) {
            if (tasks.put(task.id(), task) != null) {
                throw new IllegalStateException(
                        "Instance %s is given task %s both as active and as standby. Give it one of the two."
                                .formatted(processId, task.id()));
            }
        }
        return new KafkaStreamsAssignment(processId, tasks, Optional.empty());
    }

    /** Returns a view of the same tasks that also has the instance start another rebalance at the given time. */
    public KafkaStreamsAssignment withFollowupRebalance(Instant rebalanceDeadline) {
        return new KafkaStreamsAssignment(processId, tasks, Optional.of(rebalanceDeadline));
    }

    /** Returns the instance's id. */
    public ProcessId processId() {
        return processId;
    }

    /** Returns a read-only view of the tasks. */
    public Map<TaskId, AssignedTask> tasks() {
        return Collections.unmodifiableMap(tasks);
    }

    /** Adds a task, or changes its role. */
    public void assignTask(AssignedTask newTask) {
        tasks.put(newTask.id(), newTask);
    }

    /** Removes the task with that id, whatever its role. */
    public void removeTask(AssignedTask removedTask) {
        tasks.remove(removedTask.id());
    }

    /** Returns when the instance is to start another rebalance, if at all. */
    public Optional<Instant> followupRebalanceDeadline() {
        return followupRebalanceDeadline;
    }

    @Override
    public String toString() {
        return "KafkaStreamsAssignment{%s, %s, %s}".formatted(processId, tasks.values(), followupRebalanceDeadline);
    }

    /** A task and the role in which an instance holds it. */
    public static class AssignedTask {
        private final TaskId id;
        private final Type type;

        /** Pairs a task with a role. */
        public AssignedTask(TaskId id, Type taskType) {
            this.id = id;
            this.type = taskType;
        }

        /** Returns the task. */
        public TaskId id() {
            return id;
        }

        /** Returns the role. */
        public Type type() {
            return type;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof AssignedTask that && Objects.equals(id, that.id) && type == that.type;
        }

        @Override
        public int hashCode() {
            return Objects.hash(id, type);
        }

        @Override
        public String toString() {
            return "AssignedTask{%s, %s}".formatted(type, id);
        }

        /** The roles. */
        public enum Type {
            /** Processes the task's input. */
            ACTIVE,
            /** Keeps a copy of the task's state up to date. */
            STANDBY
        }
    }
}
