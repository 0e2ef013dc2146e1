package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.LockException;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest {
    @RegisterExtension
    final Scene scene = new Scene();

    @Test
    void aMissingSourceTopicIsNamed() {
        assertThat(scene.failureOf(scene.counting()))
                .isInstanceOf(MissingSourceTopicException.class)
                .hasMessageContainingAll(scene.in, "Create them");
        assertThat(Scene.BROKER.topics().startingWith(scene.id + "-")).isEmpty();
    }

    @Test
    void aMissingGlobalTopicFailsTheStart() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable(scene.in);
        KafkaStreams streams = scene.create(builder.build(), "a");
        assertThatThrownBy(streams::start)
                .isInstanceOf(MissingSourceTopicException.class)
                .hasMessageContaining(scene.in);
        Scene.awaitState(streams, State.ERROR);
    }

    @Test
    void aMissingSinkTopicIsNamed() {
        Scene.BROKER.createTopic(scene.in, 1);
        Scene.send(scene.in, "a");
        assertThat(scene.failureOf(scene.copy())).hasMessageContainingAll("sink topic " + scene.out, "Create it");
        assertThat(scene.committed(scene.in)).isZero();
    }

    @Test
    void anInternalTopicWithOtherPartitionsIsRefused() {
        scene.topics(2);
        Scene.BROKER.createTopic(scene.id + "-counts-changelog", 3);
        assertThat(scene.failureOf(scene.counting()))
                .hasMessageContainingAll("-counts-changelog has 3 partitions", "needs 2", "reset");
    }

    @Test
    void moreReplicasThanBrokersAreRefused() {
        scene.settings.put("replication.factor", 3);
        scene.topics(1);
        assertThat(scene.failureOf(scene.counting()))
                .hasMessageContainingAll("Cannot create the internal topics", "replication.factor");
    }

    @Test
    void aBadClientSettingIsRefusedAtOnceAndLeavesTheDirectoryFree() {
        for (String setting : List.of("producer.acks", "consumer.auto.offset.reset", "consumer.isolation.level")) {
            scene.settings.put(setting, "sometimes");
            assertThatThrownBy(() -> scene.create(scene.counting(), "a"), setting)
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("sometimes");
            scene.settings.remove(setting);
        }
        assertThat(scene.create(scene.counting(), "a").state()).isEqualTo(State.CREATED);
    }

    @Test
    void theStateDirectoryIsPrivateAndHasOneOwner() throws IOException {
        KafkaStreams first = scene.create(scene.counting(), "a");
        String thread = first.metadataForLocalThreads().iterator().next().threadName();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(scene.files("a"))))
                .isEqualTo("rwx------");
        assertThatThrownBy(() -> scene.create(scene.counting(), "a"))
                .isInstanceOf(LockException.class)
                .hasMessageContainingAll(scene.files("a").toString(), "its own state.dir");
        assertThat(scene.create(scene.copy(), "a").state())
                .as("an instance without files may share it")
                .isEqualTo(State.CREATED);
        first.close();
        assertThat(scene.create(scene.counting(), "a").metadataForLocalThreads())
                .extracting(ThreadMetadata::threadName)
                .containsExactly(thread);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void theWorkBeforeAnUnreadableRecordIsCommitted(String guarantee) {
        scene.settings.put("processing.guarantee", guarantee);
        scene.topics(1);
        Scene.send(scene.in, "four", "five", "seven", "nine");
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(scene.in, Consumed.with(Serdes.String(), Serdes.Integer()))
                .mapValues((key, value) -> key)
                .to(scene.out, Produced.valueSerde(Serdes.String()));
        Topology topology = builder.build();
        for (int run = 0; run < 2; run++) {
            assertThat(scene.failureOf(topology)).hasMessageContaining("topic %s, partition 0, offset 2", scene.in);
            eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("four", "five"));
        }
    }

    @Test
    void anInstanceWaitsForAnUnreachableBrokerAndCanBeClosed() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
            scene.settings.putAll(Map.of(
                    "bootstrap.servers",
                    "127.0.0.1:" + silent.getLocalPort(),
                    "processing.guarantee",
                    "exactly_once_v2"));
            KafkaStreams streams = scene.start(scene.counting(), "a");
            silent.accept().close();
            silent.accept().close();
            assertThat(streams.state()).isEqualTo(State.REBALANCING);
            streams.close();
            assertThat(streams.state()).isEqualTo(State.NOT_RUNNING);
            assertThat(scene.failures).isEmpty();
        }
    }

    @Test
    void aMemberOfAnotherKindIsWaitedOut() {
        scene.topics(1);
        Scene.send(scene.in, "a");
        KafkaStreams streams;
        try (var other = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        Scene.BROKER.bootstrapServers(),
                        "group.id",
                        scene.id,
                        "enable.auto.commit",
                        false),
                new StringDeserializer(),
                new StringDeserializer())) {
            other.subscribe(List.of(scene.out));
            eventually(() -> {
                other.poll(Duration.ofMillis(20));
                assertThat(other.assignment()).isNotEmpty();
            });
            streams = scene.start(scene.copy(), "a");
            eventually(() -> assertThat(streams.metrics().values())
                    .anyMatch(metric -> metric.metricName().name().equals("failed-rebalance-total")
                            && (double) metric.metricValue() >= 2));
            assertThat(streams.state()).isEqualTo(State.REBALANCING);
        }
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("a"));
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void apachesJarBesideOursIsRefused() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(java.io.File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        path.add(Path.of(System.getProperty("peer.directory"), "kafka-streams.jar")
                .toUri()
                .toURL());
        try (URLClassLoader both = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThatThrownBy(() -> both.loadClass(StreamsBuilder.class.getName())
                            .getConstructor()
                            .newInstance())
                    .rootCause()
                    .hasMessageContainingAll("beside Millrace", "kafka-streams.jar", "Remove");
        }
    }
}
