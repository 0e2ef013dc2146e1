package io.millrace.broker;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Looks at the ends of partitions, where offsets alone cannot tell a record from a transaction's marker. */
final class Tails {
    private static final Duration READ_WITHIN = Duration.ofSeconds(10);

    private Tails() {}

    /** Whether only markers and aborted records lie between the offsets. An open transaction may yet add records. */
    static boolean areEmpty(String bootstrapServers, Map<TopicPartition, Long> from, Map<TopicPartition, Long> to) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                bootstrapServers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10,
                "enable.metrics.push",
                false);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(from.keySet());
            from.forEach(consumer::seek);
            Map<TopicPartition, Long> stable = consumer.endOffsets(from.keySet());
            if (to.entrySet().stream()
                    .anyMatch(end -> stable.getOrDefault(end.getKey(), end.getValue()) < end.getValue())) {
                return false;
            }
            long startNanos = System.nanoTime();
            while (stable.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (!consumer.poll(Duration.ofMillis(10)).isEmpty()
                        || System.nanoTime() - startNanos > READ_WITHIN.toNanos()) {
                    return false;
                }
            }
            return true;
        }
    }
}
