package io.millrace.support.assignment;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.TaskInfo;
import org.apache.kafka.streams.processor.assignment.TaskTopicPartition;

/** Tops up the standbys of each task that has a changelog. Tags come first, then existing state, then load. */
public final class StandbyTasks {
    private final Placement placement;
    private final int replicas;
    private final List<TaskId> tasks;
    private final Map<List<Instance>, Integer> tasksInCommon = new HashMap<>();

    private StandbyTasks(Placement placement) {
        this.placement = placement;
        this.replicas =
                Math.min(placement.application.assignmentConfigs().numStandbyReplicas(), placement.instances.size());
        this.tasks = placement.application.allTasks().values().stream()
                .filter(task ->
                        task.isStateful() && task.topicPartitions().stream().anyMatch(TaskTopicPartition::isChangelog))
                .map(TaskInfo::id)
                .sorted()
                .toList();
    }

    public static void assign(Placement placement) {
        var standbys = new StandbyTasks(placement);
        // All copies that exist get their chance before new ones use up the room.
        standbys.keepExistingCopies();
        standbys.tasks.forEach(task -> standbys.fill(task, instance -> true));
    }

    private void keepExistingCopies() {
        long copies = placement.application.allTasks().size()
                + (long) tasks.size() * Math.min(replicas, placement.instances.size() - 1);
        long threads = placement.totalThreads();
        for (TaskId task : tasks) {
            fill(
                    task,
                    instance -> hasState(instance, task) && instance.taskCount() * threads < copies * instance.threads);
        }
    }

    private void fill(TaskId task, Predicate<Instance> acceptable) {
        for (int count = placement.holders(task, AssignedTask.Type.STANDBY).size(); count < replicas; count++) {
            List<Instance> holders = placement.holders(task);
            Optional<Instance> best = mostUnlike(holders).stream()
                    .filter(acceptable)
                    .min(Comparator.comparingDouble(Instance::load)
                            .thenComparing(instance -> !hasState(instance, task))
                            // Two instances that back up only each other would lose everything together.
                            .thenComparingInt(instance -> tasksInCommon(instance, holders)));
            if (best.isEmpty()) {
                return;
            }
            for (Instance holder : holders) {
                tasksInCommon.merge(List.of(holder, best.get()), 1, Integer::sum);
                tasksInCommon.merge(List.of(best.get(), holder), 1, Integer::sum);
            }
            placement.add(task, AssignedTask.Type.STANDBY, best.get());
        }
    }

    private List<Instance> mostUnlike(List<Instance> holders) {
        List<Instance> best = new ArrayList<>();
        int mostNewValues = 0;
        for (Instance candidate : placement.instances) {
            int newValues = holders.contains(candidate) ? -1 : placement.newTagValues(candidate, holders);
            if (newValues > mostNewValues) {
                mostNewValues = newValues;
                best.clear();
            }
            if (newValues == mostNewValues) {
                best.add(candidate);
            }
        }
        return best;
    }

    private boolean hasState(Instance instance, TaskId task) {
        return placement.previousStandbys(task).contains(instance)
                || placement.previousOwners(task).contains(instance);
    }

    private int tasksInCommon(Instance candidate, List<Instance> holders) {
        int count = 0;
        for (Instance holder : holders) {
            count += tasksInCommon.getOrDefault(List.of(candidate, holder), 0);
        }
        return count;
    }
}
