package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FreezeTest {
    private static final int RECORDS = 2_000;
    private static final String COPIED = "copied";

    @Order(1)
    @RegisterExtension
    final Scene scene = new Scene();

    @Order(2)
    @RegisterExtension
    final Processes processes = new Processes(scene);

    @Test
    void aThreadThatWasFrozenPastItsSessionSendsNothingMoreForATaskThatHasMoved() throws Exception {
        scene.topics(1);
        scene.feed(IntStream.range(0, RECORDS)
                .mapToObj(i -> new ProducerRecord<>(scene.in, "k" + i, COPIED))
                .toList());
        scene.settings.putAll(Map.of("session.timeout.ms", 3_000, "heartbeat.interval.ms", 300));
        Process frozen = processes.launch(SlowProcess.class, scene.in, "a", 128);
        eventually(() -> assertThat(scene.output()).isNotEmpty());
        signal(frozen, "STOP");
        scene.start(scene.copy(), "b");
        scene.awaitDrained();
        assertThat(scene.latest()).containsEntry("k" + (RECORDS - 1), COPIED);

        long thawedAtMs = System.currentTimeMillis();
        signal(frozen, "CONT");
        eventually(() -> assertThat(scene.members()).isEqualTo(2));
        frozen.getOutputStream().close();
        assertThat(frozen.waitFor()).isZero();

        assertThat(Scene.values(scene.out))
                .filteredOn(value -> !value.equals(COPIED))
                .isNotEmpty()
                .allMatch(processedAtMs -> Long.parseLong(processedAtMs) < thawedAtMs);
    }

    private static void signal(Process process, String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("kill", "-" + name, Long.toString(process.pid()))
                        .start()
                        .waitFor())
                .isZero();
    }
}
