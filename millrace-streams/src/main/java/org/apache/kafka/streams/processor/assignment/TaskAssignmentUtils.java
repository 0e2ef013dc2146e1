package org.apache.kafka.streams.processor.assignment;

import io.millrace.support.assignment.AssignmentCheck;
import io.millrace.support.assignment.Placement;
import io.millrace.support.assignment.RackAwareActives;
import io.millrace.support.assignment.RackAwareStandbys;
import io.millrace.support.assignment.RackCosts;
import io.millrace.support.assignment.StandbyTasks;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Predicate;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.AssignmentError;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.TaskAssignment;

/** Building blocks for a {@link TaskAssignor}. Those that take a map of assignments change it in place. */
public final class TaskAssignmentUtils {
    private TaskAssignmentUtils() {}

    /** Returns the first fault found in an assignment, and logs its details. A task that nobody got is no fault. */
    public static AssignmentError validateTaskAssignment(
            ApplicationState applicationState, TaskAssignment taskAssignment) {
        return AssignmentCheck.firstError(applicationState, taskAssignment.assignment());
    }

    /** Returns the assignment in which every instance keeps the tasks that it had. */
    public static Map<ProcessId, KafkaStreamsAssignment> identityAssignment(ApplicationState applicationState) {
        Map<ProcessId, KafkaStreamsAssignment> assignments = new HashMap<>();
        applicationState.kafkaStreamsStates(false).forEach((id, state) -> {
            var assignment = KafkaStreamsAssignment.of(id, Set.of());
            state.previousStandbyTasks()
                    .forEach(task -> assignment.assignTask(new AssignedTask(task, AssignedTask.Type.STANDBY)));
            state.previousActiveTasks()
                    .forEach(task -> assignment.assignTask(new AssignedTask(task, AssignedTask.Type.ACTIVE)));
            assignments.put(id, assignment);
        });
        return assignments;
    }

    /**
     * Adds standbys until each task with a changelog has {@code num.standby.replicas}, or no instance is left to take
     * one. They go to instances that differ from the task's other holders in {@code rack.aware.assignment.tags}, then to
     * those that held the task before and are not overloaded, then to the least loaded.
     */
    public static void defaultStandbyTaskAssignment(
            ApplicationState applicationState, Map<ProcessId, KafkaStreamsAssignment> kafkaStreamsAssignments) {
        StandbyTasks.assign(new Placement(applicationState, kafkaStreamsAssignments));
    }

    /**
     * Exchanges active tasks between instances to lower the cost of reading across racks plus the cost of the moves.
     * Each instance keeps its number of active tasks. If a task lands on its standby, the two trade places.
     *
     * <p>Nothing changes if the strategy is {@code none}, or if a cost or the rack of an instance or a partition is not
     * known.
     */
    public static void optimizeRackAwareActiveTasks(
            RackAwareOptimizationParams optimizationParams,
            Map<ProcessId, KafkaStreamsAssignment> kafkaStreamsAssignments) {
        optimizationParams
                .costs()
                .ifPresent(costs -> RackAwareActives.optimize(
                        new Placement(optimizationParams.application, kafkaStreamsAssignments), costs));
    }

    /**
     * Swaps pairs of standbys where that saves more in changelog traffic across racks than the moves cost. No swap
     * makes the holders of a task more alike in their tags. The conditions of {@link #optimizeRackAwareActiveTasks}
     * apply.
     */
    public static void optimizeRackAwareStandbyTasks(
            RackAwareOptimizationParams optimizationParams,
            Map<ProcessId, KafkaStreamsAssignment> kafkaStreamsAssignments) {
        optimizationParams
                .costs()
                .ifPresent(costs -> RackAwareStandbys.optimize(
                        new Placement(optimizationParams.application, kafkaStreamsAssignments), costs));
    }

    /** A rule about where a standby may go. */
    @FunctionalInterface
    public interface MoveStandbyTaskPredicate {
        /** Returns whether the standby of a task may move between the two instances, given the assignment so far. */
        boolean canMoveStandbyTask(
                KafkaStreamsState source,
                KafkaStreamsState destination,
                TaskId taskId,
                Map<ProcessId, KafkaStreamsAssignment> kafkaStreamsAssignment);
    }

    /** Which tasks a rack-aware optimization may move, and at what costs. Immutable. */
    public static final class RackAwareOptimizationParams {
        private final ApplicationState application;
        private final Predicate<TaskInfo> movable;
        private final OptionalInt trafficCost;
        private final OptionalInt nonOverlapCost;

        private RackAwareOptimizationParams(
                ApplicationState application,
                Predicate<TaskInfo> movable,
                OptionalInt trafficCost,
                OptionalInt nonOverlapCost) {
            this.application = application;
            this.movable = movable;
            this.trafficCost = trafficCost;
            this.nonOverlapCost = nonOverlapCost;
        }

        /** Starts with all tasks, and the costs in the application's settings. */
        public static RackAwareOptimizationParams of(ApplicationState applicationState) {
            AssignmentConfigs configs = applicationState.assignmentConfigs();
            return new RackAwareOptimizationParams(
                    applicationState, task -> true, configs.rackAwareTrafficCost(), configs.rackAwareNonOverlapCost());
        }

        /** Returns a copy that moves the tasks with state. */
        public RackAwareOptimizationParams forStatefulTasks() {
            return moving(TaskInfo::isStateful);
        }

        /** Returns a copy that moves the tasks without state. */
        public RackAwareOptimizationParams forStatelessTasks() {
            return moving(task -> !task.isStateful());
        }

        /** Returns a copy that moves the given tasks. */
        public RackAwareOptimizationParams forTasks(SortedSet<TaskId> tasksToOptimize) {
            Set<TaskId> tasks = Set.copyOf(tasksToOptimize);
            return moving(task -> tasks.contains(task.id()));
        }

        /** Returns a copy with this cost for each partition that is read from another rack. */
        public RackAwareOptimizationParams withTrafficCostOverride(int trafficCostOverride) {
            return new RackAwareOptimizationParams(
                    application, movable, OptionalInt.of(trafficCostOverride), nonOverlapCost);
        }

        /** Returns a copy with this cost for each task that is moved. */
        public RackAwareOptimizationParams withNonOverlapCostOverride(int nonOverlapCostOverride) {
            return new RackAwareOptimizationParams(
                    application, movable, trafficCost, OptionalInt.of(nonOverlapCostOverride));
        }

        private RackAwareOptimizationParams moving(Predicate<TaskInfo> tasks) {
            return new RackAwareOptimizationParams(application, tasks, trafficCost, nonOverlapCost);
        }

        private Optional<RackCosts> costs() {
            return RackCosts.ifKnown(application, movable, trafficCost, nonOverlapCost);
        }
    }
}
