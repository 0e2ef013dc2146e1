package io.millrace.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.kafka.KafkaStreamsMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.Metric;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MicrometerTest {
    @Test
    void theMetricsOfTheEngineAndItsClientsBecomeMeters(@TempDir Path state) {
        Engine.requireOnlyMillrace(getClass());
        Cluster.createTopics("lines", "totals");
        Cluster.send("lines", "to be", "or not", "to be");
        var settings = new StreamsConfig(Map.of(
                "application.id",
                "metered",
                "bootstrap.servers",
                Cluster.address(),
                "state.dir",
                state.toString(),
                "commit.interval.ms",
                100));
        var topology = Words.count(new StreamsBuilder(), "lines", "totals").build();
        MeterRegistry registry = new SimpleMeterRegistry();

        try (var streams = new KafkaStreams(topology, settings);
                var metrics = new KafkaStreamsMetrics(streams)) {
            streams.start();
            await().atMost(Cluster.PATIENCE)
                    .until(() -> Cluster.counts("totals").equals(Map.of("to", 2L, "be", 2L, "or", 1L, "not", 1L)));
            // Micrometer looks for new metrics only once a minute, and a task's appear when it starts.
            metrics.bindTo(registry);

            await().atMost(Cluster.PATIENCE).untilAsserted(() -> {
                assertThat(total(registry, "kafka.stream.topic.records.consumed.total", "topic", "lines"))
                        .isEqualTo(3);
                assertThat(total(registry, "kafka.stream.thread.process.total")).isEqualTo(3 + 6);
            });
            assertThat(registry.get("kafka.stream.alive.stream.threads").gauge().value())
                    .isEqualTo(1);
            assertThat(total(registry, "kafka.stream.failed.stream.threads")).isZero();
            assertThat(total(registry, "kafka.consumer.fetch.manager.records.consumed.total"))
                    .isPositive();
            assertThat(total(registry, "kafka.producer.topic.record.send.total", "topic", "totals"))
                    .isPositive();
            assertThat(registry.getMeters())
                    .allSatisfy(meter ->
                            assertThat(meter.getId().getTag("kafka.version")).isNotEqualTo("unknown"));
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void aThreadsProducerHasMetersBeforeItExists(String guarantee, @TempDir Path state) {
        Cluster.createTopics(guarantee + "-lines", guarantee + "-totals");
        Cluster.send(guarantee + "-lines", "to be");
        var settings = new StreamsConfig(Map.of(
                "application.id",
                guarantee,
                "bootstrap.servers",
                Cluster.address(),
                "state.dir",
                state.toString(),
                "processing.guarantee",
                guarantee));
        var topology = Words.count(new StreamsBuilder(), guarantee + "-lines", guarantee + "-totals")
                .build();
        MeterRegistry registry = new SimpleMeterRegistry();

        try (var streams = new KafkaStreams(topology, settings);
                var metrics = new KafkaStreamsMetrics(streams)) {
            metrics.bindTo(registry);
            FunctionCounter sent =
                    registry.get("kafka.producer.record.send.total").functionCounter();
            assertThat(sent.getId().getTag("client.id")).endsWith("-StreamThread-1-producer");
            assertThat(sent.count()).isZero();

            Metric early = streams.metrics().values().stream()
                    .filter(metric -> metric.metricName().name().equals("record-send-total"))
                    .findFirst()
                    .orElseThrow();
            streams.start();
            await().atMost(Cluster.PATIENCE).until(() -> (double) early.metricValue() > 0);
        }
    }

    private static double total(MeterRegistry registry, String name, String... tags) {
        return registry.get(name).tags(tags).functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }
}
