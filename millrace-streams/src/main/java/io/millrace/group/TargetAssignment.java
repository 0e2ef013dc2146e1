package io.millrace.group;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.AssignmentConfigs;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils.RackAwareOptimizationParams;

/** Where tasks and standbys belong once all state has arrived: balanced, and otherwise as close as can be to where they are. */
final class TargetAssignment {
    // What it costs to take a task from a process, from least to most.
    private static final int HAS_FILES = 1;
    private static final int WAS_INTERRUPTED = 2;
    private static final int FOLLOWS = 3;
    private static final int IS_READY = 4;
    private static final int OWNS_STATELESS = 5;
    private static final int OWNS = 6;

    /** A warm-up makes a move cheap, so one partition in another rack outweighs it. */
    private static final int TRAFFIC_COST = 10;

    private static final int MOVE_COST = 1;

    private TargetAssignment() {}

    static Map<ProcessId, KafkaStreamsAssignment> of(GroupSnapshot snapshot) {
        AssignmentConfigs configs = snapshot.assignmentConfigs();
        // That strategy trades the spread of each sub-topology for traffic, and would undo it in every rebalance.
        boolean totalsOnly =
                configs.rackAwareAssignmentStrategy().equals(StreamsConfig.RACK_AWARE_ASSIGNMENT_STRATEGY_MIN_TRAFFIC);
        List<Set<TaskId>> spread = Spread.of(
                snapshot.specs.keySet(),
                snapshot.participants.stream()
                        .map(participant -> binOf(participant, snapshot))
                        .toList(),
                task -> totalsOnly ? 0 : task.subtopology());
        Map<ProcessId, KafkaStreamsAssignment> target = new TreeMap<>();
        for (int index = 0; index < spread.size(); index++) {
            ProcessId id = snapshot.participants.get(index).id;
            target.put(
                    id,
                    KafkaStreamsAssignment.of(
                            id,
                            spread.get(index).stream()
                                    .map(task -> new AssignedTask(task, AssignedTask.Type.ACTIVE))
                                    .collect(Collectors.toSet())));
        }
        RackAwareOptimizationParams racks = RackAwareOptimizationParams.of(snapshot)
                .withTrafficCostOverride(configs.rackAwareTrafficCost().orElse(TRAFFIC_COST))
                .withNonOverlapCostOverride(configs.rackAwareNonOverlapCost().orElse(MOVE_COST));
        TaskAssignmentUtils.optimizeRackAwareActiveTasks(racks, target);
        if (configs.numStandbyReplicas() > 0) {
            TaskAssignmentUtils.defaultStandbyTaskAssignment(snapshot, target);
            TaskAssignmentUtils.optimizeRackAwareStandbyTasks(racks.forStatefulTasks(), target);
        }
        return target;
    }

    private static Spread.Bin binOf(Participant participant, GroupSnapshot snapshot) {
        LocalTasks localTasks = participant.localTasks;
        Map<TaskId, Integer> pull = new HashMap<>();
        localTasks
                .positions()
                .forEach((task, position) ->
                        pull.put(task, position == LocalTasks.INTERRUPTED ? WAS_INTERRUPTED : HAS_FILES));
        localTasks.standbys().forEach(task -> pull.put(task, FOLLOWS));
        localTasks.ready().forEach(task -> pull.put(task, IS_READY));
        for (Set<TaskId> claimed : List.of(localTasks.promised(), participant.owned)) {
            for (TaskId task : claimed) {
                AssignableTasks.TaskSpec spec = snapshot.specs.get(task);
                if (spec != null && snapshot.isOwner(participant, task)) {
                    pull.put(task, spec.stores().isEmpty() ? OWNS_STATELESS : OWNS);
                }
            }
        }
        return new Spread.Bin(participant.members.size(), pull, localTasks.incoming());
    }
}
