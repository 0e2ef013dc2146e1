package io.millrace.testing;

import static io.millrace.testing.Rig.TEXT;
import static io.millrace.testing.Rig.driver;
import static io.millrace.testing.Rig.output;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.Suppressed.BufferConfig;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where commits fall, and how little memory there is between them, must not change what a result comes to. */
class RareCommitsTest {
    private static final int SEEDS = Integer.getInteger("seeds", 1);
    private static final int RECORDS = 200;
    private static final Duration SIZE = Duration.ofSeconds(20);
    private static final Duration GRACE = Duration.ofSeconds(15);
    private static final TimeWindows HOPPING =
            TimeWindows.ofSizeAndGrace(SIZE, GRACE).advanceBy(SIZE.dividedBy(2));
    private static final SlidingWindows SLIDING = SlidingWindows.ofTimeDifferenceAndGrace(SIZE, GRACE);
    private static final SessionWindows SESSIONS = SessionWindows.ofInactivityGapAndGrace(SIZE.dividedBy(3), GRACE);

    private static final JoinWindows NEAR = JoinWindows.ofTimeDifferenceAndGrace(SIZE, GRACE);

    @TempDir
    Path stateDir;

    /** Its result is the last value of each key. */
    interface Application extends BiFunction<KStream<String, String>, KStream<String, String>, KStream<?, ?>> {}

    static Stream<Named<Application>> applications() {
        return Stream.of(
                named(
                        "reduce",
                        (a, b) -> a.groupByKey().reduce(RareCommitsTest::pair).toStream()),
                named(
                        "filter",
                        (a, b) -> table(a, "a")
                                .filter((key, value) -> value.hashCode() % 2 == 0, Materialized.as("kept"))
                                .toStream()),
                named(
                        "regroup",
                        (a, b) -> table(a, "a")
                                .groupBy((key, value) -> KeyValue.pair(foreignKey(value), value))
                                .count()
                                .filter((key, count) -> count > 0)
                                .toStream()),
                named(
                        "cogroup",
                        (a, b) -> a.groupByKey()
                                .<String>cogroup((key, value, all) -> all + value)
                                .cogroup(b.groupByKey(), (key, value, all) -> value + all)
                                .aggregate(() -> "")
                                .toStream()),
                named(
                        "hopping",
                        (a, b) -> a.groupByKey()
                                .windowedBy(HOPPING)
                                .reduce(RareCommitsTest::pair)
                                .toStream()),
                named(
                        "sliding",
                        (a, b) -> a.groupByKey()
                                .windowedBy(SLIDING)
                                .reduce(RareCommitsTest::pair)
                                .toStream()),
                named(
                        "sessions",
                        (a, b) -> a.groupByKey()
                                .windowedBy(SESSIONS)
                                .reduce(RareCommitsTest::pair)
                                .toStream()),
                named(
                        "final hopping",
                        (a, b) -> a.groupByKey()
                                .windowedBy(HOPPING)
                                .emitStrategy(EmitStrategy.onWindowClose())
                                .count()
                                .toStream()),
                named(
                        "final sliding",
                        (a, b) -> a.groupByKey()
                                .windowedBy(SLIDING)
                                .emitStrategy(EmitStrategy.onWindowClose())
                                .count()
                                .toStream()),
                named(
                        "final sessions",
                        (a, b) -> a.groupByKey()
                                .windowedBy(SESSIONS)
                                .emitStrategy(EmitStrategy.onWindowClose())
                                .count()
                                .toStream()),
                named(
                        "suppressed hopping",
                        (a, b) -> a.groupByKey(Grouped.with(TEXT, TEXT))
                                .windowedBy(HOPPING)
                                .count()
                                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded()))
                                .toStream()),
                named(
                        "suppressed sessions",
                        (a, b) -> a.groupByKey(Grouped.with(TEXT, TEXT))
                                .windowedBy(SESSIONS)
                                .count()
                                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded()))
                                .toStream()),
                named(
                        "joined windows",
                        (a, b) -> a.groupByKey()
                                .windowedBy(HOPPING)
                                .count()
                                .join(
                                        a.groupByKey().windowedBy(HOPPING).reduce(RareCommitsTest::pair),
                                        RareCommitsTest::pair)
                                .toStream()),
                named(
                        "inner tables",
                        (a, b) -> table(a, "a")
                                .join(table(b, "b"), RareCommitsTest::pair)
                                .toStream()),
                named(
                        "left tables",
                        (a, b) -> table(a, "a")
                                .leftJoin(table(b, "b"), RareCommitsTest::pair)
                                .toStream()),
                named(
                        "outer tables",
                        (a, b) -> table(a, "a")
                                .outerJoin(table(b, "b"), RareCommitsTest::pair, Materialized.as("both"))
                                .toStream()),
                named(
                        "joined views",
                        (a, b) -> table(a, "a")
                                .filter((key, value) -> value.hashCode() % 3 != 0)
                                .join(
                                        table(b, "b").filter((key, value) -> value.hashCode() % 2 == 0),
                                        RareCommitsTest::pair)
                                .toStream()),
                named(
                        "three tables",
                        (a, b) -> table(a, "a")
                                .join(table(b, "b"), RareCommitsTest::pair)
                                .outerJoin(table(a.merge(b), "c"), RareCommitsTest::pair)
                                .toStream()),
                named(
                        "half cached",
                        (a, b) -> a.toTable(Materialized.<String, String>as(Stores.inMemoryKeyValueStore("a"))
                                        .withCachingDisabled())
                                .join(table(b, "b"), RareCommitsTest::pair)
                                .toStream()),
                named(
                        "regrouped join",
                        (a, b) -> table(a, "a")
                                .join(table(b, "b"), RareCommitsTest::pair)
                                .groupBy((key, value) -> KeyValue.pair(foreignKey(value), value))
                                .count()
                                .filter((key, count) -> count != 0)
                                .toStream()),
                named(
                        "foreign key",
                        (a, b) -> table(a, "a")
                                .join(table(b, "b"), RareCommitsTest::foreignKey, RareCommitsTest::pair)
                                .toStream()),
                named(
                        "left foreign key",
                        (a, b) -> table(a, "a")
                                .leftJoin(
                                        table(b, "b"),
                                        RareCommitsTest::foreignKey,
                                        RareCommitsTest::pair,
                                        Materialized.as("both"))
                                .toStream()),
                named("outer streams", (a, b) -> each(a.outerJoin(b, RareCommitsTest::pair, NEAR))),
                named("lookup", (a, b) -> each(a.leftJoin(table(b, "b"), RareCommitsTest::pair))),
                named(
                        "versioned lookup",
                        (a, b) -> each(a.leftJoin(
                                b.toTable(Materialized.as(Stores.persistentVersionedKeyValueStore("b", SIZE))),
                                RareCommitsTest::pair,
                                Joined.with(TEXT, TEXT, TEXT, "late", GRACE)))));
    }

    private static KTable<String, String> table(KStream<String, String> updates, String name) {
        return updates.toTable(Materialized.as(name));
    }

    private static KStream<String, String> each(KStream<String, String> results) {
        return results.selectKey((key, value) -> key + value);
    }

    private static String pair(Object left, Object right) {
        return left + "+" + right;
    }

    private static String foreignKey(String value) {
        return "k" + Math.floorMod(value.hashCode(), 4);
    }

    @ParameterizedTest
    @MethodSource("applications")
    void resultsDoNotDependOnCommitsOrMemory(Application application) {
        String every = TestConfigs.RECORDS_PER_COMMIT;
        List<List<Object>> variants = List.of(
                List.of(every, RECORDS),
                List.of(every, 50, "statestore.cache.max.bytes", 400),
                List.of(every, 23, TestConfigs.RESTART_AFTER_EACH_RECORD, true),
                List.of(every, 17, "millrace.state.heap.bytes", 1, "statestore.cache.max.bytes", 1000));
        for (int seed = 0; seed < SEEDS; seed++) {
            Map<String, String> expected = run(application, seed, List.of());
            assertThat(expected).isNotEmpty();
            for (List<Object> settings : variants) {
                Map<String, String> actual = run(application, seed, settings);
                List<Map.Entry<String, String>> wrong = new ArrayList<>(actual.entrySet());
                wrong.removeAll(expected.entrySet());
                assertThat(wrong).as("seed %d with %s", seed, settings).isEmpty();
                assertThat(actual.keySet())
                        .as("seed %d with %s", seed, settings)
                        .containsAll(expected.keySet());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void aJoinedRowGoesWhenBothItsSidesAreDeletedInOneCommit(String first) {
        StreamsBuilder builder = new StreamsBuilder();
        table(builder.stream("a"), "a")
                .join(table(builder.stream("b"), "b"), RareCommitsTest::pair)
                .toStream()
                .to("out");
        try (var driver = driver(builder.build(), stateDir, TestConfigs.RECORDS_PER_COMMIT, 2)) {
            for (String value : Arrays.asList("v", null)) {
                for (String topic : List.of(first, first.equals("a") ? "b" : "a")) {
                    driver.createInputTopic(topic, TEXT.serializer(), TEXT.serializer())
                            .pipeInput("k", value);
                }
            }

            assertThat(output(driver, "out").readValuesToList())
                    .startsWith("v+v")
                    .last()
                    .isNull();
        }
    }

    private Map<String, String> run(Application application, int seed, List<Object> settings) {
        StreamsBuilder builder = new StreamsBuilder();
        application
                .apply(builder.stream("a"), builder.stream("b"))
                .map((key, value) -> KeyValue.pair(key.toString(), value == null ? null : value.toString()))
                .to("out");
        Random random = new Random(seed);
        try (var driver = driver(builder.build(), stateDir, settings.toArray())) {
            var inputs = Stream.of("a", "b")
                    .map(topic -> driver.createInputTopic(topic, TEXT.serializer(), TEXT.serializer()))
                    .toList();
            // Most keys come and go, so that a wrong result is not mended by a later one.
            for (int i = 0; i < RECORDS; i++) {
                inputs.get(random.nextInt(3) / 2)
                        .pipeInput(
                                "k" + (random.nextInt(3) + (random.nextInt(3) == 0 ? 0 : i / 8)),
                                random.nextInt(4) == 0 ? null : "v" + i,
                                2_000L * i + random.nextInt(random.nextInt(5) == 0 ? 50_000 : 10_000));
            }
            // A last record closes all windows before it.
            inputs.forEach(input -> input.pipeInput("last", "v", 1_000_000));
            driver.advanceWallClockTime(Duration.ZERO);
            Map<String, String> results = new TreeMap<>(output(driver, "out").readKeyValuesToMap());
            results.values().removeIf(value -> value == null);
            return results;
        }
    }
}
