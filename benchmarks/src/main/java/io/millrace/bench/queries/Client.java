package io.millrace.bench.queries;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.BenchException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** Asks one console over connections that are kept open. It blocks, which takes least from the cores that it shares. */
record Client(String address) {
    static final String STORE = "counts";

    private static final ObjectMapper JSON = new ObjectMapper();

    static String name(int key) {
        return "user-" + key;
    }

    /** 0 if the key is absent. */
    long count(int key) {
        return get("keys/" + name(key)).path("value").longValue();
    }

    JsonNode get(String query) {
        try {
            var connection = (HttpURLConnection) URI.create(address + "/api/stores/" + STORE + "/" + query)
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            boolean found = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream body = found ? connection.getInputStream() : connection.getErrorStream()) {
                JsonNode answer = JSON.readTree(body.readAllBytes());
                if (!found && !answer.path("error").asText().equals("absent")) {
                    throw new BenchException("A query failed: " + answer);
                }
                return answer;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
