package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.conformance.differential.EngineLoader;
import io.millrace.conformance.interpreter.RowEditor;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With its default settings Kafka Streams restores aborted records too, so later ones must undo them. */
class GoingBackTest {
    @RegisterExtension
    final Scene scene = new Scene();

    @ParameterizedTest
    @ValueSource(strings = {"first", "other"})
    void aRowOfAnAbortedTransactionDoesNotComeBackInKafkaStreams(String diskOfTheRepeat) throws Exception {
        scene.topics(1);
        command("put", "kept");
        command("put", "gone");
        abortTheFirstCommit();

        command("delete", "gone");
        KafkaStreams repeat = scene.start(RowEditor.topology(scene.in, scene.out), diskOfTheRepeat);
        scene.awaitDrained();
        repeat.close();

        command("list", "all");
        AutoCloseable peer = startKafkaStreams();
        try (peer) {
            eventually(() -> assertThat(scene.output()).isNotEmpty());
        }
        assertThat(Scene.values(scene.out)).containsExactly("[kept]");
    }

    private void command(String verb, String key) {
        scene.feed(List.of(new ProducerRecord<>(scene.in, key, verb)));
    }

    private void abortTheFirstCommit() {
        KafkaStreams streams =
                scene.start(RowEditor.topology(scene.in, scene.out), "first", new InterceptedClients(call -> {
                    if (call.method().equals("commitTransaction")) {
                        throw new AuthorizationException("The instance fails with its changelog written.");
                    }
                    return call.proceed();
                }));
        Scene.awaitState(streams, State.ERROR);
        scene.failures.clear();
        String changelog = scene.id + "-rows-changelog";
        assertThat(Scene.BROKER.topics().endOffsets(List.of(changelog)).values())
                .allMatch(end -> end >= 2);
        assertThat(Scene.read(changelog)).isEmpty();
    }

    private AutoCloseable startKafkaStreams() throws Exception {
        ClassLoader peer = new EngineLoader(List.of(
                Path.of(System.getProperty("peer.directory"), "kafka-streams.jar"),
                Path.of(RowEditor.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())));
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(peer);
        try {
            return (AutoCloseable) peer.loadClass(RowEditor.class.getName())
                    .getMethod("start", String.class, String.class, Properties.class)
                    .invoke(null, scene.in, scene.out, scene.properties("peer"));
        } finally {
            thread.setContextClassLoader(outer);
        }
    }
}
