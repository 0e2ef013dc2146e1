package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GrowthTest {
    @RegisterExtension
    final Scene scene = new Scene();

    /** Its state depends on the partitions in which keys arrive. */
    private Topology countingByKey() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(Pattern.compile(Pattern.quote(scene.in) + ".*"))
                .groupByKey()
                .count(Materialized.as("counts"))
                .toStream()
                .mapValues(count -> count.toString())
                .to(scene.out);
        return builder.build();
    }

    private void growInput(int partitions) {
        Topics.await(Scene.BROKER
                .admin()
                .createPartitions(Map.of(scene.in, NewPartitions.increaseTo(partitions)))
                .all());
        eventually(() ->
                assertThat(Scene.BROKER.topics().endOffsets(List.of(scene.in))).hasSize(partitions));
    }

    private void send(String topic, int partition, String key) {
        Scene.send(List.of(new ProducerRecord<>(topic, partition, key, key)));
    }

    @Test
    void newTasksStartAndStateBehindARepartitionTopicIsKept() {
        scene.topics(1);
        scene.sendWords(20, 1);
        KafkaStreams streams = scene.start(scene.counting(), "a");
        scene.awaitTotals(20, 1);
        growInput(3);
        scene.sendWords(20, 2);
        Scene.awaitTasks(streams, 4);
        scene.awaitTotals(20, 3);
    }

    @Test
    void whereKeysWouldLeaveTheirStateTheInstanceStopsAndNoRestartGoesOn() {
        scene.topics(2);
        send(scene.in, 0, "x");
        KafkaStreams streams = scene.start(countingByKey(), "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(1));
        growInput(3);
        Scene.awaitState(streams, KafkaStreams.State.ERROR);
        send(scene.in, 1, "x");
        assertThat(scene.failures.get(0))
                .hasMessageContaining("gained partitions")
                .hasMessageContaining(scene.in);

        assertThat(scene.failureOf(countingByKey())).hasMessageContaining("partitions");
        assertThat(Scene.values(scene.out)).containsExactly("1");
        assertThat(scene.committed(scene.in)).isEqualTo(1);
    }

    @Test
    void growthOfAMergedInputIsRefusedEvenIfItAddsNoTask() {
        scene.topics(1);
        Scene.BROKER.createTopic(scene.in + "2", 2);
        send(scene.in, 0, "x");
        KafkaStreams streams = scene.start(countingByKey(), "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(1));
        growInput(2);
        Scene.awaitState(streams, KafkaStreams.State.ERROR);
        send(scene.in, 0, "x");

        assertThat(scene.failureOf(countingByKey()))
                .hasMessageContaining("it has 2, and the state from it was built in 1");
        assertThat(Scene.values(scene.out)).containsExactly("1");
    }

    @Test
    void aTableThatIsRestoredFromItsSourceIsNotStartedOnMorePartitions() {
        scene.settings.put("topology.optimization", "all");
        scene.topics(1);
        Supplier<Topology> table = () -> {
            StreamsBuilder builder = new StreamsBuilder();
            builder.table(scene.in, Materialized.as("table"));
            return builder.build(scene.properties("a"));
        };
        Scene.send(scene.in, "x");
        KafkaStreams first = scene.start(table.get(), "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(1));
        first.close();
        growInput(2);
        assertThat(scene.failureOf(table.get())).hasMessageContaining("it has 2, and the state from it was built in 1");
    }

    @Test
    void aChangelogGrowsWhileItIsEmptyAndForATopicThatIsNew() {
        scene.topics(1);
        try (KafkaStreams idle = scene.start(countingByKey(), "a")) {
            Scene.awaitTasks(idle, 1);
        }
        growInput(2);
        send(scene.in, 1, "x");
        try (KafkaStreams grown = scene.start(countingByKey(), "a")) {
            Scene.awaitTasks(grown, 2);
            eventually(() -> assertThat(scene.latest()).containsEntry("x", "1"));
        }
        Scene.BROKER.createTopic(scene.in + "2", 3);
        send(scene.in + "2", 2, "y");
        send(scene.in, 1, "x");
        scene.start(countingByKey(), "a");
        eventually(() -> assertThat(scene.latest()).isEqualTo(Map.of("x", "2", "y", "1")));
    }
}
