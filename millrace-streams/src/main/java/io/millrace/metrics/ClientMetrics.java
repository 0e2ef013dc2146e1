package io.millrace.metrics;

import io.millrace.metrics.Board.Place;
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
        Board board = new Board(registry);
        board.gauge(client, "version", "The version of Millrace", () -> version);
        board.gauge(client, "application-id", "The application's id", () -> applicationId);
        board.gauge(client, "topology-description", "The topology that runs", () -> topology);
        board.gauge(client, "state", "The instance's state", () -> state.get().name());
        board.gauge(client, "alive-stream-threads", "Processing threads that run", aliveThreads::getAsInt);
        board.put(client, "failed-stream-threads", "Processing threads that failed", failedThreads);
        board.gauge(process, "recording-level", "0 for INFO, 1 for DEBUG, 2 for TRACE", () ->
                (int) registry.metrics.config().recordLevel().id);
        board.gauge(
                process.with(GROUP, "application-id", applicationId),
                "client-state",
                "The instance's state as a number",
                () -> number(state.get()));
        board.show(Map.of("client-id", clientId));
    }

    @SuppressWarnings("EnumOrdinal") // Dashboards know a state by its position.
    static int number(Enum<?> state) {
        return state.ordinal();
    }

    public synchronized void threadFailed() {
        failedThreads.record(new MetricConfig(), 1, 0);
    }
}
