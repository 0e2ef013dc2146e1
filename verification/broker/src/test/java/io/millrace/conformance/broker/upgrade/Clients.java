package io.millrace.conformance.broker.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Feeds one application, and reads what it has committed. */
final class Clients implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Ending ending;
    private final KafkaProducer<String, String> producer;
    private final KafkaConsumer<String, String> consumer;

    Clients(String bootstrapServers, Ending ending) {
        this.ending = ending;
        // Each stage goes out on a flush, as one batch for each partition.
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", bootstrapServers, "linger.ms", 60_000),
                new StringSerializer(),
                new StringSerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        bootstrapServers,
                        "isolation.level",
                        "read_committed",
                        "fetch.max.wait.ms",
                        10),
                new StringDeserializer(),
                new StringDeserializer());
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .untilAsserted(assertion);
    }

    void send(List<Story.Input> inputs) {
        var sends = inputs.stream()
                .map(input -> producer.send(new ProducerRecord<>(
                        ending.topic(input.topic()),
                        input.partition(),
                        input.second() * 1_000L,
                        input.key(),
                        input.value())))
                .toList();
        producer.flush();
        sends.forEach(send -> assertThat(send).succeedsWithin(PATIENCE));
    }

    /** The values of each key of the output, in order. */
    Map<String, List<String>> results() {
        var results = new TreeMap<String, List<String>>();
        for (var record : read(Application.OUTPUT)) {
            results.computeIfAbsent(record.key(), key -> new ArrayList<>()).add(record.value());
        }
        return results;
    }

    List<ConsumerRecord<String, String>> read(String name) {
        List<TopicPartition> partitions = consumer.partitionsFor(ending.topic(name)).stream()
                .map(info -> new TopicPartition(info.topic(), info.partition()))
                .toList();
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        var records = new ArrayList<ConsumerRecord<String, String>>();
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            consumer.poll(Duration.ofMillis(20)).forEach(records::add);
        }
        return records;
    }

    @Override
    public void close() {
        producer.close();
        consumer.close();
    }
}
