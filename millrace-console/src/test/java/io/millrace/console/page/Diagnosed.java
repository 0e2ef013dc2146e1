package io.millrace.console.page;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.console.Reply;
import io.millrace.console.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.junit.jupiter.api.AfterEach;

/** An application on a real broker, and its diagnosis as the page gets it. */
abstract class Diagnosed {
    static final Duration TWENTY = Duration.ofSeconds(20);

    final Rig rig = new Rig(1);
    final StreamsBuilder builder = new StreamsBuilder();
    final KStream<String, String> input = builder.stream(rig.input, Consumed.as("in"));

    @AfterEach
    void stop() {
        rig.close();
    }

    static JsonNode status(KafkaStreams streams) {
        return Reply.get(streams, "/api/status").ok();
    }

    static List<JsonNode> findings(KafkaStreams streams) {
        List<JsonNode> findings = new ArrayList<>();
        status(streams).get("diagnosis").forEach(findings::add);
        return findings;
    }

    static String text(JsonNode finding) {
        return finding.get("headline").asText() + ". " + finding.get("detail").asText();
    }

    static void awaitFirstFinding(KafkaStreams streams, String... parts) {
        eventually(() -> assertThat(text(findings(streams).get(0))).contains(parts));
    }

    String topic(String name) {
        Rig.BROKER.createTopic(rig.id + "-" + name, 1);
        return rig.id + "-" + name;
    }

    void sendAt(long second) {
        rig.send(new ProducerRecord<>(rig.input, null, second * 1000, "key", "value"));
    }

    static void end(KStream<?, ?> results) {
        results.foreach((key, value) -> {});
    }
}
