package io.millrace.config;

import static org.apache.kafka.streams.StreamsConfig.MERGE_REPARTITION_TOPICS;
import static org.apache.kafka.streams.StreamsConfig.NO_OPTIMIZATION;
import static org.apache.kafka.streams.StreamsConfig.OPTIMIZE;
import static org.apache.kafka.streams.StreamsConfig.REUSE_KTABLE_SOURCE_TOPICS;
import static org.apache.kafka.streams.StreamsConfig.SINGLE_STORE_SELF_JOIN;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** Reads the value of {@code topology.optimization}. */
public final class Optimizations {
    private static final List<String> REWRITES =
            List.of(REUSE_KTABLE_SOURCE_TOPICS, MERGE_REPARTITION_TOPICS, SINGLE_STORE_SELF_JOIN);

    static final String CHOICES = "'all' alone, 'none' alone, or a comma-separated list out of " + REWRITES;

    private Optimizations() {}

    /** The single rewrites that the value turns on. */
    public static Set<String> parse(String value) {
        List<String> names = Stream.of(value.split(",", -1)).map(String::trim).toList();
        if (names.equals(List.of(OPTIMIZE))) {
            return new HashSet<>(REWRITES);
        }
        if (names.equals(List.of(NO_OPTIMIZATION))) {
            return new HashSet<>();
        }
        if (names.contains(OPTIMIZE) || names.contains(NO_OPTIMIZATION)) {
            throw new ConfigException(
                    "There is no optimization \"%s\". Set topology.optimization to %s.".formatted(value, CHOICES));
        }
        if (!REWRITES.containsAll(names)) {
            throw new ConfigException(
                    "Unrecognized config. Set topology.optimization to %s, not to \"%s\".".formatted(CHOICES, value));
        }
        return new HashSet<>(names);
    }
}
