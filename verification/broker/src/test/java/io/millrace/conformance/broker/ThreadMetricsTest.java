package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ThreadMetricsTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private Topology count() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(scene.in).groupByKey().count();
        return builder.build();
    }

    /** The thread of each metric with this name. */
    private static List<String> threadsOf(KafkaStreams streams, String name) {
        return streams.metrics().keySet().stream()
                .filter(metric -> metric.name().equals(name))
                .map(metric -> metric.tags().get("thread-id"))
                .toList();
    }

    private static double sum(KafkaStreams streams, String group, String name) {
        return streams.metrics().values().stream()
                .filter(metric -> metric.metricName().group().equals(group)
                        && metric.metricName().name().equals(name))
                .mapToDouble(metric -> ((Number) metric.metricValue()).doubleValue())
                .sum();
    }

    @Test
    void metricsFollowTheirTaskAndEndWithTheirThread() {
        scene.topics(2);
        scene.settings.put("num.stream.threads", 2);
        KafkaStreams streams = scene.start(count(), "a");
        eventually(() -> assertThat(threadsOf(streams, "put-rate")).hasSize(2).doesNotHaveDuplicates());

        String removed = streams.removeStreamThread().orElseThrow();

        eventually(() -> assertThat(threadsOf(streams, "put-rate")).hasSize(2).doesNotContain(removed));
        assertThat(streams.metrics().keySet()).noneMatch(name -> name.tags().containsValue(removed));
        assertThat(sum(streams, "stream-metrics", "alive-stream-threads")).isEqualTo(1);
    }

    @Test
    void aRestoreIsCounted() {
        scene.topics(1);
        scene.settings.put("metrics.recording.level", "DEBUG");
        Scene.send(scene.in, "a", "b", "c");
        KafkaStreams first = scene.start(count(), "a");
        eventually(() ->
                assertThat(sum(first, "stream-thread-metrics", "process-total")).isEqualTo(3));
        first.close();

        KafkaStreams second = scene.start(count(), "b");

        eventually(() ->
                assertThat(sum(second, "stream-task-metrics", "restore-total")).isEqualTo(3));
        eventually(() -> assertThat(sum(second, "stream-task-metrics", "restore-remaining-records-total"))
                .isZero());
    }
}
