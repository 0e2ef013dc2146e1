package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SourcesTest {
    @RegisterExtension
    final Scene scene = new Scene();

    @Test
    void aPatternFollowsTopicsAsTheyComeAndGo() {
        scene.settings.put("metadata.max.age.ms", 200);
        Scene.BROKER.createTopic(scene.out, 1);
        Scene.BROKER.createTopic(scene.in + "1", 1);
        Scene.send(scene.in + "1", "first");
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(Pattern.compile(scene.id + "\\.IN\\d", Pattern.CASE_INSENSITIVE))
                .to(scene.out);
        KafkaStreams streams = scene.start(builder.build(), "a");
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("first"));

        Scene.BROKER.createTopic(scene.in + "2", 2);
        Scene.send(scene.in + "2", "a", "b", "c", "d");
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactlyInAnyOrder("first", "a", "b", "c", "d"));

        eventually(() -> assertThat(scene.committed(scene.in + "2")).isEqualTo(4));
        Scene.BROKER.topics().delete(List.of(scene.in + "2"));
        Scene.awaitTasks(streams, 1);
        Scene.send(scene.in + "1", "last");
        eventually(() -> assertThat(Scene.values(scene.out)).hasSize(6).endsWith("last"));
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void eachSourceStartsWhereItsPolicySays() {
        scene.settings.put("auto.offset.reset", "latest");
        Scene.BROKER.createTopic(scene.out, 1);
        long nowMs = System.currentTimeMillis();
        for (String name : List.of("early", "late", "recent")) {
            Scene.BROKER.createTopic(scene.in + name, 1);
            Scene.send(List.of(
                    new ProducerRecord<>(scene.in + name, 0, 1_000L, "k", name + "-old"),
                    new ProducerRecord<>(scene.in + name, 0, nowMs, "k", name + "-now")));
        }
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(scene.in + "early", Consumed.with(AutoOffsetReset.earliest()))
                .to(scene.out);
        builder.stream(scene.in + "late").to(scene.out);
        builder.stream(scene.in + "recent", Consumed.with(AutoOffsetReset.byDuration(Duration.ofDays(1))))
                .to(scene.out);
        Topology topology = builder.build();
        try (KafkaStreams first = scene.start(topology, "a")) {
            Scene.awaitState(first, State.RUNNING);
        }
        Scene.send(scene.in + "late", "while-stopped");
        scene.start(topology, "a");
        eventually(() -> assertThat(Scene.values(scene.out))
                .containsExactlyInAnyOrder("early-old", "early-now", "recent-now", "while-stopped"));
    }

    @Test
    void withoutAPolicyAMissingOffsetIsRefused() {
        scene.settings.put("auto.offset.reset", "none");
        scene.topics(1);
        assertThat(scene.failureOf(scene.copy())).hasMessageContainingAll(scene.in, "auto.offset.reset");
    }

    @Test
    void anOffsetThatIsNoLongerInTheLogIsReset() {
        scene.topics(1);
        Scene.send(scene.in, "gone", "gone", "kept");
        TopicPartition input = new TopicPartition(scene.in, 0);
        Topics.await(Scene.BROKER
                .admin()
                .alterConsumerGroupOffsets(scene.id, Map.of(input, new OffsetAndMetadata(1)))
                .all());
        Topics.await(Scene.BROKER
                .admin()
                .deleteRecords(Map.of(input, RecordsToDelete.beforeOffset(2)))
                .all());
        scene.start(scene.copy(), "a");
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("kept"));
    }

    @Test
    void backlogsOfSeveralPollsAreMergedByTime() {
        scene.topics(1);
        String other = scene.id + ".other";
        Scene.BROKER.createTopic(other, 1);
        List<String> times =
                IntStream.range(0, 20_000).mapToObj(Integer::toString).toList();
        Scene.send(times.stream()
                .map(time -> new ProducerRecord<>(
                        time.hashCode() % 3 == 0 ? other : scene.in, 0, Long.valueOf(time), "k", time))
                .toList());
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(List.of(scene.in, other)).to(scene.out);
        scene.start(builder.build(), "a");
        eventually(() -> assertThat(Scene.read(scene.out)).hasSameSizeAs(times));
        assertThat(Scene.values(scene.out)).isEqualTo(times);
    }
}
