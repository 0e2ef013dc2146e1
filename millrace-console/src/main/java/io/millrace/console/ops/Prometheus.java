package io.millrace.console.ops;

import io.millrace.console.http.Response;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.streams.KafkaStreams.State;

/** Writes metrics in the text format of Prometheus. */
public final class Prometheus {
    private static final Pattern ILLEGAL = Pattern.compile("[^a-zA-Z0-9_]");

    /** Kafka Streams names these like counters, but they also fall. */
    private static final Set<String> GAUGES =
            Set.of("kafka_stream_task_cache_size_bytes_total", "kafka_stream_task_restore_remaining_records_total");

    private Prometheus() {}

    /** Metrics that are no numbers are left out. */
    public static Response of(Map<MetricName, ? extends Metric> metrics, State state) {
        SortedMap<String, SortedMap<String, Number>> families = new TreeMap<>();
        metrics.forEach((name, metric) -> {
            if (metric.metricValue() instanceof Number value) {
                String family = legal("kafka_" + name.group().replace("-metrics", "") + "_" + name.name());
                families.computeIfAbsent(family, first -> new TreeMap<>()).put(labels(name.tags()), value);
            }
        });
        for (State each : State.values()) {
            families.computeIfAbsent("millrace_state", first -> new TreeMap<>())
                    .put(labels(Map.of("state", each.name())), each == state ? 1 : 0);
        }
        StringBuilder text = new StringBuilder();
        families.forEach((family, series) -> {
            text.append("# TYPE ")
                    .append(family)
                    .append(family.endsWith("_total") && !GAUGES.contains(family) ? " counter\n" : " gauge\n");
            series.forEach((labels, value) -> text.append(family)
                    .append(labels)
                    .append(' ')
                    .append(number(value))
                    .append('\n'));
        });
        return Response.of(
                "text/plain; version=0.0.4; charset=utf-8", text.toString().getBytes(StandardCharsets.UTF_8));
    }

    private static String labels(Map<String, String> tags) {
        return tags.isEmpty()
                ? ""
                : new TreeMap<>(tags)
                        .entrySet().stream()
                                .map(tag -> label(tag.getKey()) + "=\"" + escape(String.valueOf(tag.getValue())) + "\"")
                                .collect(Collectors.joining(",", "{", "}"));
    }

    private static String label(String name) {
        return name.isEmpty() || Character.isDigit(name.charAt(0)) ? "_" + legal(name) : legal(name);
    }

    private static String legal(String name) {
        return ILLEGAL.matcher(name).replaceAll("_");
    }

    private static String escape(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    }

    private static String number(Number value) {
        if (Double.isInfinite(value.doubleValue())) {
            return value.doubleValue() > 0 ? "+Inf" : "-Inf";
        }
        return value.toString();
    }
}
