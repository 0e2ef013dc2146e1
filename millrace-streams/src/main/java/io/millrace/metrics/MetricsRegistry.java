package io.millrace.metrics;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.common.metrics.Sensor.RecordingLevel;
import org.apache.kafka.common.metrics.stats.Avg;
import org.apache.kafka.common.metrics.stats.CumulativeCount;
import org.apache.kafka.common.metrics.stats.Max;
import org.apache.kafka.common.metrics.stats.Rate;
import org.apache.kafka.common.metrics.stats.WindowedCount;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.StreamsMetrics;
import org.jspecify.annotations.Nullable;

/** Holds an instance's metrics, and lets processors add their own. */
public final class MetricsRegistry implements StreamsMetrics {
    final Metrics metrics;
    final Time time;
    /** The metrics of the calling thread, if it is a processing thread or works for one. */
    @SuppressWarnings("ThreadLocalUsage") // Each instance has threads of its own, which remove their entries.
    final ThreadLocal<@Nullable ThreadMetrics> threads = new ThreadLocal<>();

    public MetricsRegistry(Metrics metrics) {
        this(metrics, Time.SYSTEM);
    }

    /** The time must be that by which the metrics are read. */
    public MetricsRegistry(Metrics metrics, Time time) {
        this.metrics = metrics;
        this.time = time;
    }

    /** The windows and the recording level that the application has chosen. */
    public static MetricConfig sampling(StreamsConfig config) {
        return new MetricConfig()
                .samples(config.getInt(StreamsConfig.METRICS_NUM_SAMPLES_CONFIG))
                .timeWindow(config.getLong(StreamsConfig.METRICS_SAMPLE_WINDOW_MS_CONFIG), TimeUnit.MILLISECONDS)
                .recordLevel(RecordingLevel.forName(config.getString(StreamsConfig.METRICS_RECORDING_LEVEL_CONFIG)));
    }

    /** Shows how many sampled keys two joined topics hold in different partitions. Any thread may call the supplier. */
    public void addKeysApart(String topic, String otherTopic, IntSupplier keys) {
        Map<String, String> tags = new LinkedHashMap<>(threadTag());
        tags.put("topic", topic);
        tags.put("other-topic", otherTopic);
        Measurable value = (config, nowMs) -> keys.getAsInt();
        metrics.addMetric(
                new MetricName(
                        "mispartitioned-keys",
                        "stream-join-metrics",
                        "Sampled keys that two joined topics hold in different partitions",
                        tags),
                value);
    }

    boolean records(RecordingLevel level) {
        return level.shouldRecord(metrics.config().recordLevel().id);
    }

    Map<String, String> threadTag() {
        return Map.of("thread-id", threadName());
    }

    private String threadName() {
        ThreadMetrics thread = threads.get();
        return thread == null ? Thread.currentThread().getName() : thread.threadName;
    }

    @Override
    public Map<MetricName, ? extends Metric> metrics() {
        return Collections.unmodifiableMap(metrics.metrics());
    }

    @Override
    public Sensor addLatencyRateTotalSensor(
            String scope, String entity, String operation, RecordingLevel level, String @Nullable ... tags) {
        Sensor sensor = addRateTotalSensor(scope, entity, operation, level, tags);
        sensor.add(name(scope, entity, operation + "-latency-avg", tags), new Avg());
        sensor.add(name(scope, entity, operation + "-latency-max", tags), new Max());
        return sensor;
    }

    @Override
    public Sensor addRateTotalSensor(
            String scope, String entity, String operation, RecordingLevel level, String @Nullable ... tags) {
        MetricName rate = name(scope, entity, operation + "-rate", tags);
        Sensor sensor = metrics.sensor("external.%s.entity.%s.s.%s".formatted(threadName(), entity, operation), level);
        sensor.add(rate, new Rate(new WindowedCount()));
        sensor.add(name(scope, entity, operation + "-total", tags), new CumulativeCount());
        return sensor;
    }

    @Override
    public Sensor addSensor(String name, RecordingLevel level) {
        return metrics.sensor(name, level);
    }

    @Override
    public Sensor addSensor(String name, RecordingLevel level, Sensor... parents) {
        return metrics.sensor(name, level, parents);
    }

    @Override
    public void removeSensor(Sensor sensor) {
        metrics.removeSensor(
                Objects.requireNonNull(sensor, "sensor must not be null").name());
    }

    private MetricName name(String scope, String entity, String metric, String @Nullable [] given) {
        String[] tags = given == null ? new String[0] : given;
        if (tags.length % 2 != 0) {
            throw new IllegalArgumentException("Each tag needs a name and a value, so their number must be even.");
        }
        Map<String, String> all = new LinkedHashMap<>(threadTag());
        all.put(scope + "-id", entity);
        for (int i = 0; i < tags.length; i += 2) {
            all.put(tags[i], tags[i + 1]);
        }
        return new MetricName(metric, "stream-" + scope + "-metrics", "", all);
    }
}
