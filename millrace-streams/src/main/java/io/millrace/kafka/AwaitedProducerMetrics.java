package io.millrace.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The metrics of a producer that does not exist yet. A thread creates its producer once it knows the topics' limits, but
 * libraries list an instance's metrics as soon as {@code start()} returns.
 */
final class AwaitedProducerMetrics {
    private static final String CLIENT_TAG = "client-id";

    private final Supplier<Map<String, Object>> settings;
    private @Nullable Map<MetricName, Object> initialValues;

    /** Reads as that of an unused producer, until the real one is there. */
    private record Awaited(MetricName metricName, Object initial, Supplier<@Nullable Producer<?, ?>> producer)
            implements Metric {
        @Override
        public Object metricValue() {
            Producer<?, ?> real = producer.get();
            Metric metric = real == null ? null : real.metrics().get(metricName);
            return metric == null ? initial : metric.metricValue();
        }
    }

    AwaitedProducerMetrics(Supplier<Map<String, Object>> settings) {
        this.settings = settings;
    }

    Map<MetricName, Metric> of(String clientId, Supplier<@Nullable Producer<?, ?>> producer) {
        Map<MetricName, Metric> metrics = new LinkedHashMap<>();
        initialValues().forEach((sample, initial) -> {
            Map<String, String> tags = new LinkedHashMap<>(sample.tags());
            tags.put(CLIENT_TAG, clientId);
            MetricName name = new MetricName(sample.name(), sample.group(), sample.description(), tags);
            metrics.put(name, new Awaited(name, initial, producer));
        });
        return metrics;
    }

    private synchronized Map<MetricName, Object> initialValues() {
        if (initialValues == null) {
            initialValues = sample();
        }
        return initialValues;
    }

    /** Only a producer knows which metrics this release of the clients has. */
    private Map<MetricName, Object> sample() {
        Map<String, Object> quiet = new HashMap<>(settings.get());
        quiet.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        quiet.remove(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG);
        quiet.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
        quiet.put(ProducerConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
        quiet.put(ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        quiet.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
        Map<MetricName, Object> values = new LinkedHashMap<>();
        try {
            Producer<?, ?> unused = new KafkaProducer<>(quiet, new ByteArraySerializer(), new ByteArraySerializer());
            try {
                unused.metrics().forEach((name, metric) -> {
                    // The others are about one of its connections.
                    if (name.tags().size() == 1) {
                        values.put(name, metric.metricValue());
                    }
                });
            } finally {
                unused.close(Duration.ZERO);
            }
        } catch (KafkaException e) {
            // The thread reports it, when its own producer fails in the same way.
            LoggerFactory.getLogger(AwaitedProducerMetrics.class).debug("The producer's metrics are not known yet.", e);
        }
        return values;
    }
}
