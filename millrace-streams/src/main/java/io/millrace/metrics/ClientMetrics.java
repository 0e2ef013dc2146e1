package io.millrace.metrics;

import io.millrace.metrics.MetricSet.Place;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.stats.CumulativeSum;

/** The metrics of an instance as a whole. They last until its registry is closed. */
public final class ClientMetrics {
    private static final String GROUP = "stream-metrics";

    private final CumulativeSum failedThreads = new CumulativeSum();

    public ClientMetrics(
            MetricsRegistry registry,
            String applicationId,
            String clientId,
            UUID processId,
            String topology,
            Supplier<? extends Enum<?>> state,
            IntSupplier aliveThreads) {
        Place client = new Place(GROUP, Map.of());
        Place process = client.with(GROUP, "process-id", processId.toString());
        String version =
                Objects.requireNonNullElse(ClientMetrics.class.getPackage().getImplementationVersion(), "unknown");
        MetricSet metricSet = new MetricSet(registry);
        metricSet.gauge(client, "version", "The version of Millrace", () -> version);
        metricSet.gauge(client, "application-id", "The application's id", () -> applicationId);
        metricSet.gauge(client, "topology-description", "The topology that runs", () -> topology);
        metricSet.gauge(
                client, "state", "The instance's state", () -> state.get().name());
        metricSet.gauge(client, "alive-stream-threads", "Processing threads that run", aliveThreads::getAsInt);
        metricSet.put(client, "failed-stream-threads", "Processing threads that failed", failedThreads);
        metricSet.gauge(process, "recording-level", "0 for INFO, 1 for DEBUG, 2 for TRACE", () ->
                (int) registry.metrics.config().recordLevel().id);
        metricSet.gauge(
                process.with(GROUP, "application-id", applicationId),
                "client-state",
                "The instance's state as a number",
                () -> number(state.get()));
        metricSet.show(Map.of("client-id", clientId));
    }

    @SuppressWarnings("EnumOrdinal") // Dashboards know a state by its position.
    static int number(Enum<?> state) {
        return state.ordinal();
    }

    public synchronized void threadFailed() {
        failedThreads.record(new MetricConfig(), 1, 0);
    }
}
