package io.millrace.support.assignment;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;

/**
 * Swaps pairs of standbys until no swap saves more traffic than its two moves cost. Where a standby may go depends on
 * where the task's other copies are, so unlike for active tasks the result need not be the cheapest there is.
 */
public final class RackAwareStandbys {
    private RackAwareStandbys() {}

    public static void optimize(Placement placement, RackCosts costs) {
        List<Copy> standbys = Copy.movable(placement, costs, AssignedTask.Type.STANDBY);
        boolean swapped = true;
        while (swapped) {
            swapped = false;
            for (Copy standby : standbys) {
                // At least one side of a useful swap pays for its own move, so the search can start from that side.
                if (IntStream.range(0, costs.rackCount())
                        .anyMatch(rack -> standby.extraTrafficIn(rack) + costs.moveCost < 0)) {
                    swapped |= swapWithBestPartner(standby, standbys, placement, costs);
                }
            }
        }
    }

    private static boolean swapWithBestPartner(
            Copy standby, List<Copy> standbys, Placement placement, RackCosts costs) {
        Copy partner = null;
        long lowestCost = 0;
        for (Copy other : standbys) {
            long cost = standby.extraTrafficIn(other.rack) + other.extraTrafficIn(standby.rack) + 2 * costs.moveCost;
            if (cost < lowestCost
                    && mayMove(standby, other.instance, placement)
                    && mayMove(other, standby.instance, placement)) {
                partner = other;
                lowestCost = cost;
            }
        }
        if (partner == null) {
            return false;
        }
        Assignee origin = standby.instance;
        standby.moveTo(partner.instance, placement, costs);
        partner.moveTo(origin, placement, costs);
        return true;
    }

    private static boolean mayMove(Copy standby, Assignee destination, Placement placement) {
        List<Assignee> others = new ArrayList<>(placement.holders(standby.task));
        others.remove(standby.instance);
        return !others.contains(destination)
                && placement.newTagValues(destination, others) >= placement.newTagValues(standby.instance, others);
    }
}
