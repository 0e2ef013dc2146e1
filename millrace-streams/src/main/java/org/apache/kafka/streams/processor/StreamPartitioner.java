package org.apache.kafka.streams.processor;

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
        return partitions(topic, key, value, numPartitions);
    }
}
