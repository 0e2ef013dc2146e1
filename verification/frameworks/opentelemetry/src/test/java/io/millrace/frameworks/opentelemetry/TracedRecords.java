package io.millrace.frameworks.opentelemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.millrace.frameworks.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The input and output of {@link Routes}. Each input is in a trace of its own, whose id is its value. */
final class TracedRecords {
    static final String SENDER_SPAN = "00000000000000aa";
    static final List<String> TRACES =
            IntStream.rangeClosed(1, 20).mapToObj("%032x"::formatted).toList();

    private TracedRecords() {}

    /** Ends with records that are in no trace, and late enough to release all the others. */
    static void send(String id) {
        Cluster.createTopics(id + "-in", id + "-right", id + "-table", id + "-out");
        long nowMs = System.currentTimeMillis();
        try (var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", Cluster.address()), new StringSerializer(), new StringSerializer())) {
            for (String trace : TRACES) {
                var record = new ProducerRecord<>(id + "-in", null, nowMs - 60_000, trace, trace);
                record.headers()
                        .add(
                                "traceparent",
                                "00-%s-%s-01".formatted(trace, SENDER_SPAN).getBytes(UTF_8));
                var unused = producer.send(record);
            }
            for (String topic : List.of("in", "right", "table")) {
                for (int partition = 0; partition < 2; partition++) {
                    var unused = producer.send(
                            new ProducerRecord<>(id + "-" + topic, partition, nowMs, topic + partition, "end"));
                }
            }
        }
    }

    /** Waits until each traced input has come out of each route. */
    static List<ConsumerRecord<String, String>> receive(String id) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                Cluster.address(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest");
        List<ConsumerRecord<String, String>> outputs = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(id + "-out", 0), new TopicPartition(id + "-out", 1)));
            await().atMost(Cluster.PATIENCE).pollInSameThread().untilAsserted(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(outputs::add);
                outputs.removeIf(output -> !TRACES.contains(output.value()));
                for (String route : Routes.NAMES) {
                    assertThat(outputs)
                            .filteredOn(output -> output.key().equals(route))
                            .extracting(ConsumerRecord::value)
                            .as(route)
                            .containsExactlyInAnyOrderElementsOf(TRACES);
                }
            });
        }
        return outputs;
    }

    /** Empty if it has none. */
    static String traceparent(ConsumerRecord<?, ?> record) {
        Header header = record.headers().lastHeader("traceparent");
        return header == null ? "" : new String(header.value(), UTF_8);
    }
}
