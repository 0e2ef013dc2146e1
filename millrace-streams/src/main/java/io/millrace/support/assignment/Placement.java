package io.millrace.support.assignment;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.ProcessId;

/** An assignment in the making, which can be looked up by task. Changes go straight to the caller's assignments. */
public final class Placement {
    final ApplicationState application;

    /** Those that have a thread, in the order of their ids, so that equal inputs give equal results. */
    final List<Assignee> instances = new ArrayList<>();

    private final List<String> tags;
    private final Map<TaskId, List<Assignee>> holders = new HashMap<>();
    private final Map<TaskId, List<Assignee>> previousOwners = new HashMap<>();
    private final Map<TaskId, List<Assignee>> previousStandbys = new HashMap<>();

    /** Adds an empty entry to the map for each instance that has none. */
    public Placement(ApplicationState application, Map<ProcessId, KafkaStreamsAssignment> assignments) {
        this.application = application;
        this.tags = application.assignmentConfigs().rackAwareAssignmentTags();
        new TreeMap<>(application.kafkaStreamsStates(false)).forEach((id, state) -> {
            KafkaStreamsAssignment assignment = assignments.get(id);
            if (assignment == null) {
                assignment = KafkaStreamsAssignment.of(id, Set.of());
                assignments.put(id, assignment);
            }
            var instance = new Assignee(state, assignment);
            index(holders, assignment.tasks().keySet(), instance);
            if (instance.threads > 0) {
                instances.add(instance);
                index(previousOwners, state.previousActiveTasks(), instance);
                index(previousStandbys, state.previousStandbyTasks(), instance);
            }
        });
    }

    long totalThreads() {
        return instances.stream().mapToLong(instance -> instance.threads).sum();
    }

    List<Assignee> holders(TaskId task) {
        return holders.getOrDefault(task, List.of());
    }

    List<Assignee> holders(TaskId task, AssignedTask.Type role) {
        return holders(task).stream().filter(holder -> holder.holds(task, role)).toList();
    }

    /** More than one if an instance missed a rebalance and still believes that it runs the task. */
    List<Assignee> previousOwners(TaskId task) {
        return previousOwners.getOrDefault(task, List.of());
    }

    List<Assignee> previousStandbys(TaskId task) {
        return previousStandbys.getOrDefault(task, List.of());
    }

    /** The instance must not hold the task yet. */
    void add(TaskId task, AssignedTask.Type role, Assignee instance) {
        instance.assignment.assignTask(new AssignedTask(task, role));
        index(holders, List.of(task), instance);
    }

    /** If the destination already holds the task, the two trade roles, so that no copy of the state is lost. */
    void move(TaskId task, Assignee from, Assignee to) {
        AssignedTask moved = Objects.requireNonNull(from.assignment.tasks().get(task));
        AssignedTask displaced = to.assignment.tasks().get(task);
        to.assignment.assignTask(moved);
        if (displaced == null) {
            from.assignment.removeTask(moved);
            List<Assignee> current = holders(task);
            current.set(current.indexOf(from), to);
        } else {
            from.assignment.assignTask(displaced);
        }
    }

    /** In how many of the configured tags the candidate has a value that none of the others has. */
    int newTagValues(Assignee candidate, List<Assignee> others) {
        int count = 0;
        for (String tag : tags) {
            String value = candidate.state.clientTags().get(tag);
            if (value != null
                    && others.stream()
                            .noneMatch(other ->
                                    value.equals(other.state.clientTags().get(tag)))) {
                count++;
            }
        }
        return count;
    }

    private static void index(Map<TaskId, List<Assignee>> index, Collection<TaskId> tasks, Assignee instance) {
        tasks.forEach(
                task -> index.computeIfAbsent(task, unused -> new ArrayList<>()).add(instance));
    }
}
