package io.millrace.support.assignment;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.TaskInfo;

/** A task in one role on one instance, as a rack-aware optimization sees it. */
final class Copy {
    final TaskId task;
    final long[] trafficByRack;
    Assignee instance;
    int rack;

    private Copy(TaskId task, long[] trafficByRack, Assignee instance, int rack) {
        this.task = task;
        this.trafficByRack = trafficByRack;
        this.instance = instance;
        this.rack = rack;
    }

    /** Those that may move, in the order of their tasks. */
    static List<Copy> movable(Placement placement, RackCosts costs, AssignedTask.Type role) {
        List<Copy> copies = new ArrayList<>();
        for (TaskInfo task : costs.tasks) {
            long[] traffic = costs.trafficByRack(task, role);
            for (Assignee holder : placement.holders(task.id(), role)) {
                copies.add(new Copy(task.id(), traffic, holder, costs.rackOf(holder)));
            }
        }
        return copies;
    }

    long extraTrafficIn(int otherRack) {
        return trafficByRack[otherRack] - trafficByRack[rack];
    }

    void moveTo(Assignee destination, Placement placement, RackCosts costs) {
        placement.move(task, instance, destination);
        instance = destination;
        rack = costs.rackOf(destination);
    }
}
