package io.millrace.console.page;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.console.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves one console under a prefix, as an ingress does. It can keep queries waiting, as an owner that is down does. */
final class Proxy implements AutoCloseable {
    private static final String PREFIX = "/teams/payments";

    volatile CompletableFuture<?> queriesMayPass = CompletableFuture.completedFuture(null);

    private final URI console;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    Proxy(URI console) throws IOException {
        this.console = console;
        this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext(PREFIX + "/", this::pass);
        server.setExecutor(threads);
        server.start();
    }

    String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + PREFIX + "/";
    }

    private void pass(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().toString().substring(PREFIX.length());
            if (path.startsWith("/api/stores/")) {
                queriesMayPass.join();
            }
            Reply reply = Reply.get(console, path);
            for (String header : List.of("Content-Type", "Content-Security-Policy")) {
                exchange.getResponseHeaders().put(header, reply.headers().allValues(header));
            }
            byte[] body = reply.text().getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(reply.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        queriesMayPass.complete(null);
        server.stop(0);
        threads.shutdown();
    }
}
