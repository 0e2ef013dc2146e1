package io.millrace.support.assignment;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;
import org.apache.kafka.streams.processor.assignment.TaskInfo;
import org.apache.kafka.streams.processor.assignment.TaskTopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tasks that a rack-aware optimization may move, and what each costs in each rack. Racks are numbered from 0. */
public final class RackCosts {
    private static final Logger LOG = LoggerFactory.getLogger(RackCosts.class);

    /** In the order of their ids. */
    final List<TaskInfo> tasks;

    final long moveCost;
    private final long partitionCost;
    private final List<String> racks;

    private RackCosts(List<TaskInfo> tasks, List<String> racks, long partitionCost, long moveCost) {
        this.tasks = tasks;
        this.racks = racks;
        this.partitionCost = partitionCost;
        this.moveCost = moveCost;
    }

    /** Empty if racks are to play no part, or if something that the costs depend on is unknown. */
    public static Optional<RackCosts> ifKnown(
            ApplicationState application,
            Predicate<TaskInfo> movable,
            OptionalInt partitionCost,
            OptionalInt moveCost) {
        if (application
                .assignmentConfigs()
                .rackAwareAssignmentStrategy()
                .equals(StreamsConfig.RACK_AWARE_ASSIGNMENT_STRATEGY_NONE)) {
            return Optional.empty();
        }
        // A negative cost would reward moving tasks back and forth for ever.
        if (partitionCost.orElse(-1) < 0 || moveCost.orElse(-1) < 0) {
            return skip("a cost is missing or negative. Set rack.aware.assignment.traffic_cost and"
                    + " rack.aware.assignment.non_overlap_cost to 0 or more");
        }
        Set<String> racks = new TreeSet<>();
        for (KafkaStreamsState instance : application.kafkaStreamsStates(false).values()) {
            if (instance.rackId().isEmpty()) {
                return skip("instance " + instance.processId() + " has no rack. Set client.rack on every instance");
            }
            racks.add(instance.rackId().get());
        }
        List<TaskInfo> tasks = application.allTasks().values().stream()
                .filter(movable)
                .sorted(Comparator.comparing(TaskInfo::id))
                .toList();
        for (TaskInfo task : tasks) {
            for (TaskTopicPartition partition : task.topicPartitions()) {
                if (partition.rackIds().orElse(Set.of()).isEmpty()) {
                    return skip("the racks of " + partition.topicPartition()
                            + " are unknown. Set broker.rack on every broker");
                }
            }
        }
        return Optional.of(new RackCosts(tasks, List.copyOf(racks), partitionCost.getAsInt(), moveCost.getAsInt()));
    }

    private static Optional<RackCosts> skip(String reason) {
        LOG.warn("Tasks are assigned without regard to racks, because {}.", reason);
        return Optional.empty();
    }

    int rackCount() {
        return racks.size();
    }

    int rackOf(Assignee instance) {
        return Collections.binarySearch(racks, instance.state.rackId().orElseThrow());
    }

    /** The cost of the task's traffic in each rack. A standby reads only changelogs. */
    long[] trafficByRack(TaskInfo task, AssignedTask.Type role) {
        long[] costs = new long[racks.size()];
        for (TaskTopicPartition partition : task.topicPartitions()) {
            if (role == AssignedTask.Type.ACTIVE || partition.isChangelog()) {
                Set<String> replicas = partition.rackIds().orElseThrow();
                for (int rack = 0; rack < costs.length; rack++) {
                    costs[rack] += replicas.contains(racks.get(rack)) ? 0 : partitionCost;
                }
            }
        }
        return costs;
    }
}
