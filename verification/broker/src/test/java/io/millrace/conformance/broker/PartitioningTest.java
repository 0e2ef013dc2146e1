package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Metric;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.TopologyException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Joined topics whose equal keys would not meet. */
class PartitioningTest {
    private static final int KEYS = 30;
    private static final int PARTITIONS = 3;

    @RegisterExtension
    final Scene scene = new Scene();

    private final StreamsBuilder builder = new StreamsBuilder();

    @Test
    void differentPartitionCountsAreRefusedByName() {
        BROKER.createTopic(scene.out, 1);
        BROKER.createTopic(topic("four"), 4);
        BROKER.createTopic(topic("three"), 3);
        join("four", "three");

        assertThat(scene.failureOf(builder.build()))
                .isInstanceOf(TopologyException.class)
                .hasMessageContainingAll(topic("four") + "=4", topic("three") + "=3", "repartition()");
    }

    @Test
    void onlyTopicsThatPlaceAKeyDifferentlyAreReported() {
        BROKER.createTopic(scene.out, 1);
        fill("custom", key -> key % PARTITIONS);
        fill("alike", key -> key % PARTITIONS);
        join("custom", "alike");
        fill("events", key -> key % PARTITIONS);
        BROKER.createTopic(topic("broadcast"), PARTITIONS);
        IntStream.range(0, PARTITIONS).forEach(partition -> send("broadcast", key -> partition));
        join("events", "broadcast");
        BROKER.createTopic(topic("left"), PARTITIONS);
        BROKER.createTopic(topic("right"), PARTITIONS);
        join("left", "right");
        KafkaStreams streams = scene.start(builder.build(), "a");
        eventually(() -> assertThat(Scene.read(scene.out)).hasSize(2 * KEYS));

        // Sent last, so that the check which reports these has judged the others too.
        send("left", key -> key % PARTITIONS);
        send("right", key -> 0);

        eventually(() -> assertThat(alarms(streams)).singleElement().satisfies(alarm -> {
            assertThat(alarm.metricName().tags())
                    .containsAllEntriesOf(Map.of("topic", topic("left"), "other-topic", topic("right")));
            assertThat(alarm.metricValue()).isEqualTo(20.0);
        }));
    }

    private static List<? extends Metric> alarms(KafkaStreams streams) {
        return streams.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("mispartitioned-keys"))
                .toList();
    }

    private void join(String stream, String table) {
        builder.<String, String>stream(topic(stream))
                .leftJoin(builder.<String, String>table(topic(table)), (left, right) -> left + right)
                .to(scene.out);
    }

    private void fill(String name, IntUnaryOperator partitioner) {
        BROKER.createTopic(topic(name), PARTITIONS);
        send(name, partitioner);
    }

    private void send(String name, IntUnaryOperator partitioner) {
        Scene.send(IntStream.range(0, KEYS)
                .mapToObj(key -> new ProducerRecord<>(topic(name), partitioner.applyAsInt(key), "k" + key, "v"))
                .toList());
    }

    private String topic(String name) {
        return scene.id + "." + name;
    }
}
