package io.millrace.console;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.StoreBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How a console comes and goes with its instance. */
class ConsoleTest {
    private static final String PORT = "millrace.console.port";

    private final Rig rig = new Rig(1);

    @AfterEach
    void stop() {
        rig.close();
    }

    private Topology failing() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(rig.input).foreach((key, value) -> {
            throw new IllegalStateException("This processor fails on purpose.");
        });
        return builder.build();
    }

    @Test
    void itIsOffWithoutAPortAndOnLoopbackWithOne() {
        KafkaStreams without = rig.create(failing(), Map.of(PORT, ""));
        KafkaStreams with = rig.create(failing(), Map.of());

        assertThatThrownBy(() -> Console.of(without)).hasMessageContaining(PORT);
        assertThat(Console.of(with).address()).hasScheme("http").hasHost("127.0.0.1");
        assertThat(Reply.get(with, "/health/live").status()).isEqualTo(200);
        assertThat(Reply.get(with, "/health/ready").status()).isEqualTo(503);
    }

    @Test
    void instancesInOneProcessShareARangeOfPorts() {
        KafkaStreams first = rig.create(failing(), Map.of());
        int port = Console.of(first).address().getPort();

        assertThatThrownBy(() -> rig.create(failing(), Map.of(PORT, port)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("port " + port, "a range");
        KafkaStreams second = rig.create(failing(), Map.of(PORT, port + "-" + (port + 100)));
        assertThat(Console.of(second).address().getPort()).isBetween(port + 1, port + 100);

        first.close();
        assertThatThrownBy(() -> Console.of(first)).hasMessageContaining("closed");
        assertThat(Console.of(rig.create(failing(), Map.of(PORT, port))).address())
                .hasPort(port);
    }

    @Test
    void itOutlastsAFailureUntilItIsClosedOrItsPortIsNeeded() {
        rig.send("any", "record");
        KafkaStreams failed = rig.start(failing(), Map.of());
        eventually(() -> assertThat(failed.state()).isEqualTo(KafkaStreams.State.ERROR));
        assertThat(Reply.get(failed, "/health/live").status()).isEqualTo(503);

        KafkaStreams successor =
                rig.start(failing(), Map.of(PORT, Console.of(failed).address().getPort()));
        assertThatThrownBy(() -> Console.of(failed)).hasMessageContaining("closed");

        eventually(() -> assertThat(successor.state()).isEqualTo(KafkaStreams.State.ERROR));
        successor.close();
        assertThatThrownBy(() -> Console.of(successor)).hasMessageContaining("closed");
    }

    @Test
    void aStoreOfTheApplicationsOwnTypeIsListedButNotRead() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(new OwnStore());
        builder.stream(rig.input)
                .process(
                        () -> new Processor<Object, Object, Void, Void>() {
                            @Override
                            public void process(Record<Object, Object> record) {}
                        },
                        "own");
        KafkaStreams streams = rig.create(builder.build(), Map.of());

        assertThat(Reply.get(streams, "/api/stores").ok().at("/stores/0/kind").asText())
                .isEqualTo("custom");
        Reply.get(streams, "/api/stores/own/keys/k").isRefused(400, "unsupported", "KafkaStreams.store()");
    }

    /** Its own builder. It is never opened. */
    private static final class OwnStore implements StoreBuilder<StateStore>, StateStore {
        @Override
        public StoreBuilder<StateStore> withCachingEnabled() {
            return this;
        }

        @Override
        public StoreBuilder<StateStore> withCachingDisabled() {
            return this;
        }

        @Override
        public StoreBuilder<StateStore> withLoggingEnabled(Map<String, String> config) {
            return this;
        }

        @Override
        public StoreBuilder<StateStore> withLoggingDisabled() {
            return this;
        }

        @Override
        public StateStore build() {
            return this;
        }

        @Override
        public Map<String, String> logConfig() {
            return Map.of();
        }

        @Override
        public boolean loggingEnabled() {
            return false;
        }

        @Override
        public String name() {
            return "own";
        }

        @Override
        public void init(StateStoreContext context, StateStore root) {}

        @Override
        public void close() {}

        @Override
        public boolean persistent() {
            return false;
        }

        @Override
        public boolean isOpen() {
            return false;
        }
    }

    @Test
    void settingsAreShownWithoutSecrets() {
        String token = "a-secret-of-the-console";
        KafkaStreams streams = rig.create(
                failing(),
                Map.of(
                        "millrace.console.token",
                        token,
                        "producer.ssl.key.password",
                        "secret",
                        "sasl.jaas.config",
                        "secret",
                        "sasl.oauthbearer.token.endpoint.url",
                        "https://user:secret@localhost/",
                        "basic.auth.user.info",
                        "user:secret",
                        "a.setting.of.the.application",
                        "secret",
                        "topic.min.insync.replicas",
                        1,
                        "topic.of.a.plugin",
                        "secret",
                        "main.consumer.max.poll.records",
                        7));

        Reply reply = Reply.get(streams, "/api/settings", "Authorization", "Bearer " + token);

        assertThat(reply.text()).doesNotContain("secret");
        JsonNode shown = reply.ok();
        assertThat(shown.get("sasl.jaas.config").asText()).isEqualTo("[hidden]");
        assertThat(shown.get("main.consumer.max.poll.records").asText()).isEqualTo("7");
        assertThat(shown.get("topic.min.insync.replicas").asText()).isEqualTo("1");
        assertThat(shown.get("default.key.serde").asText()).endsWith("StringSerde");
    }
}
