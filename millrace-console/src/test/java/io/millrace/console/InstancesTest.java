package io.millrace.console;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.console.query.QueryException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two instances that call each other, each with one partition of a table. */
class InstancesTest {
    private static final String PASSWORD = "password";

    private final Rig rig = new Rig(2);

    @TempDir
    Path directory;

    @AfterEach
    void stop() {
        rig.close();
    }

    private KafkaStreams startBoth(Map<String, ?> first, Map<String, ?> second) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.table(rig.input, Materialized.as("table"));
        rig.send(new ProducerRecord<>(rig.input, 0, "ada", "first"));
        rig.send(new ProducerRecord<>(rig.input, 1, "bob", "second"));
        List<KafkaStreams> both = List.of(rig.create(builder.build(), first), rig.create(builder.build(), second));
        both.forEach(KafkaStreams::start);
        eventually(() -> assertThat(both.stream().map(Rig::activeTasks)).containsExactly(1, 1));
        return both.get(0);
    }

    /** Makes a key store with a certificate of its own. */
    private Map<String, String> tls(String name) throws IOException, InterruptedException {
        String file = directory.resolve(name).toString();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                file,
                "-storepass",
                PASSWORD));
        command.addAll(List.of("-genkeypair -keyalg EC -dname CN=console -ext san=ip:127.0.0.1".split(" ", -1)));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        return Map.of(
                "millrace.console.ssl.keystore.location", file, "millrace.console.ssl.keystore.password", PASSWORD);
    }

    private HttpClient trusting(String name) throws IOException, GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(directory.resolve(name).toFile(), PASSWORD.toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(context)
                .build();
    }

    private static JsonNode get(HttpClient client, KafkaStreams streams, String path) {
        return Reply.to(
                        client,
                        HttpRequest.newBuilder(URI.create(Console.of(streams).address() + path)))
                .ok();
    }

    @Test
    void queriesAndFiguresCrossTls() throws Exception {
        Map<String, String> settings = tls("shared");
        KafkaStreams streams = startBoth(settings, settings);
        HttpClient client = trusting("shared");

        eventually(() -> {
            JsonNode page = get(client, streams, "/api/stores/table/range");
            assertThat(page.findValuesAsText("value")).containsExactly("first", "second");
            assertThat(page.findValuesAsText("instance"))
                    .doesNotHaveDuplicates()
                    .allMatch(address -> address.startsWith("https://"));
            assertThat(get(client, streams, "/api/status").get("instances").findValuesAsText("clientId"))
                    .hasSize(2);
        });
    }

    @Test
    void aCertificateThatIsNotTrustedIsNamed() throws Exception {
        KafkaStreams streams = startBoth(tls("own"), tls("other"));
        HttpClient client = trusting("own");

        eventually(() -> assertThat(get(client, streams, "/api/status")
                        .at("/diagnosis/0/detail")
                        .asText())
                .contains("certificate is not trusted"));
    }

    @Test
    void aTokenThatIsRefusedIsNamed() {
        String token = "the-token-of-the-first";
        KafkaStreams streams = startBoth(
                Map.of("millrace.console.token", token), Map.of("millrace.console.token", "the-token-of-the-second"));

        eventually(() -> assertThat(Reply.get(streams, "/api/status", "Authorization", "Bearer " + token)
                        .ok()
                        .at("/diagnosis/0/detail")
                        .asText())
                .contains("refused the token")
                .doesNotContain("died"));
        eventually(() -> assertThatThrownBy(() -> Console.of(streams)
                        .store("table")
                        .within(Duration.ofMillis(300))
                        .range(null, null))
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("refused the token"));
    }
}
