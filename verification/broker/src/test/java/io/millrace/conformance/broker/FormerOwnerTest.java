package io.millrace.conformance.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import io.millrace.task.CommitMetadata;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Under at-least-once, the test plays an owner that froze after it had announced a commit. */
class FormerOwnerTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final String changelog = scene.id + "-lists-changelog";

    @Test
    void itsLateRecordsAreCorrectedWhetherOrNotTheSuccessorRuns() {
        scene.topics(1);
        announceACommit();
        try (KafkaStreams successor = scene.start(lists(), "a")) {
            Scene.send(scene.in, "x", "x", "y");
            Scene.eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(3));
            Scene.send(
                    List.of(new ProducerRecord<>(changelog, "x", "stale"), new ProducerRecord<>(changelog, "y", null)));
            awaitChangelog(Map.of("x", "xx", "y", "y"));
        }
        Scene.send(
                List.of(new ProducerRecord<>(changelog, "x", "stale"), new ProducerRecord<>(changelog, "z", "gone")));

        scene.start(lists(), "empty");
        Scene.send(scene.in, "x");

        awaitChangelog(Map.of("x", "xxx", "y", "y"));
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void inALogWithGapsItsRecordsStandSinceTheyMayBeHalfACommit() {
        scene.topics(1);
        Scene.BROKER.createTopic(changelog, 1);
        // To a reader, a transaction's marker is a gap like those that the cleaner leaves.
        try (var producer = Scene.producer(Map.of("transactional.id", scene.id + "-gap"))) {
            producer.initTransactions();
            producer.beginTransaction();
            var unused = producer.send(new ProducerRecord<>(changelog, "x", "x"));
            producer.commitTransaction();
        }
        announceACommit();
        try (KafkaStreams successor = scene.start(lists(), "a")) {
            Scene.send(scene.in, "y");
            Scene.eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(1));
        }
        Scene.send(List.of(new ProducerRecord<>(changelog, "y", null), new ProducerRecord<>(changelog, "z", "z")));

        scene.start(lists(), "empty");
        Scene.send(scene.in, "y", "z");

        awaitChangelog(Map.of("x", "x", "y", "y", "z", "zz"));
        assertThat(scene.failures).isEmpty();
    }

    private Topology lists() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in).groupByKey().reduce(String::concat, Materialized.as("lists"));
        return builder.build();
    }

    private void announceACommit() {
        long untilMs = System.currentTimeMillis() + Duration.ofHours(1).toMillis();
        var announcement = new CommitMetadata(-1, Map.of("~w1", untilMs)).at(0, Optional.empty());
        Topics.await(Scene.BROKER
                .admin()
                .alterConsumerGroupOffsets(scene.id, Map.of(new TopicPartition(scene.in, 0), announcement))
                .all());
    }

    private void awaitChangelog(Map<String, String> rows) {
        Scene.eventually(() -> {
            Map<String, String> latest = new HashMap<>();
            Scene.read(changelog).forEach(record -> latest.compute(record.key(), (key, old) -> record.value()));
            assertThat(latest).isEqualTo(rows);
        });
    }
}
