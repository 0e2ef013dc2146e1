package io.millrace.console.ops;

import io.millrace.console.http.Response;
import io.millrace.console.http.Route;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.streams.KafkaStreams.State;

/** The probes. Neither asks the brokers or takes a lock, so both answer at once whatever the instance waits for. */
public final class Health {
    private final Supplier<State> state;
    private final BooleanSupplier settled;
    private volatile boolean wasReady;

    record Probe(String status, State state) {}

    /** An instance is settled while it runs all its tasks and warms up none. */
    public Health(Supplier<State> state, BooleanSupplier settled) {
        this.state = state;
        this.settled = settled;
    }

    public List<Route> routes() {
        return List.of(
                new Route("/health/live", Route.Audience.ANYONE, request -> live()),
                new Route("/health/ready", Route.Audience.ANYONE, request -> ready()));
    }

    /** A restart helps only an instance that has stopped. It would set a restore back, and not bring a broker up. */
    Response live() {
        State now = state.get();
        return probe(now != State.PENDING_ERROR && !now.hasCompletedShutdown(), now);
    }

    /**
     * A rolling restart must wait for a new instance's restore. Later rebalances involve all instances at once, and a
     * service that lost them all could not even forward to the partitions that are unaffected.
     */
    Response ready() {
        if (settled.getAsBoolean()) {
            wasReady = true;
        }
        State now = state.get();
        return probe(wasReady && now.isRunningOrRebalancing(), now);
    }

    private static Response probe(boolean up, State state) {
        return Response.json(up ? 200 : 503, new Probe(up ? "UP" : "DOWN", state));
    }
}
