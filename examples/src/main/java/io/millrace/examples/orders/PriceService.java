package io.millrace.examples.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A mock of a slow HTTP service on loopback, which refuses its first request, and a client of it. */
final class PriceService implements AutoCloseable {
    private static final Map<String, String> PRICES = Map.of("tea", "4.50", "jam", "3.10", "bread", "2.25");
    private static final long DELAY_MS = 300;

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    private final HttpClient client =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final AtomicInteger requests = new AtomicInteger();

    PriceService() throws IOException {
        server.setExecutor(CompletableFuture.delayedExecutor(DELAY_MS, TimeUnit.MILLISECONDS));
        server.createContext("/", this::answer);
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String price = PRICES.get(exchange.getRequestURI().getPath().substring(1));
            if (requests.incrementAndGet() == 1 || price == null) {
                exchange.sendResponseHeaders(price == null ? 404 : 503, -1);
            } else {
                exchange.sendResponseHeaders(200, price.length());
                exchange.getResponseBody().write(price.getBytes(UTF_8));
            }
        }
    }

    CompletionStage<BigDecimal> priceOf(String item) {
        URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/" + item);
        return client.sendAsync(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString())
                .thenCompose(response -> response.statusCode() == 200
                        ? CompletableFuture.completedFuture(new BigDecimal(response.body()))
                        : CompletableFuture.failedFuture(new IOException("Status " + response.statusCode())));
    }

    int requests() {
        return requests.get();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
