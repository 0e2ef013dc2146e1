package org.apache.kafka.streams.processor.assignment.assignors;

import io.millrace.support.assignment.ActiveTasks;
import io.millrace.support.assignment.Placement;
import java.time.Instant;
import java.util.TreeMap;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.AssignmentConfigs;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils.RackAwareOptimizationParams;
import org.apache.kafka.streams.processor.assignment.TaskAssignor;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.TaskAssignment;

/**
 * Shares tasks among instances in proportion to their threads, and within that leaves each task where it ran, or else
 * where its standby was. It does not look at lag and starts no warm-ups, so a task that moves may pause to restore.
 */
public class StickyTaskAssignor implements TaskAssignor {
    /** The cost of a partition read from another rack, unless {@code rack.aware.assignment.traffic_cost} is set. */
    public static final int DEFAULT_STICKY_TRAFFIC_COST = 1;

    /** The cost of moving a stateful task, unless {@code rack.aware.assignment.non_overlap_cost} is set. */
    public static final int DEFAULT_STICKY_NON_OVERLAP_COST = 10;

    private final boolean mustPreserveActiveTaskAssignment;

    /** Creates an assignor that moves tasks for the sake of balance. */
    public StickyTaskAssignor() {
        this(false);
    }

    /**
     * Creates an assignor.
     *
     * @param mustPreserveActiveTaskAssignment whether to leave every running task where it is, however uneven that is,
     *     and ask for another rebalance at once
     */
    public StickyTaskAssignor(boolean mustPreserveActiveTaskAssignment) {
        this.mustPreserveActiveTaskAssignment = mustPreserveActiveTaskAssignment;
    }

    @Override
    public TaskAssignment assign(ApplicationState applicationState) {
        var assignments = new TreeMap<ProcessId, KafkaStreamsAssignment>();
        ActiveTasks.assign(new Placement(applicationState, assignments), mustPreserveActiveTaskAssignment);
        if (mustPreserveActiveTaskAssignment) {
            TaskAssignmentUtils.defaultStandbyTaskAssignment(applicationState, assignments);
            assignments.keySet().stream()
                    .findFirst()
                    .ifPresent(id -> assignments.put(id, assignments.get(id).withFollowupRebalance(Instant.EPOCH)));
        } else {
            AssignmentConfigs configs = applicationState.assignmentConfigs();
            RackAwareOptimizationParams racks = RackAwareOptimizationParams.of(applicationState)
                    .withTrafficCostOverride(configs.rackAwareTrafficCost().orElse(DEFAULT_STICKY_TRAFFIC_COST))
                    .withNonOverlapCostOverride(
                            configs.rackAwareNonOverlapCost().orElse(DEFAULT_STICKY_NON_OVERLAP_COST));
            TaskAssignmentUtils.optimizeRackAwareActiveTasks(racks.forStatefulTasks(), assignments);
            // A task without state has nothing to restore, so it moves for free.
            TaskAssignmentUtils.optimizeRackAwareActiveTasks(
                    racks.forStatelessTasks().withNonOverlapCostOverride(0), assignments);
            TaskAssignmentUtils.defaultStandbyTaskAssignment(applicationState, assignments);
            TaskAssignmentUtils.optimizeRackAwareStandbyTasks(racks.forStatefulTasks(), assignments);
        }
        return new TaskAssignment(assignments.values());
    }
}
