package io.millrace.console.page;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Async;
import io.millrace.console.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Causes of missing output other than an operator that holds records. */
class CausesTest extends Diagnosed {
    @Test
    void aCallThatBlocksIsStuckAndNamedByItsLine() {
        Semaphore release = new Semaphore(0);
        end(input.peek((key, value) -> release.acquireUninterruptibly(), Named.as("lookup")));
        KafkaStreams streams = rig.start(builder.build(), Map.of());
        sendAt(1);
        try {
            awaitFirstFinding(streams, "stuck in lookup", "CausesTest.java:");
            assertThat(findings(streams)).hasSize(1);
        } finally {
            release.release();
        }
    }

    @Test
    void aBacklogIsCountedWhilePausedAndThenCatchesUp() {
        input.foreach(
                (key, value) -> LockSupport.parkNanos(Duration.ofMillis(50).toNanos()));
        KafkaStreams streams = rig.start(builder.build(), Map.of());
        eventually(() -> assertThat(Rig.activeTasks(streams)).isOne());
        streams.pause();
        for (int record = 0; record < 1_000; record++) {
            sendAt(1);
        }
        eventually(() ->
                assertThat(Rig.BROKER.topics().endOffsets(List.of(rig.input))).containsValue(1_000L));
        eventually(() -> assertThat(status(streams).get("lag").asLong()).isEqualTo(1_000));

        streams.resume();

        awaitFirstFinding(streams, "Lagging", "catches up in about");
    }

    @Test
    void aJoinThatLacksOneSideNamesItsTopic() {
        String customers = topic("customers");
        end(input.join(builder.<String, String>table(customers), (order, customer) -> order));
        KafkaStreams streams = rig.start(builder.build(), Map.of());
        sendAt(1);

        awaitFirstFinding(streams, "passes nothing", "Nothing has arrived in " + customers);
    }

    @Test
    void aCallThatFailsForGoodNamesItsNode() {
        end(Async.mapValues(
                input,
                (key, value) -> CompletableFuture.failedFuture(new IllegalStateException("On purpose.")),
                1,
                Named.as("lookup")));
        KafkaStreams streams = rig.start(builder.build(), Map.of());
        sendAt(1);

        awaitFirstFinding(streams, "An error has stopped", "java.lang.IllegalStateException");
        assertThat(findings(streams).get(0).at("/nodes/0").asText()).isEqualTo("lookup");
    }

    @ParameterizedTest
    @ValueSource(strings = {"process", "punctuate", "init", "deserialize", "serialize"})
    void aFailureNamesItsNode(String call) {
        Consumer<String> enter = entered -> {
            if (entered.equals(call)) {
                throw new IllegalStateException("On purpose.");
            }
        };
        Topology topology = new Topology()
                .addSource(
                        "a source",
                        Serdes.String().deserializer(),
                        (topic, bytes) -> {
                            enter.accept("deserialize");
                            return "value";
                        },
                        rig.input)
                .addProcessor(
                        "a",
                        () -> new Processor<String, String, String, String>() {
                            private ProcessorContext<String, String> context;

                            @Override
                            public void init(ProcessorContext<String, String> given) {
                                enter.accept("init");
                                context = given;
                                context.schedule(
                                        TWENTY, PunctuationType.STREAM_TIME, timeMs -> enter.accept("punctuate"));
                            }

                            @Override
                            public void process(Record<String, String> record) {
                                enter.accept("process");
                                context.forward(record);
                            }
                        },
                        "a source")
                .addSink(
                        "a sink",
                        topic("out"),
                        Serdes.String().serializer(),
                        (String topic, String value) -> {
                            enter.accept("serialize");
                            return new byte[0];
                        },
                        "a");
        KafkaStreams streams = rig.start(topology, Map.of());
        sendAt(1);

        awaitFirstFinding(streams, "An error has stopped");
        assertThat(findings(streams).get(0).at("/nodes/0").asText())
                .isEqualTo(
                        Map.of("deserialize", "a source", "serialize", "a sink").getOrDefault(call, "a"));
    }
}
