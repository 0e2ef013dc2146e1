package io.millrace.simulation.flow;

import io.millrace.simulation.flow.Item.Delay;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rule of Kafka Streams, over the records that reached one operator: in each partition, time is the highest
 * timestamp so far. Both laws go by it. What that clock lets in must count, and what it has closed must come out.
 */
final class PeerClock {
    private final Flow operator;
    private final int partitions;

    /** Where the clock stood when each record last arrived. */
    private final Map<Row, Long> metMs = new HashMap<>();

    private final Audit audit;

    /** By partition, the time that it has come to in any order and whatever was late. */
    private final long[] reachedMs;

    /** @param items all that may have reached the operator */
    PeerClock(Flow operator, List<Item> items, Audit audit) {
        this.operator = operator;
        this.audit = audit;
        this.partitions = audit.input().partitions();
        this.reachedMs = new long[partitions];
        Map<Row, Long> timestamps = new HashMap<>();
        items.forEach(item -> timestamps.merge(audit.row(item), item.timestampMs(), Math::max));
        long[] nowMs = new long[partitions];
        List<Row> arrivals = audit.arrivalsAt(operator);
        for (Row row : arrivals) {
            int partition = partitionOf(row.key());
            if (Item.isCloser(row.value())) {
                nowMs[partition] = Long.MAX_VALUE;
                reachedMs[partition] = Item.isFromTheFuture(row.value()) ? reachedMs[partition] : Long.MAX_VALUE;
            } else if (timestamps.containsKey(row)) {
                nowMs[partition] = Math.max(nowMs[partition], timestamps.get(row));
                metMs.put(row, nowMs[partition]);
            } else {
                audit.wrong(operator, "must not get " + row);
            }
        }
        boolean tapIsAbove = operator.inputs().stream().anyMatch(Flow::isRekeyed);
        if (tapIsAbove) {
            // The repartition may put the records in any order.
            metMs.replaceAll((row, timeMs) -> nowMs[partitionOf(row.key())]);
        }
        if (isWaitedFor()) {
            // The first law lets its clock pass its own input for the sake of the operators below, as far as any input.
            Input input = audit.input();
            boolean closed = audit.mayCloseEarly() || Arrays.stream(nowMs).anyMatch(timeMs -> timeMs == Long.MAX_VALUE);
            List<Long> sentMs = audit.sentByArrivalsAt(operator);
            metMs.replaceAll((row, timeMs) -> closed
                    ? Long.MAX_VALUE
                    : (tapIsAbove ? input.highestMs() : sentMs.get(arrivals.lastIndexOf(row)))
                            + input.flow().shiftsMs());
        }
        List<Row> unclaimed = new ArrayList<>(arrivals);
        for (Item item : items) {
            if (item.isSure()) {
                if (!unclaimed.remove(audit.row(item))) {
                    // Overlapping windows can give equal records, and this one is still on its way.
                    metMs.replace(audit.row(item), Long.MAX_VALUE);
                }
                int partition = partitionOf(item.key());
                if (!audit.excuses().lostClocks()) {
                    reachedMs[partition] = Math.max(reachedMs[partition], item.timestampMs());
                }
                if (!metMs.containsKey(audit.row(item))) {
                    audit.missing(operator, "has not got " + item);
                }
            }
        }
    }

    /** Whether it holds results that an operator with a grace period further down can ask for. */
    private boolean isWaitedFor() {
        return operator.waits()
                && !operator.goesByStreamTime()
                && audit.input()
                        .flow()
                        .parts()
                        .filter(below ->
                                (below instanceof Windowing || below instanceof Join) && !below.goesByStreamTime())
                        .anyMatch(below -> below.parts().skip(1).anyMatch(operator::equals));
    }

    /** Whether the rules or the first law have an item count in a window that is open until then. */
    boolean mustCount(Item item, long openUntilMs) {
        Delay excusable = operator.waits() ? Delay.AFTER_SILENCE : Delay.BEYOND_GRACE;
        if (operator.goesByStreamTime() && item.held()) {
            // Stream time cannot have a quiet task let its results out, nor wait for them without a bound.
            excusable = Delay.NONE;
        }
        return item.isSure()
                && !audit.excuses().isStale(item.key())
                && (item.delay().compareTo(excusable) < 0 || counts(item, openUntilMs));
    }

    boolean counts(Item item, long openUntilMs) {
        return metMs.getOrDefault(audit.row(item), Long.MAX_VALUE) <= openUntilMs;
    }

    boolean cameNoLater(Item item, Item other) {
        List<Row> arrivals = audit.arrivalsAt(operator);
        int index = arrivals.indexOf(audit.row(item));
        return index >= 0 && index <= arrivals.lastIndexOf(audit.row(other));
    }

    /** Whether the second law has a key's window close. A result that is still held above is a record yet to be processed. */
    boolean hasPassed(String key, long openUntilMs) {
        long freeMs = Arrays.stream(reachedMs).max().orElseThrow() - operator.heldAboveMs();
        return openUntilMs < Math.min(reachedMs[partitionOf(key)], freeMs);
    }

    private int partitionOf(String key) {
        return Item.partitionOf(key, partitions);
    }
}
