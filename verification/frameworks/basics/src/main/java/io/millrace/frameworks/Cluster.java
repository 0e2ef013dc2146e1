package io.millrace.frameworks;

import io.millrace.broker.LocalBroker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The broker that a JVM's tests share. It is a process of its own, and ends with this one. */
public final class Cluster {
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final LocalBroker BROKER = LocalBroker.start();

    private Cluster() {}

    public static String address() {
        return BROKER.bootstrapServers();
    }

    /** Creates topics of two partitions. */
    public static void createTopics(String... names) {
        for (String name : names) {
            BROKER.createTopic(name, 2);
        }
    }

    /** Sends each line under itself as its key. */
    public static void send(String topic, String... lines) {
        try (var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", address()), new StringSerializer(), new StringSerializer())) {
            for (String line : lines) {
                var unused = producer.send(new ProducerRecord<>(topic, line, line));
            }
        }
    }

    /** The last committed count of each key in a topic. */
    public static Map<String, Long> counts(String topic) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                address(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new LongDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0), new TopicPartition(topic, 1)));
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            Map<String, Long> counts = new HashMap<>();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(20)).forEach(record -> counts.put(record.key(), record.value()));
            }
            return counts;
        }
    }
}
