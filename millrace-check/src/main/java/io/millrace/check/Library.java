package io.millrace.check;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a swap replaces, or may replace. */
enum Library {
    STREAMS(
            "kafka-streams",
            List.of("org/apache/kafka/streams/KafkaStreams", "org/apache/kafka/streams/TopologyTestDriver"),
            "org/apache/kafka/streams/(?!scala/)"),
    CLIENTS(
            "kafka-clients",
            List.of("org/apache/kafka/clients/producer/KafkaProducer"),
            "org/apache/kafka/(clients|common|server|shaded)/"),
    ROCKSDB("rocksdbjni", List.of("org/rocksdb/RocksDB"), "org/rocksdb/");

    final String artifact;

    /** A jar with one of these classes holds the library. Other jars may only add to its packages. */
    @SuppressWarnings("ImmutableEnumChecker") // From List.of.
    final List<String> landmarks;

    private final Pattern packages;

    Library(String artifact, List<String> landmarks, String packages) {
        this.artifact = artifact;
        this.landmarks = landmarks;
        this.packages = Pattern.compile(packages);
    }

    static @Nullable Library of(String className) {
        if (className.startsWith("org/")) {
            for (Library library : values()) {
                if (library.packages.matcher(className).lookingAt()) {
                    return library;
                }
            }
        }
        return null;
    }
}
