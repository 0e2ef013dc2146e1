package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator may do to the input of final results behind a repartition. */
class EventTimeTest {
    private static final long MINUTE_MS = 60_000;

    @RegisterExtension
    final Scene scene = new Scene();

    private final long startMs = (System.currentTimeMillis() / MINUTE_MS - 60) * MINUTE_MS;

    private Topology counts() {
        return counts(true);
    }

    private Topology counts(boolean regrouped) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> words = builder.stream(Pattern.compile(Pattern.quote(scene.in) + ".*"));
        (regrouped ? words.groupBy((key, word) -> word) : words.groupByKey())
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()
                .mapValues((window, count) -> (window.window().start() - startMs) / MINUTE_MS + "=" + count)
                .selectKey((window, text) -> "")
                .to(scene.out);
        return builder.build();
    }

    private void sendAt(long... minutes) {
        Scene.send(LongStream.of(minutes)
                .mapToObj(minute -> new ProducerRecord<>(scene.in, 0, startMs + minute * MINUTE_MS, "k", "word"))
                .toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void timeGoesOnOnceATopicOfThePatternIsDeleted(boolean regrouped) {
        // The test would give up long before the client does.
        scene.settings.putAll(Map.of("metadata.max.age.ms", 1_000, "default.api.timeout.ms", 900_000));
        scene.topics(1);
        Scene.BROKER.createTopic(scene.in + "2", 1);
        scene.start(counts(regrouped), "a");
        sendAt(0, 1);
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("0=1"));

        Scene.BROKER.topics().delete(List.of(scene.in + "2"));
        sendAt(1, 2);
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("0=1", "1=2"));
    }

    @Test
    void aReplayOnTheSameDiskGivesTheResultsOfTheFirstRun() throws ExecutionException, InterruptedException {
        scene.topics(1);
        sendAt(0, 0, 1, 50);
        try (KafkaStreams first = scene.start(counts(), "a")) {
            eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("0=2", "1=1"));
            assertThat(first.state()).isEqualTo(KafkaStreams.State.RUNNING);
        }
        eventually(() -> assertThat(scene.members()).isZero());
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", Scene.BROKER.bootstrapServers()))) {
            admin.alterConsumerGroupOffsets(scene.id, Map.of(new TopicPartition(scene.in, 0), new OffsetAndMetadata(0)))
                    .all()
                    .get();
        }
        scene.start(counts(), "a");
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("0=2", "1=1", "0=2", "1=1"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOpenTransactionOfAnotherProducerIsNoBacklog(boolean regrouped) {
        scene.topics(1);
        Scene.BROKER.createTopic(scene.in + "2", 1);
        try (Producer<String, String> other =
                Scene.producer(Map.of("transactional.id", scene.id + ".other", "transaction.timeout.ms", 900_000))) {
            other.initTransactions();
            other.beginTransaction();
            var unused = other.send(new ProducerRecord<>(scene.in + "2", 0, startMs, "k", "word"));
            other.flush();
            scene.start(counts(regrouped), "a");
            sendAt(0, 1);
            eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("0=1"));
            other.abortTransaction();
        }
    }
}
