package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An input, a changelog and a global topic each fit in one fetch, and hold several times the heap once decompressed. */
class LargeInputTest {
    private static final int HEAP_MIB = 96;
    private static final int PARTITIONS = 4;
    private static final int RECORDS = 1_200;
    private static final String PADDING = " ".repeat(250_000);

    @Order(1)
    @RegisterExtension
    final Scene scene = new Scene();

    @Order(2)
    @RegisterExtension
    final Processes processes = new Processes(scene);

    @Test
    void everyRecordArrivesOnceAndInOrder() throws IOException {
        fill(scene.in, Map.of());
        fill(scene.in + LargeInputProcess.GLOBAL_SUFFIX, Map.of());
        fill(scene.id + "-" + LargeInputProcess.STORE + "-changelog", Map.of("cleanup.policy", "compact"));
        BROKER.createTopic(scene.out, 1);
        // Otherwise a poll would be too short to outgrow the heap.
        scene.settings.putAll(Map.of("max.poll.records", 1_000, "num.stream.threads", 2));

        Process process = processes.launch(LargeInputProcess.class, scene.in, "a", HEAP_MIB);
        eventually(() -> assertThat(!process.isAlive() || scene.committed(scene.in) == RECORDS)
                .isTrue());

        assertThat(process.isAlive()).as(processes.printed("a")).isTrue();
        List<ConsumerRecord<String, String>> output = scene.output();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            String key = "k" + partition;
            int last = RECORDS - PARTITIONS + partition;
            assertThat(output.stream()
                            .filter(record -> record.key().equals(key))
                            .map(ConsumerRecord::value))
                    .containsExactlyElementsOf(IntStream.iterate(partition, i -> i <= last, i -> i + PARTITIONS)
                            .mapToObj(i -> i + " " + last + " " + last)
                            .toList());
        }
    }

    /** Each partition has one key. */
    private static void fill(String topic, Map<String, String> settings) {
        BROKER.createTopic(topic, PARTITIONS, settings);
        try (Producer<String, String> producer = Scene.producer(Map.of("compression.type", "zstd"))) {
            for (int i = 0; i < RECORDS; i++) {
                var unused =
                        producer.send(new ProducerRecord<>(topic, i % PARTITIONS, "k" + i % PARTITIONS, i + PADDING));
            }
        }
    }
}
