package io.millrace.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.console.http.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.streams.KafkaStreams;

/** What a console answered. */
public record Reply(int status, HttpHeaders headers, String text) {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    public static Reply get(KafkaStreams streams, String path, String... headers) {
        return get(Console.of(streams).address(), path, headers);
    }

    public static Reply get(URI console, String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(console + path));
        return to(headers.length == 0 ? request : request.headers(headers));
    }

    public static Reply to(HttpRequest.Builder request) {
        return to(CLIENT, request);
    }

    public static Reply to(HttpClient client, HttpRequest.Builder request) {
        try {
            HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Reply(response.statusCode(), response.headers(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public JsonNode json() {
        return Json.read(text.getBytes(StandardCharsets.UTF_8), JsonNode.class);
    }

    public JsonNode ok() {
        assertThat(status).as(text).isEqualTo(200);
        return json();
    }

    public void isRefused(int expected, String error, String cause) {
        assertThat(status).as(text).isEqualTo(expected);
        assertThat(json().path("error").asText()).isEqualTo(error);
        assertThat(json().path("message").asText()).contains(cause);
    }
}
