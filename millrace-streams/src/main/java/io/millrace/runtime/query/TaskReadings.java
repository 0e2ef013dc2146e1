package io.millrace.runtime.query;

import io.millrace.spi.Counter;
import io.millrace.spi.OperatorTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.streams.processor.TaskId;

/** The metrics of tasks that a status shows, picked out in one pass. */
final class TaskReadings {
    /** The node is empty for a metric of the whole task. */
    private record Place(String task, String node) {}

    private final List<Counter> traffic = new ArrayList<>();

    private final Map<Place, Map<String, Object>> gauges = new HashMap<>();

    TaskReadings(Map<MetricName, ? extends Metric> metrics) {
        metrics.forEach(this::read);
    }

    private void read(MetricName name, Metric metric) {
        String task = name.tags().get("task-id");
        if (task == null) {
            return;
        }
        Place place = new Place(task, name.tags().getOrDefault("processor-node-id", ""));
        switch (name.name()) {
            case "records-consumed-total" -> count(Counter.Kind.READ, place, metric);
            case "records-produced-total" -> count(Counter.Kind.WRITTEN, place, metric);
            case "duplicates-total" -> countDuplicates(place, metric);
            case "restore-remaining-records-total",
                    "cache-size-bytes-total",
                    "watermark",
                    "watermark-highest-timestamp",
                    "watermark-held-by" ->
                gauges.computeIfAbsent(place, first -> new HashMap<>()).put(name.name(), metric.metricValue());
            default -> {}
        }
    }

    private void count(Counter.Kind kind, Place place, Metric metric) {
        String topic = metric.metricName().tags().get("topic");
        if (topic != null && metric.metricValue() instanceof Number records) {
            traffic.add(new Counter(place.task(), kind, place.node(), topic, records.longValue()));
        }
    }

    /** Removing them is the node's job, so they are not among the drops that are logged. */
    private void countDuplicates(Place place, Metric metric) {
        if (metric.metricValue() instanceof Number records && records.longValue() > 0) {
            traffic.add(new Counter(
                    place.task(), Counter.Kind.DROPPED, place.node(), "it is a duplicate", records.longValue()));
        }
    }

    List<Counter> traffic() {
        return traffic;
    }

    List<OperatorTime> watermarks() {
        List<OperatorTime> watermarks = new ArrayList<>();
        gauges.forEach((place, values) -> {
            if (values.get("watermark") instanceof Long timeMs
                    && values.get("watermark-highest-timestamp") instanceof Long highestMs
                    && values.get("watermark-held-by") instanceof String heldBy) {
                watermarks.add(new OperatorTime(place.task(), place.node(), timeMs, highestMs, heldBy));
            }
        });
        return watermarks;
    }

    long unrestored(TaskId task) {
        return gauge(task, "restore-remaining-records-total");
    }

    long cachedBytes(TaskId task) {
        return gauge(task, "cache-size-bytes-total");
    }

    private long gauge(TaskId task, String name) {
        return gauges.getOrDefault(new Place(task.toString(), ""), Map.of()).get(name) instanceof Number value
                ? value.longValue()
                : 0;
    }
}
