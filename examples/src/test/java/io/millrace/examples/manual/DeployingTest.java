package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.millrace.broker.LocalBroker;
import io.millrace.console.Console;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the guide's application on a broker, as the manifest of docs/manual/deploying.md would. */
class DeployingTest extends Snippets {
    @Test
    @Timeout(120)
    void thePodsProbesPassAndItsStoreAnswers(@TempDir Path volume) throws Exception {
        JsonNode pod = container();
        Map<String, String> env = environment(pod, volume);
        settings.put("state.dir", env.get("STATE_DIR"));
        settings.put("millrace.console.port", env.get("PORT"));
        settings.put("millrace.console.host", env.get("POD_IP"));
        settings.put("millrace.console.token", env.get("TOKEN"));

        builder.stream("lines", Consumed.with(Serdes.String(), Serdes.String()))
                .flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
                .count(Materialized.as("counts"))
                .toStream()
                .to("word-counts", Produced.with(Serdes.String(), Serdes.Long()));

        try (var broker = LocalBroker.start()) {
            String brokers = broker.bootstrapServers();
            broker.createTopic("lines", 2);
            broker.createTopic("word-counts", 2);
            try (var producer = new KafkaProducer<>(
                    Map.<String, Object>of("bootstrap.servers", brokers),
                    new StringSerializer(),
                    new StringSerializer())) {
                producer.send(new ProducerRecord<>("lines", "to be or not to be"))
                        .get();
            }

            settings.put("application.id", "words");
            settings.put("bootstrap.servers", brokers);
            var streams = new KafkaStreams(builder.build(), settings);
            Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
            streams.start();

            try (streams) {
                assertThat(ask(streams, pod.get("livenessProbe"))).isEqualTo(200);
                while (streams.state() != KafkaStreams.State.RUNNING
                        || ask(streams, pod.get("readinessProbe")) != 200) {
                    Thread.sleep(50);
                }
                ReadOnlyKeyValueStore<String, Long> counts = streams.store(
                        StoreQueryParameters.fromNameAndType("counts", QueryableStoreTypes.keyValueStore()));

                while (!Objects.equals(counts.get("be"), 2L)) {
                    Thread.sleep(50);
                }
                assertThat(volume.resolve("words")).isDirectory();
            }
        }
    }

    private static JsonNode container() throws IOException {
        String manifest = Page.of(Path.of("docs/manual/deploying.md"))
                .snippets("yaml")
                .findFirst()
                .orElseThrow();
        return new YAMLMapper().readTree(manifest).at("/spec/template/spec/containers/0");
    }

    /** Has the variables that the manifest sets, with values for this machine. */
    private static Map<String, String> environment(JsonNode pod, Path volume) {
        Map<String, String> env = new HashMap<>();
        pod.get("env")
                .forEach(entry ->
                        env.put(entry.get("name").asText(), entry.path("value").asText()));
        assertThat(env.replace("STATE_DIR", volume.toString()))
                .isEqualTo(pod.at("/volumeMounts/0/mountPath").asText());
        assertThat(env.replace("PORT", "0"))
                .isEqualTo(pod.at("/livenessProbe/httpGet/port").asText())
                .isEqualTo(pod.at("/readinessProbe/httpGet/port").asText());
        env.replace("POD_IP", "127.0.0.1");
        env.replace("TOKEN", "a-token-of-this-test");
        return env;
    }

    /** Without the token, as Kubernetes asks. */
    private static int ask(KafkaStreams streams, JsonNode probe) throws IOException {
        URI address =
                Console.of(streams).address().resolve(probe.at("/httpGet/path").asText());
        var connection = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
        try {
            return connection.getResponseCode();
        } finally {
            connection.disconnect();
        }
    }
}
