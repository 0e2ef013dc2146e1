package io.millrace.simulation.flow;

import io.millrace.simulation.cluster.Timeline;
import io.millrace.simulation.flow.Input.Entry;
import io.millrace.simulation.flow.Input.Trouble;
import io.millrace.simulation.flow.Item.Delay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Draws an input. Its records are made in one order over all partitions, in which none is further behind an earlier
 * one than its source allows. Partitions may stay empty, begin late or end early. Each {@link Trouble} then breaks
 * that order, and every record is marked with how far the rules excuse its loss.
 */
final class Producers {
    private static final int RECORDS = 40;

    /** The most that time advances. */
    private static final long SPAN_MS = 11_000;

    /** For how long final results wait, at the least, for a partition whose time stands still. */
    private static final int SILENCE_MS = 2_000;

    private final Timeline dice;
    private final Flow flow;
    private final int partitions;
    private final int stormMs;
    private final Set<Trouble> troubles = EnumSet.noneOf(Trouble.class);
    private final long firstMs;

    /** The producer of one partition. */
    private static final class Lane {
        final Source source;
        final int partition;

        // Places in the order.
        int quietFrom;
        int quietUntil;
        int stuckFrom = RECORDS;

        // Times of the run.
        int pausedFromMs;
        int pausedUntilMs;
        int movedAtMs;

        // Timestamps.
        long clockMs;
        long sentMs;

        /** How far the others had come when it was last silent. */
        long passedMs;

        Lane(Source source, int partition) {
            this.source = source;
            this.partition = partition;
        }

        Entry entry(Item item, int atMs) {
            return new Entry(source.topic(), partition, item, atMs);
        }
    }

    private record Made(Lane lane, Item item, int atMs) {}

    Producers(Timeline dice, Flow flow, int partitions) {
        this.dice = dice;
        this.flow = flow;
        this.partitions = partitions;
        // In a long run, partitions are found to be silent and then wake up.
        this.stormMs = dice.oneOf(List.of(3_000, 9_000));
        for (Trouble trouble : Trouble.values()) {
            if (dice.oneIn(trouble == Trouble.PAUSE ? 3 : 6)) {
                troubles.add(trouble);
            }
        }
        // Only a record that is current is safe from those of the future.
        boolean current = troubles.contains(Trouble.FUTURE_CLOCK) || dice.oneIn(6);
        this.firstMs = current ? Timeline.START_MS - SPAN_MS - 4_000 : Input.AN_HOUR_AGO_MS;
    }

    Input draw() {
        List<Lane> lanes = flow.parts()
                .flatMap(part -> part instanceof Source source
                        ? IntStream.range(0, partitions).mapToObj(partition -> lane(source, partition))
                        : Stream.empty())
                .toList();
        int backlog = dice.oneIn(3) ? RECORDS : dice.between(0, RECORDS / 2);
        int[] madeAtMs = IntStream.range(0, RECORDS)
                .map(place -> place < backlog ? 0 : dice.between(1, stormMs))
                .sorted()
                .toArray();
        List<Made> made = new ArrayList<>();
        long nowMs = firstMs;
        long backlogMs = firstMs;
        for (int place = 0; place < RECORDS; place++) {
            // Round figures often meet the very ends of windows.
            nowMs = Math.min(nowMs + 50L * dice.between(0, dice.oneIn(10) ? 30 : 4), firstMs + SPAN_MS);
            backlogMs = place < backlog ? nowMs : backlogMs;
            Lane lane = dice.oneOf(lanes);
            if (place < lane.quietFrom || place >= lane.quietUntil) {
                int atMs = madeAtMs[place];
                atMs = atMs >= lane.pausedFromMs ? Math.max(atMs, lane.pausedUntilMs) : atMs;
                made.add(new Made(lane, item(lane, place, nowMs), atMs));
                for (int run = strikes(Trouble.FUTURE_CLOCK, 15) ? dice.between(1, 3) : 0; run > 0; run--) {
                    made.add(new Made(lane, fromTheFuture(lane), atMs));
                }
            }
        }
        made.sort(Comparator.comparingInt(Made::atMs));
        List<Entry> stuck = lanes.stream()
                .filter(lane -> lane.stuckFrom < RECORDS && lane.clockMs > 0 && !lane.source.uniqueKeys())
                .map(lane -> lane.entry(new Item(Item.NOISE, Item.NOISE, lane.clockMs), stormMs))
                .toList();
        return new Input(flow, partitions, tables(backlogMs), withDelays(made), stuck, troubles, stormMs);
    }

    private boolean strikes(Trouble trouble, int oneIn) {
        return troubles.contains(trouble) && dice.oneIn(oneIn);
    }

    private Lane lane(Source source, int partition) {
        Lane lane = new Lane(source, partition);
        int place = dice.between(0, RECORDS);
        switch (dice.between(0, 9)) {
            case 0 -> lane.quietUntil = RECORDS;
            case 1 -> lane.quietUntil = place;
            case 2 -> {
                lane.quietFrom = place;
                lane.quietUntil = RECORDS;
            }
            case 3 -> {
                lane.quietFrom = place / 2;
                lane.quietUntil = place / 2 + RECORDS / 2;
            }
            default -> {}
        }
        if (strikes(Trouble.PAUSE, 3)) {
            // One from the start is a job that fills the partitions one after another.
            lane.pausedFromMs = dice.oneIn(3) ? 0 : dice.between(1, stormMs / 2);
            lane.pausedUntilMs = Math.min(stormMs, lane.pausedFromMs + dice.oneOf(List.of(500, 1_500, 4_000, 8_000)));
        }
        if (strikes(Trouble.STUCK_CLOCK, 3)) {
            lane.stuckFrom = dice.between(0, RECORDS - 1);
        }
        return lane;
    }

    private Item item(Lane lane, int place, long nowMs) {
        String value = Item.valueOf(place);
        String key = lane.source.uniqueKeys()
                ? Item.keyIn(lane.partition, partitions, Item.firstOf(value))
                : Input.key(lane.partition + partitions * dice.between(0, 1), partitions);
        if (place >= lane.stuckFrom && lane.clockMs > 0) {
            return new Item(key, value, lane.clockMs);
        }
        long mostMs = strikes(Trouble.STRAGGLERS, 8) ? 2_000 : lane.source.disorderMs();
        long timestampMs = nowMs - 50L * dice.between(0, (int) mostMs / 50);
        lane.clockMs = Math.max(lane.clockMs, timestampMs);
        return new Item(key, value, timestampMs);
    }

    private Item fromTheFuture(Lane lane) {
        Duration ahead = dice.oneOf(List.of(Duration.ofMinutes(50), Duration.ofDays(365)));
        return Item.closer(Item.FROM_THE_FUTURE, lane.partition, partitions, Timeline.START_MS + ahead.toMillis());
    }

    private static List<Entry> withDelays(List<Made> made) {
        List<Entry> entries = new ArrayList<>();
        long frontMs = 0;
        for (Made each : made) {
            Lane lane = each.lane();
            Item item = each.item();
            if (!Item.isCloser(item.value())) {
                lane.passedMs = each.atMs() - lane.movedAtMs >= SILENCE_MS ? frontMs : lane.passedMs;
                long graceEndsMs = item.timestampMs() + lane.source.disorderMs();
                item = item.at(
                        item.timestampMs(),
                        graceEndsMs < lane.sentMs
                                ? Delay.BEYOND_GRACE
                                : graceEndsMs < lane.passedMs
                                        ? Delay.AFTER_SILENCE
                                        : graceEndsMs < frontMs ? Delay.BEHIND_OTHERS : Delay.NONE);
                lane.movedAtMs = item.timestampMs() > lane.sentMs ? each.atMs() : lane.movedAtMs;
                lane.sentMs = Math.max(lane.sentMs, item.timestampMs());
                frontMs = Math.max(frontMs, item.timestampMs());
            }
            entries.add(lane.entry(item, each.atMs()));
        }
        return entries;
    }

    /** No version is ahead of the streams' backlog, and none has the very timestamp of a record. */
    private List<Entry> tables(long backlogMs) {
        List<Entry> rows = new ArrayList<>();
        for (Flow part : flow.parts().toList()) {
            if (part instanceof Lookup lookup) {
                for (int row = 0; row < Lookup.ROWS; row++) {
                    rows.add(new Entry(
                            lookup.table(), row % partitions, new Item(Input.key(row, partitions), "row", 0), 0));
                }
            } else if (part instanceof TableJoin join) {
                for (int key = 0; key < Input.KEYS; key++) {
                    rows.add(row(join, key, rows.size(), firstMs - 20_000));
                }
                for (long atMs = firstMs + 25;
                        join.versioned() && atMs < backlogMs;
                        atMs += 50L * dice.between(1, 20)) {
                    rows.add(row(join, dice.between(0, Input.KEYS - 1), rows.size(), atMs));
                }
            }
        }
        return rows;
    }

    private Entry row(TableJoin join, int key, int number, long timestampMs) {
        String name = join.keyInTopic(Input.key(key, partitions));
        return new Entry(
                join.table(),
                Item.partitionOf(name, partitions),
                new Item(name, "t%02d:1".formatted(number), timestampMs),
                0);
    }
}
