package io.millrace.conformance.scenario;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** Something that the generator may put into a scenario. Sources and sinks are always there. */
public enum Feature {
    // Traits of the data and the stores, which combine with any operator.
    NAMES(60),
    NULLS(50),
    DISORDER(70),
    BYTE_KEYS(15),
    MUTATION(30),
    CACHING(50),
    UNLOGGED(15),
    ROCKSDB(15),
    LOSSY_SERDES(15),
    TOPIC_SERDES(15),
    HEADER_WRITING_SERDES(10),
    HEADER_READING_SERDES(7),
    EXTRACTORS(15),

    STATELESS(70),
    BRANCHES(40),
    REPARTITION(40),
    TABLES(60),
    AGGREGATES(60),
    TIME_WINDOWS(60),
    PROCESSORS(50),
    PLAIN_TOPOLOGY(12),
    PUNCTUATION(30),
    KEY_VALUE_STORES(70),
    WINDOW_STORES(70),
    FAILURES(6),

    STREAM_JOINS(45),
    STREAM_TABLE_JOINS(45),
    GLOBAL_JOINS(30),
    TABLE_JOINS(45),
    FOREIGN_KEY_JOINS(45),
    SESSION_WINDOWS(45),
    SLIDING_WINDOWS(45),
    UNLIMITED_WINDOWS(15),
    COGROUP(30),
    REGROUP(45),
    TRANSFORM_VALUES(25),
    SUPPRESS(45),
    EMIT_FINAL(50),
    SESSION_STORES(60),
    VERSIONED_STORES(15),
    LRU_STORES(40),
    HEADER_STORES(30),
    STORE_FORMAT(7),
    DSL_STORE_LAYOUTS(15),
    GLOBAL_STORES(25),
    OPTIMIZATION(25),
    DYNAMIC_TOPICS(25),
    ERROR_HANDLERS(10),

    /** When the unmatched records of a left or outer join of streams leave. A run ends where the peer is late. */
    NULL_ROW_TIMING(50),

    // Drawn for a finished scenario, so that a seed gives the same topology and input with them and without.
    ARRAY_SERDES(50),
    RARE_COMMITS(40);

    /** The share of scenarios that may use the feature. Mixing few at a time keeps one fault from hiding the rest. */
    final int percent;

    Feature(int percent) {
        this.percent = percent;
    }

    public static Set<Feature> basic() {
        return EnumSet.range(NAMES, FAILURES);
    }

    /** Those that shape the topology and the input. */
    static Set<Feature> shaping() {
        return EnumSet.range(NAMES, NULL_ROW_TIMING);
    }

    public static Set<Feature> full() {
        return EnumSet.allOf(Feature.class);
    }

    /**
     * Reads a list such as {@code joins,traits,-rocksdb}: features, or the groups {@code basic}, {@code full},
     * {@code traits} and {@code joins}, each added, or removed if it starts with a minus.
     */
    public static Set<Feature> parse(String list) {
        Set<Feature> features = EnumSet.noneOf(Feature.class);
        for (String item : list.toUpperCase(Locale.ROOT).split(",", -1)) {
            if (item.startsWith("-")) {
                features.removeAll(named(item.substring(1)));
            } else {
                features.addAll(named(item));
            }
        }
        return features;
    }

    private static Set<Feature> named(String name) {
        return switch (name) {
            case "BASIC" -> basic();
            case "FULL" -> full();
            case "TRAITS" -> EnumSet.range(NAMES, EXTRACTORS);
            case "JOINS" -> EnumSet.range(STREAM_JOINS, FOREIGN_KEY_JOINS);
            default -> EnumSet.of(valueOf(name));
        };
    }
}
