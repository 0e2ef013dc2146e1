package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.MillraceSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Counts by the minute, both with {@code suppress} and with {@code onWindowClose}. */
class FinalResultsTest {
    private static final long MINUTE_MS = 60_000;
    private static final long YEAR_2099_MS =
            Instant.parse("2099-01-01T00:00:00Z").toEpochMilli();
    private static final TimeWindows MINUTES = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));

    @RegisterExtension
    final Scene scene = new Scene();

    private final long startMs = (System.currentTimeMillis() / MINUTE_MS - 60) * MINUTE_MS;

    private Topology counts(boolean regrouped) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> in = builder.stream(scene.in);
        KGroupedStream<String, String> words = regrouped
                ? in.groupBy((key, word) -> word, Grouped.with("words", Serdes.String(), Serdes.String()))
                : in.groupByKey(Grouped.with(Serdes.String(), Serdes.String()));
        show(
                "closed",
                words.windowedBy(MINUTES)
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .count(Materialized.as("closed")));
        show(
                "suppressed",
                words.windowedBy(MINUTES)
                        .count(Materialized.as("suppressed"))
                        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())));
        return builder.build();
    }

    private void show(String how, KTable<Windowed<String>, Long> counts) {
        counts.toStream()
                .mapValues((window, count) -> "%s %s@%d=%d"
                        .formatted(how, window.key(), (window.window().start() - startMs) / MINUTE_MS, count))
                .selectKey((window, text) -> how)
                .to(scene.out);
    }

    private ProducerRecord<String, String> at(long minute, String word) {
        return new ProducerRecord<>(scene.in, 0, startMs + minute * MINUTE_MS, word, word);
    }

    private void awaitResults(String... results) {
        eventually(() -> assertThat(Scene.values(scene.out))
                .containsExactlyInAnyOrderElementsOf(Stream.of(results)
                        .flatMap(result -> Stream.of("closed " + result, "suppressed " + result))
                        .toList()));
    }

    @Test
    void closedWindowsLeaveWithoutACommitAndTheOthersOnceTimeFollowsTheWallClock() {
        scene.topics(1);
        scene.settings.put("commit.interval.ms", Duration.ofHours(1).toMillis());
        try (KafkaStreams first = scene.start(counts(false), "a")) {
            Scene.send(List.of(at(0, "a"), at(0, "b"), at(1, "a"), at(1, "b"), at(2, "a"), at(2, "b")));
            awaitResults("a@0=1", "b@0=1", "a@1=1", "b@1=1");
        }

        scene.settings.remove("commit.interval.ms");
        scene.settings.put(MillraceSettings.IDLE_ADVANCE_MS, 100);
        scene.start(counts(false), "a");
        awaitResults("a@0=1", "b@0=1", "a@1=1", "b@1=1", "a@2=1", "b@2=1");
    }

    @Test
    void aRecordDated2099ClosesNothingAndStopsNothingEvenAfterARestore() {
        BROKER.createTopic(scene.in, 1, Map.of("message.timestamp.after.max.ms", Long.toString(Long.MAX_VALUE)));
        BROKER.createTopic(scene.out, 1);
        // As on a broker's defaults, these two refuse what is more than an hour ahead. The others are yet to be
        // created.
        BROKER.createTopic(scene.id + "-words-repartition", 1, Map.of("message.timestamp.before.max.ms", "1000"));
        BROKER.createTopic(scene.id + "-closed-changelog", 1, Map.of("cleanup.policy", "compact,delete"));
        scene.settings.put("processing.guarantee", "exactly_once_v2");

        Scene.send(List.of(new ProducerRecord<>(scene.in, 0, YEAR_2099_MS, "w", "w")));
        Scene.send(IntStream.range(0, 1_000).mapToObj(i -> at(i / 500, "w")).toList());
        try (KafkaStreams first = scene.start(counts(true), "a")) {
            awaitResults("w@0=500");
        }
        assertThat(Scene.read(scene.id + "-closed-changelog")).anyMatch(record -> record.timestamp() == YEAR_2099_MS);

        Scene.send(IntStream.range(0, 1_000).mapToObj(i -> at(1 + i / 500, "w")).toList());
        scene.start(counts(true), "empty");
        awaitResults("w@0=500", "w@1=1000");
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void lateRecordsGoToTheirTopicWhichMustExist() {
        String late = scene.id + ".late";
        scene.topics(1);
        scene.settings.putAll(
                Map.of("processing.guarantee", "exactly_once_v2", MillraceSettings.LATE_RECORDS_TOPIC, late));
        assertThat(scene.failureOf(counts(false)))
                .hasStackTraceContaining(
                        "The topic " + late + ", which millrace.late.records.topic names, does not exist");

        BROKER.createTopic(late, 1);
        Scene.send(List.of(at(0, "a"), at(3, "a"), at(1, "b")));
        scene.start(counts(false), "b");
        awaitResults("a@0=1");
        eventually(() -> assertThat(Scene.read(late)).hasSize(2).allSatisfy(record -> {
            assertThat(record.value()).isEqualTo("b");
            assertThat(record.headers()
                            .lastHeader("millrace.late.v1.lateness.ms")
                            .value())
                    .asString(UTF_8)
                    .isEqualTo("120000");
        }));
    }
}
