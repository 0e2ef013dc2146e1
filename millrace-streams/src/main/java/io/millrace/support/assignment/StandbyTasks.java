package io.millrace.support.assignment;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.TaskInfo;
import org.apache.kafka.streams.processor.assignment.TaskTopicPartition;
import org.jspecify.annotations.Nullable;

/** Tops up the standbys of each task that has a changelog. Tags come first, then existing state, then load. */
public final class StandbyTasks {
    private final Placement placement;
    private final int replicas;
    private final List<TaskId> tasks;
    private final Map<Assignee, Map<Assignee, Integer>> tasksInCommon = new HashMap<>();

    /** One instance for each combination of tags. */
    private final Map<Map<String, String>, Assignee> kinds = new HashMap<>();

    private final Comparator<Assignee> leastLoadedFirst;
    private final Set<Assignee> byLoad;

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
        this.leastLoadedFirst =
                Comparator.comparingDouble(Assignee::load).thenComparing(instance -> instance.state.processId());
        this.byLoad = new TreeSet<>(leastLoadedFirst);
        byLoad.addAll(placement.instances);
        placement.instances.forEach(instance -> kinds.putIfAbsent(instance.state.clientTags(), instance));
    }

    public static void assign(Placement placement) {
        var standbys = new StandbyTasks(placement);
        // All copies that exist get their chance before new ones use up the room.
        standbys.keepExistingCopies();
        standbys.tasks.forEach(task -> standbys.fill(task, standbys.byLoad));
    }

    private void keepExistingCopies() {
        long copies = placement.application.allTasks().size()
                + (long) tasks.size() * Math.min(replicas, placement.instances.size() - 1);
        long threads = placement.totalThreads();
        for (TaskId task : tasks) {
            fill(
                    task,
                    withState(task).stream()
                            .filter(instance -> instance.taskCount() * threads < copies * instance.threads)
                            .sorted(leastLoadedFirst)
                            .toList());
        }
    }

    private void fill(TaskId task, Collection<Assignee> candidates) {
        for (int count = placement.holders(task, AssignedTask.Type.STANDBY).size(); count < replicas; count++) {
            List<Assignee> holders = placement.holders(task);
            Assignee best = best(task, candidates, holders);
            if (best == null) {
                return;
            }
            for (Assignee holder : holders) {
                partnersOf(holder).merge(best, 1, Integer::sum);
                partnersOf(best).merge(holder, 1, Integer::sum);
            }
            byLoad.remove(best);
            placement.add(task, AssignedTask.Type.STANDBY, best);
            byLoad.add(best);
        }
    }

    /** The least loaded of the candidates, which are in that order, that no instance surpasses in being unlike the holders. */
    private @Nullable Assignee best(TaskId task, Collection<Assignee> candidates, List<Assignee> holders) {
        Map<Map<String, String>, Integer> newValues = new HashMap<>();
        kinds.forEach((tags, kind) -> newValues.put(tags, placement.newTagValues(kind, holders)));
        int mostNewValues = Collections.max(newValues.values());
        boolean allAlike = Collections.min(newValues.values()) == mostNewValues;
        List<Map<Assignee, Integer>> partners =
                holders.stream().map(this::partnersOf).toList();
        List<Assignee> former = withState(task);
        Assignee best = null;
        int bestRank = 0;
        for (Assignee candidate : candidates) {
            if (holders.contains(candidate)
                    || (!allAlike && placement.newTagValues(candidate, holders) < mostNewValues)) {
                continue;
            }
            if (best != null && (candidate.load() > best.load() || (bestRank == 0 && former.isEmpty()))) {
                break;
            }
            // Two instances that back up only each other would lose everything together.
            int rank = former.contains(candidate) ? -Integer.MAX_VALUE : 0;
            for (Map<Assignee, Integer> shared : partners) {
                rank += shared.getOrDefault(candidate, 0);
            }
            if (best == null || rank < bestRank) {
                best = candidate;
                bestRank = rank;
            }
        }
        return best;
    }

    private Map<Assignee, Integer> partnersOf(Assignee instance) {
        return tasksInCommon.computeIfAbsent(instance, first -> new HashMap<>());
    }

    private List<Assignee> withState(TaskId task) {
        return Stream.concat(placement.previousStandbys(task).stream(), placement.previousOwners(task).stream())
                .toList();
    }
}
