package io.millrace.conformance.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.broker.LocalBroker;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.ClientInstanceIds;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientsTest {
    @RegisterExtension
    final Scene scene = new Scene();

    /** Notes the settings that clients are created with. */
    private static final class Noting extends DefaultKafkaClientSupplier {
        final Map<String, Object> producer = new ConcurrentHashMap<>();
        final Map<String, Object> consumer = Collections.synchronizedMap(new HashMap<>());

        @Override
        public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
            producer.putAll(settings);
            return super.getProducer(settings);
        }

        @Override
        public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
            consumer.putAll(settings);
            return super.getConsumer(settings);
        }
    }

    private KafkaStreams start(Topology topology, KafkaClientSupplier supplier) {
        KafkaStreams streams = scene.adopt(new KafkaStreams(topology, scene.properties("a"), supplier));
        streams.start();
        return streams;
    }

    @Test
    void onlySettingsThatTheUserLeftOpenAreTuned() {
        scene.settings.putAll(Map.of("producer.linger.ms", 100, "max.poll.records", 1_000));
        scene.topics(1);
        Noting supplier = new Noting();
        Scene.awaitState(start(scene.copy(), supplier), State.RUNNING);
        assertThat(supplier.producer).containsEntry("linger.ms", 100).containsEntry("batch.size", 256 << 10);
        assertThat(supplier.consumer).containsEntry("max.poll.records", 1_000).containsEntry("fetch.max.wait.ms", 400);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aCommitWhoseAnswerIsLostCountsOnce(int lostAnswers) {
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        scene.topics(1);
        scene.sendWords(10, 10);
        AtomicInteger toLose = new AtomicInteger(lostAnswers);
        start(scene.counting(), new DefaultKafkaClientSupplier() {
            @Override
            public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
                return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()) {
                    private boolean committed;

                    @Override
                    public void commitTransaction() {
                        if (!committed) {
                            super.commitTransaction();
                        }
                        committed = toLose.getAndDecrement() > 0;
                        if (committed) {
                            throw new TimeoutException("The answer was lost.");
                        }
                    }
                };
            }
        });
        scene.awaitTotals(10, 10);
        scene.sendWords(10, 1);
        scene.awaitTotals(10, 11);
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void clientsThatPushNoMetricsHaveNoInstanceIds() {
        scene.settings.put("enable.metrics.push", false);
        scene.topics(1);
        KafkaStreams streams = scene.start(scene.copy(), "a");
        Scene.awaitState(streams, State.RUNNING);
        ClientInstanceIds ids = streams.clientInstanceIds(Duration.ZERO);
        assertThat(ids.consumerInstanceIds()).isEmpty();
        assertThatThrownBy(ids::adminInstanceId)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("enable.metrics.push");
    }

    @Test
    void whenTheClusterIsGoneCloseReturnsAndTasksTimeOut() {
        KafkaStreams patient;
        KafkaStreams impatient;
        try (LocalBroker own = LocalBroker.start()) {
            own.createTopic(scene.in, 1);
            own.createTopic(scene.out, 1);
            scene.settings.putAll(
                    Map.of("bootstrap.servers", own.bootstrapServers(), "default.api.timeout.ms", 3_600_000));
            patient = scene.start(Ticker.between(scene.in, scene.out), "a");
            // A new broker is slow to set up its coordinator, which would already exhaust the other's patience.
            Scene.awaitState(patient, State.RUNNING);
            scene.settings.putAll(Map.of(
                    "application.id", scene.id + "-impatient",
                    "task.timeout.ms", 0,
                    "producer.max.block.ms", 3_000,
                    "producer.request.timeout.ms", 2_000,
                    "producer.delivery.timeout.ms", 3_000,
                    "consumer.default.api.timeout.ms", 3_000));
            impatient = scene.start(Ticker.between(scene.in, scene.out), "b");
            Scene.awaitState(impatient, State.RUNNING);
        }
        patient.close();
        assertThat(patient.state()).isEqualTo(State.NOT_RUNNING);
        Scene.awaitState(impatient, State.ERROR);
        assertThat(scene.failures)
                .singleElement()
                .satisfies(failure -> assertThat(failure)
                        .hasMessageContaining("task.timeout.ms")
                        .hasCauseInstanceOf(TimeoutException.class));
    }
}
