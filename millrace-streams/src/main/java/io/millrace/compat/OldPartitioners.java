package io.millrace.compat;

import java.util.Optional;
import java.util.Set;
import org.apache.kafka.streams.processor.StreamPartitioner;

/** Serves partitioners that were compiled when {@code partition} was the one method to implement. */
public final class OldPartitioners {
    private static final ClassValue<Boolean> IS_OLD = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !Overrides.has(
                    type, StreamPartitioner.class, "partitions", String.class, Object.class, Object.class, int.class);
        }
    };

    private OldPartitioners() {}

    /** Asks by the method that the partitioner has. */
    @SuppressWarnings({"deprecation", "removal"})
    public static <K, V> Optional<Set<Integer>> partitions(
            StreamPartitioner<K, V> partitioner, String topic, K key, V value, int count) {
        return IS_OLD.get(partitioner.getClass())
                ? Optional.ofNullable(partitioner.partition(topic, key, value, count))
                        .map(Set::of)
                : partitioner.partitions(topic, key, value, count);
    }
}
