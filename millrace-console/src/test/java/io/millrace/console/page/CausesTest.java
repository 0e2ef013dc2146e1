package io.millrace.console.page;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.api.Async;
import io.millrace.api.Expiry;
import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import io.millrace.console.Reply;
import io.millrace.console.Rig;
import io.millrace.trigger.Triggers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The diagnosis of real applications, as the page gets it. */
class CausesTest {
    private static final Duration TWENTY = Duration.ofSeconds(20);

    private final Rig rig = new Rig(1);
    private final StreamsBuilder builder = new StreamsBuilder();
    private final KStream<String, String> input = builder.stream(rig.input, Consumed.as("in"));

    @AfterEach
    void stop() {
        rig.close();
    }

    private static JsonNode status(KafkaStreams streams) {
        return Reply.get(streams, "/api/status").ok();
    }

    private static List<JsonNode> findings(KafkaStreams streams) {
        List<JsonNode> findings = new ArrayList<>();
        status(streams).get("diagnosis").forEach(findings::add);
        return findings;
    }

    private static String text(JsonNode finding) {
        return finding.get("headline").asText() + ". " + finding.get("detail").asText();
    }

    private static void awaitFirstFinding(KafkaStreams streams, String... parts) {
        eventually(() -> assertThat(text(findings(streams).get(0))).contains(parts));
    }

    private String topic(String name) {
        Rig.BROKER.createTopic(rig.id + "-" + name, 1);
        return rig.id + "-" + name;
    }

    private void sendAt(long second) {
        rig.send(new ProducerRecord<>(rig.input, null, second * 1000, "key", "value"));
    }

    private static void end(KStream<?, ?> results) {
        results.foreach((key, value) -> {});
    }

    private void addEveryHolder() {
        TimeWindows windows = TimeWindows.ofSizeWithNoGrace(TWENTY);
        EmitStrategy onClose = EmitStrategy.onWindowClose();
        end(input.groupByKey()
                .windowedBy(windows)
                .emitStrategy(onClose)
                .count(Named.as("fixed"))
                .toStream());
        end(input.groupByKey()
                .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(TWENTY))
                .emitStrategy(onClose)
                .count(Named.as("sliding"))
                .toStream());
        end(input.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(TWENTY))
                .emitStrategy(onClose)
                .count(Named.as("session"))
                .toStream());
        end(input.groupByKey()
                .windowedBy(windows)
                .count()
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())
                        .withName("final"))
                .toStream());
        end(input.groupBy((key, value) -> key)
                .count()
                .suppress(Suppressed.untilTimeLimit(TWENTY, Suppressed.BufferConfig.unbounded())
                        .withName("limit"))
                .toStream());
        end(Triggers.earlyThenFinal(
                input.groupByKey().windowedBy(windows).count(), Duration.ofDays(1), Named.as("trigger")));
        KStream<String, String> quiet = builder.stream(topic("quiet"));
        JoinWindows within = JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(45));
        end(input.leftJoin(
                quiet,
                (left, right) -> left,
                within,
                StreamJoined.<String, String, String>as("left").withName("left")));
        end(quiet.outerJoin(
                input,
                (left, right) -> right,
                within,
                StreamJoined.<String, String, String>as("outer").withName("outer")));
        KTable<String, String> table = builder.table(
                topic("table"),
                Materialized.as(Stores.persistentVersionedKeyValueStore("versions", Duration.ofDays(1))));
        end(input.leftJoin(
                table,
                (left, right) -> left,
                Joined.<String, String, String>as("grace").withGracePeriod(TWENTY)));
        end(input.process(Timers.processor(Deadline::new), Named.as("deadline")));
    }

    /** Reports a key 20 s after its latest record. */
    private static final class Deadline implements TimerProcessor<String, String, String, String> {
        private ProcessorContext<String, String> context;
        private Timers<String> timers;

        @Override
        public void init(ProcessorContext<String, String> given, Timers<String> own) {
            context = given;
            timers = own;
        }

        @Override
        public void process(Record<String, String> record) {
            timers.set(
                    record.key(),
                    "quiet",
                    Instant.ofEpochMilli(record.timestamp()).plus(TWENTY));
        }

        @Override
        public void onTimer(Timer<String> timer) {
            context.forward(new Record<>(timer.key(), timer.name(), timer.timestamp()));
        }
    }

    /** By node, the text of each finding that says what it holds. No node may be blamed meanwhile. */
    private static Map<String, String> held(KafkaStreams streams) {
        Map<String, String> held = new HashMap<>();
        for (JsonNode finding : findings(streams)) {
            if (finding.get("kind").asText().equals("PASSES_NOTHING")) {
                throw new IllegalStateException(text(finding));
            }
            if (finding.get("kind").asText().equals("HELD")) {
                held.put(finding.at("/nodes/0").asText(), text(finding));
            }
        }
        return held;
    }

    @Test
    void everyOperatorThatHoldsRecordsSaysUntilWhenWithInputFlowingAndStopped() {
        addEveryHolder();
        KafkaStreams streams = rig.start(builder.build(), Map.of("statestore.cache.max.bytes", 0));
        Map<String, String> expected = Map.of(
                "fixed",
                "their window closes.*reaches 1970-01-01 00:02:00",
                "sliding",
                "their window closes.*reaches 1970-01-01 00:01:45",
                "session",
                "their window closes.*reaches 1970-01-01 00:02:05",
                "final",
                "their window closes.*1 result.*reaches 1970-01-01 00:02:00",
                "limit",
                "their time limit ends.*1 update.*reaches 1970-01-01 00:02:05",
                "trigger",
                "their window closes.*reaches 1970-01-01 00:02:00",
                "left-this-join",
                "the join's window closes.*reaches 1970-01-01 00:02:30",
                "outer-outer-other-join",
                "the join's window closes.*reaches 1970-01-01 00:02:30",
                "deadline",
                "Timers wait for event time.*reaches 1970-01-01 00:02:05",
                "grace",
                "grace period ends.*reaches 1970-01-01 00:02:05");

        eventually(() -> {
            sendAt(105);
            Map<String, String> held = held(streams);
            assertThat(held).containsOnlyKeys(expected.keySet());
            expected.forEach((node, words) ->
                    assertThat(held.get(node)).containsPattern(words).endsWith("of new records."));
        });

        // Each lets out what it had, and is left with the last record.
        sendAt(205);
        rig.send(new ProducerRecord<>(rig.input, null, 306_000L, "another key", "value"));
        eventually(() -> {
            Map<String, String> held = held(streams);
            assertThat(held).containsOnlyKeys(expected.keySet());
            assertThat(held.values())
                    .allSatisfy(text -> assertThat(text).contains("1970-01-01 00:05:", "millrace.idle.advance.ms"));
        });
        assertThat(findings(streams).get(0).get("kind").asText()).isEqualTo("HELD");
        assertThat(Reply.get(streams, "/api/history").ok().findValues("input"))
                .anyMatch(rate -> rate.doubleValue() > 0);
    }

    @Test
    void nothingIsHeldOnceARecordHasFoundItsPartner() {
        String other = topic("other");
        end(input.leftJoin(
                builder.<String, String>stream(other),
                (left, right) -> left,
                JoinWindows.ofTimeDifferenceWithNoGrace(TWENTY)));
        KafkaStreams streams = rig.start(builder.build(), Map.of());
        sendAt(5);
        eventually(() -> assertThat(status(streams).get("holds")).hasSize(1));

        rig.send(new ProducerRecord<>(other, null, 6_000L, "key", "partner"));

        eventually(() -> assertThat(status(streams).get("holds")).isEmpty());
    }

    @Test
    void callsInFlightAndRowsThatWillExpireAreReported() {
        end(Async.mapValues(input, (key, value) -> new CompletableFuture<String>(), 4, Named.as("lookup")));
        String rows = topic("rows");
        end(Expiry.afterWallClock(
                        builder.<String, String>table(rows, Materialized.as("rows")),
                        Duration.ofDays(1),
                        Named.as("expiry"))
                .toStream());
        KafkaStreams streams = rig.start(builder.build(), Map.of());
        sendAt(1);
        sendAt(2);
        rig.send(new ProducerRecord<>(rows, "key", "row"));

        eventually(() -> {
            assertThat(held(streams).get("lookup")).contains("lookup has 2 calls in flight");
            assertThat(status(streams).get("holds").findValuesAsText("cause")).contains("WALL_CLOCK_TIMERS");
        });
    }

    @Test
    void recordsThatWaitForAnotherInputSaySo() {
        end(input.merge(builder.stream(topic("quiet"))));
        KafkaStreams streams = rig.start(builder.build(), Map.of("max.task.idle.ms", 600_000));
        sendAt(1);
        sendAt(2);

        awaitFirstFinding(streams, "in waits for another input", "2 records", "max.task.idle.ms");
    }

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
        eventually(() -> assertThat(status(streams).get("lag").asLong()).isEqualTo(1_000));

        streams.resume();

        awaitFirstFinding(streams, "Lagging", "catches up in about");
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
