package io.millrace.support.assignment;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;

/**
 * Gives every task an owner. Each instance's quota is its share by threads, rounded up or down. Quotas are filled with
 * the tasks that the instance ran, then with those whose state it has, then with the rest.
 */
public final class ActiveTasks {
    // Interleaving the sub-topologies lets an instance that has to give up tasks keep some of each.
    private static final Comparator<TaskId> BY_PARTITION =
            Comparator.comparingInt(TaskId::partition).thenComparing(Comparator.naturalOrder());

    private final Placement placement;
    private final Set<TaskId> unowned = new TreeSet<>(BY_PARTITION);
    private final Map<Assignee, Long> quotas = new HashMap<>();
    private final Map<Integer, Map<Assignee, Integer>> countsBySubtopology = new HashMap<>();

    private ActiveTasks(Placement placement) {
        this.placement = placement;
        unowned.addAll(placement.application.allTasks().keySet());
    }

    /** The placement must be empty. With {@code keepOwners}, an instance keeps its tasks even beyond its quota. */
    public static void assign(Placement placement, boolean keepOwners) {
        var tasks = new ActiveTasks(placement);
        tasks.setQuotas();
        tasks.offer(placement::previousOwners, keepOwners);
        tasks.offer(placement::previousStandbys, false);
        tasks.offer(task -> placement.instances, false);
    }

    private void setQuotas() {
        long taskCount = unowned.size();
        long threads = placement.totalThreads();
        long spare = taskCount;
        List<Claim> claims = new ArrayList<>();
        for (Assignee instance : placement.instances) {
            long quota = taskCount * instance.threads / threads;
            long remainder = taskCount * instance.threads % threads;
            quotas.put(instance, quota);
            spare -= quota;
            if (remainder > 0) {
                long ran = known(instance.state.previousActiveTasks());
                long held = ran + known(instance.state.previousStandbyTasks());
                claims.add(new Claim(instance, quota == 0, ran > quota, held > quota, remainder));
            }
        }
        claims.stream()
                .sorted(Claim.STRONGEST_FIRST)
                .limit(spare)
                .forEach(claim -> quotas.merge(claim.instance, 1L, Long::sum));
    }

    private long known(Set<TaskId> tasks) {
        return tasks.stream().filter(unowned::contains).count();
    }

    private void offer(Function<TaskId, List<Assignee>> candidates, boolean beyondQuota) {
        for (TaskId task : List.copyOf(unowned)) {
            Map<Assignee, Integer> siblings =
                    countsBySubtopology.computeIfAbsent(task.subtopology(), unused -> new HashMap<>());
            candidates.apply(task).stream()
                    .filter(instance -> beyondQuota || instance.taskCount() < quotas.getOrDefault(instance, 0L))
                    .min(Comparator.<Assignee>comparingDouble(
                                    instance -> (double) siblings.getOrDefault(instance, 0) / instance.threads)
                            .thenComparingDouble(Assignee::load))
                    .ifPresent(owner -> {
                        placement.add(task, AssignedTask.Type.ACTIVE, owner);
                        siblings.merge(owner, 1, Integer::sum);
                        unowned.remove(task);
                    });
        }
    }

    /** An instance's case for having its share rounded up. */
    private record Claim(
            Assignee instance, boolean wouldIdle, boolean savesMove, boolean savesRestore, long remainder) {
        static final Comparator<Claim> STRONGEST_FIRST = Comparator.comparing(Claim::wouldIdle)
                .thenComparing(Claim::savesMove)
                .thenComparing(Claim::savesRestore)
                .thenComparingLong(Claim::remainder)
                .reversed();
    }
}
