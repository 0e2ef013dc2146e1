package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records that wait for their transaction arrive as if they had been sent at once. */
class WaitingRecordsTest {
    @RegisterExtension
    final Scene scene = new Scene();

    @BeforeEach
    void createTopics() {
        scene.topics(1);
    }

    /** The broker enforces the one limit, and the producer the other. */
    @ParameterizedTest
    @CsvSource({
        "DEFAULT, topic.max.message.bytes",
        "DEFAULT, producer.max.request.size",
        "EXACTLY_ONCE, topic.max.message.bytes"
    })
    void anOversizedRepartitionRecordIsSkippedWithOneDeadLetter(Guarantee guarantee, String limit) {
        guarantee.applyTo(scene);
        scene.settings.putAll(Map.of(
                "production.exception.handler", FailedSendTest.Skip.class, limit, "10000", "compression.type", "none"));
        String dead = scene.id + "-counts-repartition.dead";
        Scene.BROKER.createTopic(dead, 1);
        scene.sendWords(10, 5);
        Scene.send(scene.in, "x".repeat(20_000));
        scene.sendWords(10, 5);

        scene.start(scene.counting(), "a");

        scene.awaitDrained();
        scene.awaitTotals(10, 10);
        assertThat(Scene.values(dead)).containsExactly("offset 50");
    }

    @Test
    void onePunctuationMaySendMoreIntoARepartitionThanTheOutboxHolds() {
        String load = "x".repeat(10_000);
        List<String> keys =
                IntStream.range(0, 4_000).mapToObj(Integer::toString).toList();
        AtomicBoolean due = new AtomicBoolean(true);
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .process(() -> new ContextualProcessor<String, String, String, String>() {
                    @Override
                    public void process(Record<String, String> record) {
                        context().schedule(Duration.ofMillis(10), PunctuationType.WALL_CLOCK_TIME, nowMs -> {
                            if (due.getAndSet(false)) {
                                keys.forEach(key -> context().forward(new Record<>(key, key + load, nowMs)));
                            }
                        });
                    }
                })
                .repartition()
                .mapValues((key, value) -> value.equals(key + load) ? key : "damaged")
                .to(scene.out);
        Scene.send(scene.in, "go");

        scene.start(builder.build(), "a");

        eventually(() -> assertThat(scene.output()).hasSizeGreaterThanOrEqualTo(keys.size()));
        scene.awaitDrained();
        assertThat(Scene.values(scene.out)).isEqualTo(keys);
    }

    @Test
    void aSerializerMayReuseItsArrayUnderExactlyOnce() {
        Guarantee.EXACTLY_ONCE.applyTo(scene);
        List<String> numbers =
                IntStream.range(100, 1_000).mapToObj(Integer::toString).toList();
        Scene.send(scene.in, numbers.toArray(String[]::new));

        scene.start(
                new Topology().addSource("source", scene.in).addSink("sink", scene.out, reusing(), reusing(), "source"),
                "a");

        scene.awaitDrained();
        eventually(() -> assertThat(Scene.values(scene.out)).hasSameSizeAs(numbers));
        assertThat(Scene.values(scene.out)).isEqualTo(numbers);
        assertThat(scene.output()).extracting(ConsumerRecord::key).isEqualTo(numbers);
    }

    private static Serializer<String> reusing() {
        byte[] digits = new byte[3];
        return (topic, number) -> {
            System.arraycopy(number.getBytes(UTF_8), 0, digits, 0, digits.length);
            return digits;
        };
    }
}
