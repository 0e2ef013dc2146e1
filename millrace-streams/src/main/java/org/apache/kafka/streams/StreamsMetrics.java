package org.apache.kafka.streams;

import java.util.Map;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Sensor;

/** Reads an instance's metrics, and adds the application's own. */
public interface StreamsMetrics {
    /** A read-only view of all metrics. */
    Map<MetricName, ? extends Metric> metrics();

    /** Adds a sensor for an operation's average and maximum latency, rate and count. Tags are pairs of name and value. */
    Sensor addLatencyRateTotalSensor(
            String scopeName,
            String entityName,
            String operationName,
            Sensor.RecordingLevel recordingLevel,
            String... tags);

    /** Adds a sensor for an operation's rate and count. Tags are pairs of name and value. */
    Sensor addRateTotalSensor(
            String scopeName,
            String entityName,
            String operationName,
            Sensor.RecordingLevel recordingLevel,
            String... tags);

    Sensor addSensor(String name, Sensor.RecordingLevel recordingLevel);

    /** Adds a sensor whose recordings also reach its parents. */
    Sensor addSensor(String name, Sensor.RecordingLevel recordingLevel, Sensor... parents);

    void removeSensor(Sensor sensor);
}
