package io.millrace.simulation.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * A record of a flow. Its value lists the input records that went into it, and how often: {@code "r03:1 r17:2"}. So a
 * wrong result names what was lost or doubled. A <em>closer</em> is a record that is sent only to move time on.
 */
public record Item(String key, String value, long timestampMs) {
    private static final String CLOSER = "z";

    static String valueOf(int number) {
        return "r%02d:1".formatted(number);
    }

    /** The closers of one wave have the same key in the same partition, so that they pass joins. */
    public static Item closer(int wave, int partition, int partitions, long timestampMs) {
        String value = CLOSER + wave + ":1";
        return new Item(keyIn(partition, partitions, firstOf(value)), value, timestampMs);
    }

    public static boolean isCloser(String value) {
        return value.contains(CLOSER);
    }

    /** Either may be null or empty. */
    static String sum(String left, String right) {
        Map<String, Long> counts = new TreeMap<>();
        Stream.of(left, right)
                .filter(value -> value != null && !value.isEmpty())
                .flatMap(value -> Stream.of(value.split(" ")))
                .map(entry -> entry.split(":", 2))
                .forEach(entry -> counts.merge(entry[0], Long.parseLong(entry[1]), Long::sum));
        return counts.entrySet().stream()
                .map(entry -> entry.getKey() + ":" + entry.getValue())
                .collect(Collectors.joining(" "));
    }

    /** What is left of a value if repeats do not count. */
    public static String withoutCounts(String value) {
        return value.replaceAll(":\\d+", "");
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
