package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;

/** An application with a running total and final counts by the minute behind one repartition, and its story in two runs. */
final class MinuteCounts {
    /** After the application's id and a dash. */
    static final List<String> INTERNAL_TOPICS = List.of("words-repartition", "totals-changelog", "minutes-changelog");

    private static final long MINUTE_MS = 60_000;
    private static final String FINAL = "final";

    private final Scene scene;
    private final long startMs = (System.currentTimeMillis() / MINUTE_MS - 60) * MINUTE_MS;

    MinuteCounts(Scene scene) {
        this.scene = scene;
    }

    Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        KGroupedStream<String, String> words =
                builder.<String, String>stream(scene.in).groupBy((key, word) -> word, Grouped.as("words"));
        words.count(Materialized.as("totals"))
                .toStream()
                .mapValues(count -> count.toString())
                .to(scene.out);
        words.windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count(Materialized.as("minutes"))
                .toStream()
                .map((window, count) -> KeyValue.pair(
                        FINAL,
                        "%s@%d=%d".formatted(window.key(), (window.window().start() - startMs) / MINUTE_MS, count)))
                .to(scene.out);
        return builder.build();
    }

    /** Closes two windows, and leaves a third open. */
    void runFirst() {
        KafkaStreams streams = scene.start(topology(), "a");
        closeTwoWindows();
        streams.close();
    }

    /** For an instance that is running. */
    void closeTwoWindows() {
        scene.feed(List.of(at(0, "w"), at(0, "w"), at(1, "w"), at(2, "w")));
        scene.awaitDrained();
        eventually(() -> assertThat(finals()).containsExactly("w@0=2", "w@1=1"));
    }

    /** Starts on a new disk with a late record, which would get a final result if the clocks had been lost. */
    void assertNextRunGoesOn() {
        scene.feed(List.of(at(0, "late"), at(2, "w"), at(3, "w")));
        KafkaStreams streams = scene.start(topology(), "b");
        scene.awaitDrained();
        eventually(() -> assertThat(finals()).contains("w@2=2"));
        streams.close();
        assertThat(finals()).containsExactly("w@0=2", "w@1=1", "w@2=2");
        assertThat(scene.latest()).containsEntry("w", "6").containsEntry("late", "1");
        assertThat(scene.failures).isEmpty();
    }

    private ProducerRecord<String, String> at(int minute, String word) {
        return new ProducerRecord<>(scene.in, 0, startMs + minute * MINUTE_MS, "key", word);
    }

    private List<String> finals() {
        return scene.output().stream()
                .filter(record -> record.key().equals(FINAL))
                .map(ConsumerRecord::value)
                .toList();
    }
}
