package io.millrace.console.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.streams.KafkaStreams.State;
import org.junit.jupiter.api.Test;

class PrometheusTest {
    @Test
    void namesAndLabelsAreEscapedAndTextIsLeftOut() {
        try (Metrics metrics = new Metrics()) {
            metrics.addMetric(
                    new MetricName("put-max", "stream-state-metrics", "", Map.of("store-id", "a\"b\\c\nd")),
                    (Gauge<Double>) (config, nowMs) -> Double.NEGATIVE_INFINITY);
            metrics.addMetric(new MetricName("version", "stream-metrics", "", Map.of()), (Gauge<String>)
                    (config, nowMs) -> "1.0");

            assertThat(new String(
                            Prometheus.of(metrics.metrics(), State.RUNNING).body(), UTF_8))
                    .contains(
                            "# TYPE kafka_stream_state_put_max gauge\nkafka_stream_state_put_max{store_id=\"a\\\"b\\\\c\\nd\"} -Inf\n")
                    .contains("millrace_state{state=\"RUNNING\"} 1\n")
                    .doesNotContain("version");
        }
    }

    @Test
    void gaugesThatAreNamedLikeCountersAreTypedAsGauges() {
        try (Metrics metrics = new Metrics()) {
            for (String name : List.of("cache-size-bytes-total", "restore-remaining-records-total", "restore-total")) {
                metrics.addMetric(new MetricName(name, "stream-task-metrics", "", Map.of()), (Gauge<Double>)
                        (config, nowMs) -> 1.0);
            }

            assertThat(new String(
                            Prometheus.of(metrics.metrics(), State.RUNNING).body(), UTF_8))
                    .contains(
                            "cache_size_bytes_total gauge\n",
                            "restore_remaining_records_total gauge\n",
                            "restore_total counter\n");
        }
    }
}
