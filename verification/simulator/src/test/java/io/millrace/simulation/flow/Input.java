package io.millrace.simulation.flow;

import io.millrace.simulation.cluster.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a flow's topics are sent. The records have one order over all partitions, in which none is further behind an
 * earlier one than its source allows. Partitions may stay empty, begin late, end early or pause.
 *
 * @param tables the rows of the tables that are looked up, which are there from the start
 */
public record Input(Flow flow, List<Entry> tables, List<Entry> records, int partitions) {
    static final int KEYS = 6;
    /** The most that two timestamps differ. */
    static final long SPAN_MS = 12_000;

    private static final int RECORDS = 40;
    private static final long FIRST_MS = Timeline.START_MS - Duration.ofHours(1).toMillis();
    /** More than the input spans, and than all the windows and grace periods of a flow together. */
    private static final long WAVE_MS = 300_000;

    public record Entry(String topic, int partition, Item item) {}

    /** A partition, and the places in the order at which it gets no records. */
    private record Lane(Source source, int partition, int quietFrom, int quietUntil) {}

    public static Input draw(Timeline dice, Flow flow, int partitions) {
        List<Lane> lanes = new ArrayList<>();
        List<Entry> tables = new ArrayList<>();
        for (Flow part : flow.parts().toList()) {
            if (part instanceof Source source) {
                IntStream.range(0, partitions).forEach(partition -> lanes.add(lane(dice, source, partition)));
            } else if (part instanceof Lookup lookup) {
                IntStream.range(0, Lookup.ROWS)
                        .forEach(row -> tables.add(
                                new Entry(lookup.table(), row % partitions, new Item(key(row, partitions), "row", 0))));
            }
        }
        List<Entry> records = new ArrayList<>();
        long highestMs = FIRST_MS;
        for (int place = 0; place < RECORDS; place++) {
            // Round figures often meet the very ends of windows.
            highestMs += 50L * dice.between(0, dice.oneIn(10) ? 30 : 4);
            highestMs = Math.min(highestMs, FIRST_MS + SPAN_MS - 1_000);
            Lane lane = dice.oneOf(lanes);
            if (place < lane.quietFrom() || place >= lane.quietUntil()) {
                String value = Item.valueOf(place);
                String key = lane.source().uniqueKeys()
                        ? Item.keyIn(lane.partition(), partitions, Item.firstOf(value))
                        : key(lane.partition() + partitions * dice.between(0, 1), partitions);
                long behindMs = 50L * dice.between(0, (int) lane.source().disorderMs() / 50);
                records.add(
                        new Entry(lane.source().topic(), lane.partition(), new Item(key, value, highestMs - behindMs)));
            }
        }
        return new Input(flow, tables, records, partitions);
    }

    private static Lane lane(Timeline dice, Source source, int partition) {
        int place = dice.between(0, RECORDS);
        return switch (dice.between(0, 9)) {
            case 0 -> new Lane(source, partition, 0, RECORDS);
            case 1 -> new Lane(source, partition, 0, place);
            case 2 -> new Lane(source, partition, place, RECORDS);
            case 3 -> new Lane(source, partition, place / 2, place / 2 + RECORDS / 2);
            default -> new Lane(source, partition, 0, 0);
        };
    }

    /** Keys take turns among the partitions. */
    static String key(int number, int partitions) {
        return Item.keyIn(number % partitions, partitions, Character.toString('a' + number));
    }

    /** A timestamp, short enough to read. */
    public static long shown(long timestampMs) {
        return timestampMs - FIRST_MS;
    }

    public Batch batch(boolean ended) {
        return new Batch(
                records.stream()
                        .collect(Collectors.groupingBy(
                                Entry::topic, Collectors.mapping(Entry::item, Collectors.toList()))),
                partitions,
                ended);
    }

    /**
     * A closer for each partition that is not empty, in groups to be sent one after another. What is held must leave
     * before a topic that it meets goes on, so topics come in the order of how many operators may hold their records.
     *
     * @param wave counts from 1
     */
    public Collection<List<Entry>> closers(int wave) {
        return records.stream()
                .map(entry -> new Entry(
                        entry.topic(),
                        entry.partition(),
                        Item.closer(wave, entry.partition(), partitions, FIRST_MS + (wave + 1) * WAVE_MS)))
                .distinct()
                .collect(Collectors.groupingBy(entry -> -holdersOf(entry.topic()), TreeMap::new, Collectors.toList()))
                .values();
    }

    private long holdersOf(String topic) {
        return flow.parts()
                .filter(Flow::waits)
                .filter(part -> part.parts()
                        .anyMatch(below ->
                                below instanceof Source source && source.topic().equals(topic)))
                .count();
    }
}
