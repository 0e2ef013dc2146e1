package io.millrace.console.http;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.millrace.config.ConsoleSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens on the console's port, turns away what is not allowed, and hands the rest to its route. */
public final class Server implements AutoCloseable {
    /** Room for the longest keys that a query may have, in any encoding. */
    static final int MAX_URL_CHARS = 64 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final String NO_DELAY = "sun.net.httpserver.nodelay";
    private static final int BACKLOG = 256;
    /** For probes, and for reading requests that have no quota yet. */
    private static final int SPARE_THREADS = 16;

    private static final long QUOTA_WAIT_MS = 10;
    private static final long DRAIN_SECONDS = 5;
    /** The JDK's stream keeps, for each connection, a buffer of twice the largest write. */
    private static final int WRITE_BYTES = 16 * 1024;

    private static final Map<String, String> HEADERS = Map.of(
            "Cache-Control", "no-store",
            "X-Content-Type-Options", "nosniff",
            "Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");

    private final String name;
    private final Security security;
    private final HttpServer http;
    private final Member self;
    private final Exchanges exchanges;
    private final int maxRequests;
    private final Semaphore clients;
    private final Semaphore members;
    private volatile List<Route> routes = List.of();
    private volatile boolean closing;

    /** Takes a port, and answers nothing yet. Its threads are named after {@code name}. */
    public Server(String name, ConsoleSettings settings, Security security) {
        this.name = name;
        this.security = security;
        URI base = addressOf(security);
        this.http = bind(settings.ports().orElseThrow(), security);
        this.self = new Member(
                URI.create(base + ":" + http.getAddress().getPort()),
                UUID.randomUUID().toString());
        this.maxRequests = settings.maxRequests();
        this.clients = new Semaphore(maxRequests);
        this.members = new Semaphore(maxRequests);
        this.exchanges = new Exchanges(name, 2 * maxRequests + SPARE_THREADS);
    }

    private static URI addressOf(Security security) {
        try {
            return new URI(
                    security.tls == null ? "http" : "https", null, security.advertisedHost, -1, null, null, null);
        } catch (URISyntaxException e) {
            throw new ConfigException(
                    ConsoleSettings.ADVERTISED_HOST,
                    security.advertisedHost,
                    "Give a host name or an address, without a port.");
        }
    }

    private static HttpServer bind(ConsoleSettings.Ports ports, Security security) {
        try {
            HttpServer server = unbound(security);
            for (int port = ports.first(); ; port++) {
                try {
                    server.bind(new InetSocketAddress(security.bound, port), BACKLOG);
                    return server;
                } catch (BindException e) {
                    if (port == ports.last()) {
                        // Only a server that has run lets go of its selector.
                        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
                        server.start();
                        server.stop(0);
                        throw e;
                    }
                }
            }
        } catch (IOException e) {
            throw new ConfigException(
                    ("The console cannot listen on %s, port %s: %s. Each KafkaStreams needs a port of its own."
                                    + " Where several share their settings, give %s a range such as 7070-7079.")
                            .formatted(
                                    security.bound.getHostAddress(),
                                    ports.first() == ports.last() ? ports.first() : ports.first() + "-" + ports.last(),
                                    e.getMessage(),
                                    ConsoleSettings.PORT));
        }
    }

    /**
     * The JDK sends head and body apart, so without TCP_NODELAY each answer on a reused connection waits 40 ms for an
     * acknowledgement. Its only switch is this property, which it reads once, as it makes its first server.
     */
    private static synchronized HttpServer unbound(Security security) throws IOException {
        boolean unset = System.getProperties().putIfAbsent(NO_DELAY, "true") == null;
        try {
            if (security.tls == null) {
                return HttpServer.create();
            }
            HttpsServer server = HttpsServer.create();
            server.setHttpsConfigurator(new HttpsConfigurator(security.tls));
            return server;
        } finally {
            if (unset) {
                System.clearProperty(NO_DELAY);
            }
        }
    }

    public Member self() {
        return self;
    }

    public void serve(List<Route> routes) {
        this.routes = List.copyOf(routes);
        http.setExecutor(exchanges);
        http.createContext("/", this::handle);
        // The server's own thread is a daemon only if the one that starts it is.
        CompletableFuture.runAsync(
                        http::start,
                        start -> Daemons.named(name).newThread(start).start())
                .join();
        LOG.info("{} listens at {}.", name, self.address());
        if (!security.bound.isLoopbackAddress() && security.tls == null) {
            LOG.warn("{} sends its token and answers unencrypted. To use TLS, set {}.", name, ConsoleSettings.KEYSTORE);
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            try {
                dispatch(exchange);
            } catch (Refusal refusal) {
                send(exchange, refusal.response());
            }
        }
    }

    private void dispatch(HttpExchange exchange) throws IOException {
        Headers headers = exchange.getRequestHeaders();
        URI uri = exchange.getRequestURI();
        security.checkHost(headers.get("Host"));
        if (!exchange.getRequestMethod().equals("GET")) {
            throw new Refusal(405, "read-only", "The console is read-only. Use GET.");
        }
        if (uri.toString().length() > MAX_URL_CHARS) {
            throw new Refusal(414, "too-large", "The URL is longer than %d characters.".formatted(MAX_URL_CHARS));
        }
        if (headers.containsKey("Transfer-Encoding")
                || !Objects.requireNonNullElse(headers.getFirst("Content-Length"), "0")
                        .equals("0")) {
            throw new Refusal(413, "too-large", "The console takes no request body. Put the parameters in the URL.");
        }
        List<String> segments = Request.segmentsOf(Objects.requireNonNullElse(uri.getRawPath(), ""));
        for (Route route : routes) {
            Optional<Map<String, String>> variables = route.match(segments);
            if (variables.isPresent()) {
                admit(route.audience(), headers);
                answer(exchange, route, new Request(route, variables.get(), uri.getRawQuery()));
                return;
            }
        }
        throw new Refusal(404, "unknown-path", "There is no such path. /api/openapi.json lists them.");
    }

    private void admit(Route.Audience audience, Headers headers) {
        if (audience != Route.Audience.ANYONE) {
            security.checkToken(headers.getFirst("Authorization"));
        }
        String addressee = headers.getFirst(Member.HEADER);
        if ((addressee != null || audience == Route.Audience.MEMBERS)
                && !self.id().equals(addressee)) {
            throw new Refusal(
                    421,
                    "wrong-instance",
                    "Another instance than the one that was meant has this address. If the instances are on several machines, set %s and %s."
                            .formatted(ConsoleSettings.HOST, ConsoleSettings.TOKEN));
        }
    }

    /** The quota is held until the answer is sent, so that it also bounds the memory of answers to slow clients. */
    private void answer(HttpExchange exchange, Route route, Request request) throws IOException {
        if (route.audience() == Route.Audience.ANYONE) {
            send(exchange, respond(route, request));
            return;
        }
        if (closing) {
            throw new Refusal(503, "unavailable", "This instance is closing. Ask another.");
        }
        Semaphore quota = route.audience() == Route.Audience.CLIENTS ? clients : members;
        if (!exchanges.unwatched(() -> enter(quota))) {
            throw new Refusal(
                    429,
                    "too-many-requests",
                    "%d requests are being served already.".formatted(maxRequests),
                    "Retry, or raise %s.".formatted(ConsoleSettings.MAX_REQUESTS));
        }
        try {
            send(exchange, respond(route, request));
        } finally {
            quota.release();
        }
    }

    /** A client can have its answer, and ask again, a moment before the quota of that answer is free. */
    private static boolean enter(Semaphore quota) {
        try {
            return quota.tryAcquire(QUOTA_WAIT_MS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private Response respond(Route route, Request request) {
        return exchanges.unwatched(() -> {
            try {
                return route.handler().apply(request);
            } catch (Refusal refusal) {
                return refusal.response();
            } catch (RuntimeException e) {
                // Its message may quote a key or a value.
                String type = e.getClass().getName();
                LOG.warn("{} could not answer {}: {} at {}", name, route.path(), type, List.of(e.getStackTrace()));
                return new Refusal(
                                500, "failed", "The request failed with a %s. See the instance's log.".formatted(type))
                        .response();
            }
        });
    }

    private static void send(HttpExchange exchange, Response response) throws IOException {
        HEADERS.forEach(exchange.getResponseHeaders()::set);
        response.headers().forEach(exchange.getResponseHeaders()::set);
        byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : response.body();
        exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
        OutputStream out = exchange.getResponseBody();
        for (int at = 0; at < body.length; at += WRITE_BYTES) {
            out.write(body, at, Math.min(WRITE_BYTES, body.length - at));
        }
        out.flush();
    }

    /** Gives the requests that have begun a few seconds to end. */
    @Override
    public void close() {
        closing = true;
        try {
            if (!clients.tryAcquire(maxRequests, DRAIN_SECONDS, TimeUnit.SECONDS)) {
                LOG.info("{} closes with requests unanswered.", name);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        http.stop(0);
        exchanges.close();
    }
}
