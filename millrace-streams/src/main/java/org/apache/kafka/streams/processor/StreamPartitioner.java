package org.apache.kafka.streams.processor;

import io.millrace.compat.OldPartitioners;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.header.Headers;

/** Chooses the partitions that a record is written to. */
@FunctionalInterface
public interface StreamPartitioner<K, V> {
    /**
     * Chooses without seeing the headers.
     *
     * @deprecated Use {@link #partitions(String, Object, Object, Headers, int)}.
     */
    @Deprecated(since = "4.4", forRemoval = true)
    Optional<Set<Integer>> partitions(String topic, K key, V value, int numPartitions);

    /** Returns the partitions to write to. An empty optional leaves the choice to the producer; an empty set drops the record. */
    default Optional<Set<Integer>> partitions(String topic, K key, V value, Headers headers, int numPartitions) {
        return OldPartitioners.partitions(this, topic, key, value, numPartitions);
    }

    /**
     * Returns one partition, or null to leave the choice to the producer. Called only on a class that was compiled
     * against Kafka Streams 3 and has neither form of {@code partitions}.
     *
     * @deprecated Use {@link #partitions(String, Object, Object, Headers, int)}.
     */
    @Deprecated
    default Integer partition(String topic, K key, V value, int numPartitions) {
        return partitions(topic, key, value, numPartitions)
                .flatMap(chosen -> chosen.stream().findFirst())
                .orElse(null);
    }
}
