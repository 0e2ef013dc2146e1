package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.ErrorHandlerContext;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailedSendTest {
    private static final String LARGE = "x".repeat(5_000);

    @RegisterExtension
    final Scene scene = new Scene();

    /** Skips what cannot be sent, and leaves a note in the topic of dead letters. */
    public static final class Skip implements ProductionExceptionHandler {
        @Override
        public Response handleError(
                ErrorHandlerContext context, ProducerRecord<byte[], byte[]> record, Exception cause) {
            return Response.resume(List.of(new ProducerRecord<>(
                    record.topic() + ".dead", ("offset " + context.offset()).getBytes(StandardCharsets.UTF_8))));
        }

        @Override
        public void configure(Map<String, ?> settings) {}
    }

    /** Skips likewise, and notes all that its context says of the record. */
    public static final class Describe implements ProductionExceptionHandler {
        @Override
        public Response handleError(
                ErrorHandlerContext context, ProducerRecord<byte[], byte[]> record, Exception cause) {
            String note = "offset %d, time %d, header %s"
                    .formatted(
                            context.offset(),
                            context.timestamp(),
                            context.headers().toArray()[0].key());
            return Response.resume(
                    List.of(new ProducerRecord<>(record.topic() + ".dead", note.getBytes(StandardCharsets.UTF_8))));
        }

        @Override
        public void configure(Map<String, ?> settings) {}
    }

    @BeforeEach
    void createTopics() {
        Scene.BROKER.createTopic(scene.in, 1);
        Scene.BROKER.createTopic(scene.out, 1, Map.of("max.message.bytes", "2000"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void itsOffsetIsNotCommittedEvenIfTheProcessorSwallowsTheFailure(String guarantee) {
        scene.settings.put("processing.guarantee", guarantee);
        Scene.send(scene.in, LARGE, "a", "b");
        Topology topology = new Topology()
                .addSource("source", scene.in)
                .addProcessor(
                        "careless",
                        () -> new ContextualProcessor<String, String, String, String>() {
                            @Override
                            public void process(Record<String, String> record) {
                                try {
                                    context().forward(record);
                                } catch (RuntimeException swallowed) {
                                    context().commit();
                                }
                            }
                        },
                        "source")
                .addSink("sink", scene.out, "careless");
        assertThat(scene.failureOf(topology))
                .hasMessageContainingAll(scene.out, "max.message.bytes")
                .hasRootCauseInstanceOf(RecordTooLargeException.class);
        assertThat(scene.committed(scene.in)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aHandlerMaySkipItAndSendADeadLetter(Guarantee guarantee) {
        guarantee.applyTo(scene);
        scene.settings.put("production.exception.handler", Skip.class);
        Scene.BROKER.createTopic(scene.out + ".dead", 1);
        Scene.send(scene.in, "a", LARGE, "b");
        scene.start(scene.copy(), "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(3));
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("a", "b"));
        eventually(() -> assertThat(Scene.values(scene.out + ".dead")).containsExactly("offset 1"));
    }

    @Test
    void aHandlerIsToldTheTimeAndHeadersOfEachRecordThatOneInputHasCaused() {
        scene.settings.put("production.exception.handler", Describe.class);
        Scene.BROKER.createTopic(scene.out + ".dead", 1);
        Scene.send(scene.in, "a", "b");
        Topology topology = new Topology()
                .addSource("source", scene.in)
                .addProcessor(
                        "twice",
                        () -> new ContextualProcessor<String, String, String, String>() {
                            @Override
                            public void process(Record<String, String> record) {
                                for (int time = 1; time <= 2; time++) {
                                    // Too large for a request, so each is refused by itself.
                                    var large = new Record<>(record.key(), "x".repeat(2 << 20), time);
                                    large.headers().add(record.key() + time, new byte[0]);
                                    context().forward(large);
                                }
                            }
                        },
                        "source")
                .addSink("sink", scene.out, "twice");

        scene.start(topology, "a");

        eventually(() -> assertThat(Scene.values(scene.out + ".dead"))
                .containsExactly(
                        "offset 0, time 1, header a1",
                        "offset 0, time 2, header a2",
                        "offset 1, time 1, header b1",
                        "offset 1, time 2, header b2"));
    }

    @Test
    void theDefaultHandlerWritesTheDeadLetterAndStillFails() {
        String dead = scene.id + ".dead";
        scene.settings.put("errors.dead.letter.queue.topic.name", dead);
        Scene.BROKER.createTopic(dead, 1);
        Scene.send(scene.in, LARGE);
        assertThat(scene.failureOf(scene.copy())).hasRootCauseInstanceOf(RecordTooLargeException.class);
        assertThat(Scene.read(dead)).hasSize(1);
        assertThat(scene.committed(scene.in)).isZero();
    }

    @Test
    void smallRecordsAllReachATopicThatRefusesLargeBatches() {
        scene.sendWords(100, 500);
        scene.start(scene.copy(), "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(50_000));
        assertThat(Scene.read(scene.out)).hasSize(50_000);
    }
}
