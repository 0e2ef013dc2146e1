package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Expiry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TimersAndExpiryTest {
    private static final Named STALE = Named.as("stale");

    @Order(1)
    @RegisterExtension
    final Scene scene = new Scene();

    @Order(2)
    @RegisterExtension
    final Processes processes = new Processes(scene);

    @Test
    void bothSurviveACrashAndAMove() throws Exception {
        Guarantee.EXACTLY_ONCE.applyTo(scene);
        scene.topics(2);
        scene.feed(IntStream.range(0, 4)
                .mapToObj(i -> record(i % 2, "k" + i, "row", i * 100L))
                .toList());
        Process victim = launch(1);
        scene.awaitDrained();
        scene.feed(List.of(record(0, "w", "wall", 400)));
        awaitHalt(victim);

        KafkaStreams restarted = scene.start(alarms(fired -> {}), "a");
        scene.feed(List.of(record(0, "t", "tick", 1_100), record(1, "t", "tick", 1_100)));
        eventually(() -> assertThat(results()).hasSize(5));
        restarted.close();
        assertThat(results()).containsExactlyInAnyOrder("w wall", "k0 event", "k0 expired", "k1 event", "k1 expired");

        KafkaStreams moved = scene.start(alarms(fired -> {}), "b");
        scene.feed(List.of(record(0, "t", "tick", 2_000), record(1, "t", "tick", 2_000)));
        scene.awaitDrained();
        moved.close();
        assertThat(results()).hasSize(9).contains("k2 event", "k2 expired", "k3 event", "k3 expired");
    }

    /** Each callback checks that it is the next, by a count in a store. */
    @Test
    void aMillionThatAreDueAtOnceFireInOrderWithCommitsBetween() throws Exception {
        Guarantee.EXACTLY_ONCE.applyTo(scene);
        scene.settings.put("commit.interval.ms", 100);
        scene.topics(1);
        scene.feed(Stream.concat(
                        IntStream.range(0, TimerProcess.MANY / 1_000)
                                .mapToObj(i -> record(0, "k", "many %d 1000".formatted(i * 1_000), 0)),
                        Stream.of(record(0, "k", "tick", TimerProcess.MANY_FROM_MS + TimerProcess.MANY)))
                .toList());
        awaitHalt(launch(TimerProcess.MANY / 2));
        assertThat(scene.output()).hasSizeBetween(1, 49);

        launch(-1);
        IntStream.of(50, 75)
                .forEach(reports -> eventually(() -> assertThat(scene.output()).hasSizeGreaterThan(reports)));
        eventually(() -> assertThat(Scene.values(scene.out))
                .isEqualTo(IntStream.rangeClosed(1, 100)
                        .mapToObj(i -> Integer.toString(i * 10_000))
                        .toList()));
    }

    @Test
    void commitsFallBetweenAFewSlowCallbacksToo() {
        Guarantee.EXACTLY_ONCE.applyTo(scene);
        scene.settings.put("commit.interval.ms", 100);
        scene.topics(1);
        scene.feed(IntStream.range(0, 60)
                .mapToObj(i -> record(0, "k" + i, "row", i))
                .toList());
        scene.start(
                alarms(fired -> {
                    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                    if (fired == 60) {
                        eventually(() -> assertThat(scene.output()).isNotEmpty());
                    }
                }),
                "a");
        scene.awaitDrained();
        scene.feed(List.of(record(0, "t", "tick", 2_000)));
        eventually(() -> assertThat(results()).hasSize(120));
    }

    /** In a backlog, such a record comes before the watermark does. */
    @Test
    void aTimerBehindARepartitionFiresIfALateRecordLeavesItAlone() {
        scene.topics(1);
        scene.feed(List.of(
                record(0, "early", "row", 0),
                record(0, "late", "row", 1),
                record(0, "early", "stop", 999),
                record(0, "late", "stop", 1_001)));
        scene.start(TimerProcess.behindARepartition(scene.in, scene.out), "a");
        eventually(() -> assertThat(results()).containsExactly("late event"));
    }

    @Test
    void expiryCanBeAddedToRowsAndChangeItsAgeButNotItsClock() {
        scene.topics(1);
        run(table(rows -> rows), record(0, "a", "1", 0), record(0, "b", "1", 500), record(0, "c", "1", 900));
        run(table(rows -> Expiry.after(rows, Duration.ofSeconds(1), STALE)), record(0, "d", "1", 1_100));
        eventually(() -> assertThat(results()).containsOnlyOnce("a null").doesNotContain("b null"));
        run(table(rows -> Expiry.after(rows, Duration.ofMillis(600), STALE)), record(0, "d", "2", 1_200));
        assertThat(results()).containsOnlyOnce("a null", "b null").doesNotContain("c null");

        assertThat(scene.failureOf(table(rows -> Expiry.afterWallClock(rows, Duration.ofDays(1), STALE))))
                .hasStackTraceContaining("would be read as keys in the order of the wall clock");
    }

    @Test
    void rowsExpireThatTheVersionBeforeHasWrittenInARollingDeploy() {
        scene.settings.put("heartbeat.interval.ms", 100);
        scene.topics(1);
        UnaryOperator<KTable<String, String>> expiring = rows -> Expiry.after(rows, Duration.ofSeconds(1), STALE);
        KafkaStreams owner = scene.start(table(rows -> rows), "old");
        Scene.awaitTasks(owner, 1);
        owner = handOver(owner, table(expiring), "new", record(0, "a", "1", 0));
        owner = handOver(owner, table(rows -> rows), "old", record(0, "b", "1", 100));
        handOver(owner, table(expiring), "new", record(0, "c", "1", 1_100)).close();
        assertThat(results()).containsExactlyInAnyOrder("a 1", "b 1", "a null", "b null", "c 1");
    }

    private KafkaStreams handOver(
            KafkaStreams owner, Topology topology, String disk, ProducerRecord<String, String> next) {
        KafkaStreams heir = scene.start(topology, disk);
        Scene.awaitState(heir, KafkaStreams.State.RUNNING);
        owner.close();
        scene.feed(List.of(next));
        scene.awaitDrained();
        return heir;
    }

    @Test
    void expiryIsRefusedWhereTheRowsAreInNoChangelog() {
        scene.settings.put("topology.optimization", "all");
        scene.topics(1);
        run(table(rows -> rows), record(0, "a", "1", 0));
        assertThat(scene.failureOf(table(rows -> Expiry.after(rows, Duration.ofDays(1), STALE))))
                .hasStackTraceContaining("without Expiry");
    }

    @Test
    void expiryBehindARepartitionLeavesUpdatesInTheCache() {
        scene.settings.putAll(Map.of("commit.interval.ms", 3_600_000, "processing.guarantee", "at_least_once"));
        scene.topics(1);
        StreamsBuilder builder = new StreamsBuilder();
        Expiry.after(
                        builder.<String, String>stream(scene.in)
                                .groupBy((key, value) -> value)
                                .reduce(String::concat),
                        Duration.ofDays(1),
                        STALE)
                .toStream()
                .to(scene.out);
        KafkaStreams streams = scene.start(builder.build(), "a");
        for (int i = 1; i <= 3; i++) {
            long timestampMs = i;
            scene.feed(List.of(record(0, "k", "x", timestampMs)));
            eventually(() -> assertThat(streams.metrics().values())
                    .anyMatch(metric -> metric.metricName().name().equals("watermark")
                            && ((Number) metric.metricValue()).longValue() == timestampMs));
        }
        streams.close();
        assertThat(results()).containsExactly("x xxx");
    }

    private Topology table(UnaryOperator<KTable<String, String>> step) {
        StreamsBuilder builder = new StreamsBuilder();
        step.apply(builder.table(scene.in, Materialized.as("rows"))).toStream().to(scene.out);
        return builder.build(scene.properties("a"));
    }

    @SafeVarargs
    private void run(Topology topology, ProducerRecord<String, String>... records) {
        scene.feed(List.of(records));
        KafkaStreams streams = scene.start(topology, "a");
        scene.awaitDrained();
        streams.close();
    }

    private Topology alarms(LongConsumer onFiring) {
        return TimerProcess.topology(scene.in, scene.out, onFiring);
    }

    private Process launch(long haltAt) throws IOException {
        scene.settings.put(TimerProcess.HALT_AT, haltAt);
        return processes.launch(TimerProcess.class, scene.in, "a", 1_024);
    }

    private static void awaitHalt(Process process) throws InterruptedException {
        assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
        assertThat(process.exitValue()).isEqualTo(TimerProcess.HALTED);
    }

    private ProducerRecord<String, String> record(int partition, String key, String value, long timestampMs) {
        return new ProducerRecord<>(scene.in, partition, timestampMs, key, value);
    }

    private List<String> results() {
        return scene.output().stream()
                .map(result -> result.key() + " " + result.value())
                .toList();
    }
}
