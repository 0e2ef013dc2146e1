package io.millrace.simulation.flow;

import io.millrace.simulation.cluster.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * What a flow's topics are sent, and when.
 *
 * @param tables the rows of the tables that are joined, which are there from the start
 * @param records in the order in which they are sent
 * @param stuck for each partition whose clock is stuck, a record that it goes on sending for ever
 * @param stormMs by when all records have been sent
 */
public record Input(
        Flow flow,
        int partitions,
        List<Entry> tables,
        List<Entry> records,
        List<Entry> stuck,
        Set<Trouble> troubles,
        int stormMs) {
    static final int KEYS = 6;

    static final long AN_HOUR_AGO_MS = Timeline.START_MS - Duration.ofHours(1).toMillis();

    /** More than the input spans, and than all the windows and grace periods of a flow together. */
    private static final long WAVE_MS = 300_000;

    /** What a producer can do wrong. */
    public enum Trouble {
        /** It keeps its records for up to 8 s, while the others go on. */
        PAUSE,
        STUCK_CLOCK,
        FUTURE_CLOCK,
        /** Some of its records are further out of order than the grace period allows. */
        STRAGGLERS
    }

    /** A record that is sent {@code atMs} after the start of the run, or with 0 before it. */
    public record Entry(String topic, int partition, Item item, int atMs) {}

    public static Input draw(Timeline dice, Flow flow, int partitions) {
        return new Producers(dice, flow, partitions).draw();
    }

    /** Keys take turns among the partitions. */
    static String key(int number, int partitions) {
        return Item.keyIn(number % partitions, partitions, Character.toString('a' + number));
    }

    /** A timestamp, short enough to read. */
    public static long shown(long timestampMs) {
        return timestampMs - AN_HOUR_AGO_MS;
    }

    boolean has(Trouble trouble) {
        return troubles.contains(trouble);
    }

    /** Of the records that are not from the future. */
    long highestMs() {
        return highestSentMs(stormMs);
    }

    /** The same, of those that have been sent by this time of the run. */
    long highestSentMs(long atMs) {
        return records.stream()
                .filter(entry -> entry.atMs() <= atMs)
                .map(Entry::item)
                .filter(item -> !Item.isCloser(item.value()))
                .mapToLong(Item::timestampMs)
                .max()
                .orElse(AN_HOUR_AGO_MS);
    }

    /**
     * A closer for each partition that is neither empty nor stuck. After input of the present, they are from the future.
     *
     * @param wave counts from 1
     */
    public List<Entry> closers(int wave) {
        long timestampMs = highestMs() + (wave + 1) * WAVE_MS;
        return records.stream()
                .filter(entry -> stuck.stream()
                        .noneMatch(
                                other -> other.topic().equals(entry.topic()) && other.partition() == entry.partition()))
                .map(entry -> new Entry(
                        entry.topic(),
                        entry.partition(),
                        Item.closer(wave, entry.partition(), partitions, timestampMs),
                        stormMs))
                .distinct()
                .toList();
    }
}
