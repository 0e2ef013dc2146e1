package io.millrace.console;

import io.millrace.config.ConsoleSettings;
import io.millrace.console.http.Peers;
import io.millrace.console.http.Response;
import io.millrace.console.http.Route;
import io.millrace.console.http.Security;
import io.millrace.console.http.Server;
import io.millrace.console.ops.Health;
import io.millrace.console.ops.Prometheus;
import io.millrace.console.ops.ShownSettings;
import io.millrace.console.page.Page;
import io.millrace.console.query.Router;
import io.millrace.spi.ConsoleService;
import io.millrace.spi.InstanceView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** How the engine starts a console. Applications use {@link Console}. */
public final class ConsoleProvider implements ConsoleService.Provider {
    private static final Queue<Running> OPEN = new ConcurrentLinkedQueue<>();

    public ConsoleProvider() {}

    @Override
    public ConsoleService open(KafkaStreams owner, InstanceView instance, StreamsConfig config) {
        ConsoleSettings settings = new ConsoleSettings(config);
        ConsoleSettings.Ports ports = settings.ports().orElseThrow();
        // An application may replace an instance that has failed, and never close it.
        for (Running earlier : OPEN) {
            int port = earlier.server.self().address().getPort();
            if (earlier.instance.state().hasStartedOrFinishedShuttingDown()
                    && ports.first() <= port
                    && port <= ports.last()) {
                earlier.close();
            }
        }
        return new Running(owner, instance, config, settings);
    }

    @SuppressWarnings("ReferenceEquality") // A subclass may have its own idea of equality.
    static Running of(KafkaStreams streams) {
        return OPEN.stream()
                .filter(running -> running.owner == streams)
                .findAny()
                .orElseThrow(() -> new IllegalStateException(
                        "This KafkaStreams has no console. Either it is closed, or %s is not set."
                                .formatted(ConsoleSettings.PORT)));
    }

    /** The parts of one console. */
    static final class Running implements ConsoleService {
        final Server server;
        final List<Route> routes = new ArrayList<>();

        final Router router;

        private final StreamsConfig config;
        private final KafkaStreams owner;
        private final InstanceView instance;
        private final Peers peers;
        private @Nullable Page page;

        private Running(KafkaStreams owner, InstanceView instance, StreamsConfig config, ConsoleSettings settings) {
            this.owner = owner;
            this.config = config;
            this.instance = instance;
            String name = instance.clientId() + "-Console";
            Security security = new Security(settings);
            this.server = new Server(name, settings, security);
            this.peers = new Peers(
                    name, server.self(), security, () -> instance.consoles().keySet());
            this.router = new Router(instance, peers);
        }

        @Override
        public String address() {
            return server.self().announcement();
        }

        @Override
        public synchronized void serve() {
            Response openApi = Response.resource(Console.class, "openapi.json", "application/json");
            routes.addAll(router.routes());
            routes.addAll(new Health(instance::state, instance::isSettled).routes());
            routes.add(new Route(
                    "/metrics",
                    Route.Audience.CLIENTS,
                    request -> Prometheus.of(instance.metrics(), instance.state())));
            routes.add(new Route(
                    "/api/settings", Route.Audience.CLIENTS, request -> Response.json(ShownSettings.of(config))));
            routes.add(new Route("/api/openapi.json", Route.Audience.ANYONE, request -> openApi));
            page = new Page(instance.clientId() + "-Console", instance, peers);
            routes.addAll(page.routes());
            server.serve(routes);
            OPEN.add(this);
        }

        @Override
        public synchronized void close() {
            if (OPEN.contains(this)) {
                server.close();
                Objects.requireNonNull(page).close();
                peers.close();
                OPEN.remove(this);
            }
        }
    }
}
