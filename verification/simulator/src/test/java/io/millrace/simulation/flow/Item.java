package io.millrace.simulation.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * A record of a flow. Its value lists the input records that went into it, and how often: {@code "r03:1 r17:2"}. So a
 * wrong result names what was lost or doubled. A <em>closer</em> is a record that is sent only to move time on.
 *
 * @param held whether an operator has kept it, or a part of it, until its clock let it go
 */
public record Item(String key, String value, long timestampMs, Delay delay, Certainty certainty, boolean held) {
    /** The value of a record that its source filters out. */
    static final String NOISE = "noise";

    private static final String CLOSER = "z";
    private static final Pattern REPEATS = Pattern.compile(":(?!1\\b)\\d+");

    /** The wave of the records that a wrong clock has dated in the future. */
    static final int FROM_THE_FUTURE = 0;

    /** How it stands to the records before it, from the best case to the worst. */
    public enum Delay {
        /** No record of any partition is ahead of it by more than the grace period. */
        NONE,
        /** Other partitions are, but its own has not been silent. */
        BEHIND_OTHERS,
        /** Others went ahead while its own was silent, so final results need not have waited. */
        AFTER_SILENCE,
        /** No result need have waited. */
        BEYOND_GRACE
    }

    public enum Certainty {
        SURE,
        /** It depends on a record that may be late, or only an attempt that failed may have made it. */
        POSSIBLE,
        /** The same, and it lacks records that a later result must have. */
        PARTIAL
    }

    Item(String key, String value, long timestampMs) {
        this(key, value, timestampMs, Delay.NONE, Certainty.SURE, false);
    }

    /** The result of these items together. */
    static Item of(String key, String value, List<Item> members, Certainty certainty) {
        return new Item(
                key,
                value,
                members.stream().mapToLong(Item::timestampMs).max().orElseThrow(),
                Collections.max(members.stream().map(Item::delay).toList()),
                certainty,
                members.stream().anyMatch(Item::held));
    }

    Item with(String otherKey, String otherValue) {
        return new Item(otherKey, otherValue, timestampMs, delay, certainty, held);
    }

    Item at(long otherMs, Delay otherDelay) {
        return new Item(key, value, otherMs, otherDelay, certainty, held);
    }

    Item released() {
        return new Item(key, value, timestampMs, delay, certainty, true);
    }

    public boolean isSure() {
        return certainty == Certainty.SURE;
    }

    @Override
    public String toString() {
        return "%s=%s at %d".formatted(key, value, Input.shown(timestampMs));
    }

    static String valueOf(int number) {
        return "r%02d:1".formatted(number);
    }

    /** The closers of one wave have the same key in the same partition, so that they pass joins. */
    static Item closer(int wave, int partition, int partitions, long timestampMs) {
        String value = CLOSER + wave + ":1";
        return new Item(keyIn(partition, partitions, firstOf(value)), value, timestampMs);
    }

    public static boolean isCloser(String value) {
        return value.contains(CLOSER);
    }

    static boolean isFromTheFuture(String value) {
        return value.contains(CLOSER + FROM_THE_FUTURE);
    }

    /** Either may be null or empty. */
    static String sum(String left, String right) {
        return countsOf(Stream.of(left, right)).entrySet().stream()
                .map(entry -> entry.getKey() + ":" + entry.getValue())
                .collect(Collectors.joining(" "));
    }

    static Map<String, Long> countsOf(Stream<String> values) {
        Map<String, Long> counts = new TreeMap<>();
        values.filter(value -> value != null && !value.isEmpty())
                .flatMap(value -> Stream.of(value.split(" ")))
                .map(entry -> entry.split(":", 2))
                .forEach(entry -> counts.merge(entry[0], Long.parseLong(entry[1]), Long::sum));
        return counts;
    }

    /** What is left of a value if repeats do not count. */
    static String withoutRepeats(String value) {
        return REPEATS.matcher(value).replaceAll(":1");
    }

    static String firstOf(String value) {
        return value.substring(0, value.indexOf(':'));
    }

    /** As the simulated producer chooses. */
    public static int partitionOf(String key, int partitions) {
        return Math.floorMod(Arrays.hashCode(key.getBytes(UTF_8)), partitions);
    }

    static int hash(String text) {
        return Utils.toPositive(Utils.murmur2(text.getBytes(UTF_8)));
    }

    /** A key with that beginning which belongs there. */
    static String keyIn(int partition, int partitions, String prefix) {
        String key = prefix;
        for (int i = 0; partitionOf(key, partitions) != partition; i++) {
            key = prefix + "." + i;
        }
        return key;
    }
}
