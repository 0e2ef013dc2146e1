package io.millrace.frameworks.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.millrace.frameworks.Cluster;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusIntegrationTest;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

/** Runs the packaged application, in a process of its own. */
@QuarkusIntegrationTest
@QuarkusTestResource(Broker.class)
class WordCountsIT {
    private final HttpClient client = HttpClient.newHttpClient();

    @TestHTTPResource("/")
    URI root;

    @Test
    void onlyMillraceIsThere() throws Exception {
        assertThat(get("engines").split(", ", -1)).allMatch(source -> source.contains("millrace-streams"));
    }

    @Test
    void wordsAreCountedAndServed() {
        await().atMost(Cluster.PATIENCE).untilAsserted(() -> {
            assertThat(get("counts/be")).isEqualTo("2");
            assertThat(get("counts/to")).isEqualTo("1");
        });
    }

    @Test
    void theHealthChecksPass() {
        await().atMost(Cluster.PATIENCE)
                .untilAsserted(() -> assertThat(get("q/health"))
                        .contains("Kafka Streams state health check", "Kafka Streams topics health check", "RUNNING")
                        .doesNotContain("DOWN"));
    }

    @Test
    void theConsoleServesBesideTheApplicationsOwnServer() {
        await().atMost(Cluster.PATIENCE)
                .ignoreException(ConnectException.class)
                .untilAsserted(() -> assertThat(get("http://127.0.0.1:" + Broker.CONSOLE_PORT + "/api/stores"))
                        .contains("\"counts\""));
    }

    private String get(String path) throws Exception {
        return client.send(HttpRequest.newBuilder(root.resolve(path)).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
