package io.millrace.frameworks.opentelemetry;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Takes spans over OTLP on the loopback address. */
final class Collector implements AutoCloseable {
    // The numbers of OTLP's fields.
    private static final int RESOURCE_SPANS = 1;
    private static final int SCOPE_SPANS = 2;
    private static final int SPANS = 2;
    private static final int TRACE_ID = 1;
    private static final int SPAN_ID = 2;
    private static final int PARENT_ID = 4;
    private static final int NAME = 5;

    record Span(String name, String trace, String id, String parent) {}

    final List<Span> spans = new CopyOnWriteArrayList<>();

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);

    Collector() throws IOException {
        server.createContext("/v1/traces", this::receive);
        server.start();
    }

    String endpoint() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void receive(HttpExchange exchange) throws IOException {
        try (exchange) {
            for (ByteString resource : field(ByteString.readFrom(exchange.getRequestBody()), RESOURCE_SPANS)) {
                for (ByteString scope : field(resource, SCOPE_SPANS)) {
                    for (ByteString span : field(scope, SPANS)) {
                        spans.add(new Span(
                                field(span, NAME).get(0).toStringUtf8(),
                                id(span, TRACE_ID),
                                id(span, SPAN_ID),
                                id(span, PARENT_ID)));
                    }
                }
            }
            exchange.sendResponseHeaders(200, -1);
        }
    }

    private static String id(ByteString span, int number) throws IOException {
        return HexFormat.of().formatHex(ByteString.copyFrom(field(span, number)).toByteArray());
    }

    private static List<ByteString> field(ByteString message, int number) throws IOException {
        return UnknownFieldSet.parseFrom(message).getField(number).getLengthDelimitedList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
