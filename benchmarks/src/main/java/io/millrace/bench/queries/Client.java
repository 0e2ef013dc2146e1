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
import java.util.ArrayList;
import java.util.List;

/** Asks one console over connections that are kept open. It blocks, which takes least from the cores that it shares. */
record Client(String address) {
    static final String STORE = "counts";

    private static final String PREFIX = "user-";
    private static final ObjectMapper JSON = new ObjectMapper();

    static String name(int key) {
        return PREFIX + key;
    }

    /** 0 if the key is absent. */
    long count(int key) {
        return get("keys/" + name(key)).path("value").longValue();
    }

    /** One key's count, and whether the instance that was asked has it. */
    record Entry(int key, long count, boolean local) {}

    List<Entry> all() {
        List<Entry> entries = new ArrayList<>();
        String cursor = "";
        while (true) {
            JsonNode page = get("range?limit=1000&timeoutMs=60000" + cursor);
            for (JsonNode entry : page.get("entries")) {
                entries.add(new Entry(
                        Integer.parseInt(entry.get("key").asText().substring(PREFIX.length())),
                        entry.get("value").longValue(),
                        page.at("/sources/" + entry.get("partition") + "/instance")
                                .asText()
                                .equals(address)));
            }
            if (page.get("next").isNull()) {
                return entries;
            }
            cursor = "&cursor=" + page.get("next").asText();
        }
    }

    JsonNode get(String query) {
        return read("/api/stores/" + STORE + "/" + query);
    }

    /** What an open page asks for. */
    JsonNode status() {
        return read("/api/status");
    }

    private JsonNode read(String path) {
        try {
            var connection =
                    (HttpURLConnection) URI.create(address + path).toURL().openConnection(Proxy.NO_PROXY);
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
