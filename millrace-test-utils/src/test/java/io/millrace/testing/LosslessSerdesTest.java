package io.millrace.testing;

import static io.millrace.testing.Rig.STORE;
import static io.millrace.testing.Rig.TEXT;
import static io.millrace.testing.Rig.driver;
import static io.millrace.testing.Rig.input;
import static io.millrace.testing.Rig.output;
import static io.millrace.testing.Rig.values;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.millrace.api.Expiry;
import io.millrace.api.LosslessSerde;
import io.millrace.trigger.Triggers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Declaring a serde lossless changes how often it is called, and nothing else. */
class LosslessSerdesTest {
    private static final int RECORDS = 400;
    private static final TimeWindows HOPPING = TimeWindows.ofSizeAndGrace(Duration.ofSeconds(30), Duration.ofSeconds(5))
            .advanceBy(Duration.ofSeconds(10));

    @TempDir
    Path stateDir;

    private final AtomicInteger serdeCalls = new AtomicInteger();

    static final class Sum {
        long total;

        Sum(long total) {
            this.total = total;
        }

        Sum add(Sum other) {
            total += other.total;
            return this;
        }

        @Override
        public String toString() {
            return Long.toString(total);
        }
    }

    /** Holds on to the first value that it is given since it was last emptied, and adds later ones to that very object. */
    static final class Box {
        Sum content;

        Box add(Sum value) {
            content = content == null ? value : content.total % 3 == 0 ? null : content.add(value);
            return this;
        }

        @Override
        public String toString() {
            return content == null ? "" : content.toString();
        }
    }

    record Codecs(Serde<Sum> sums, Serde<Box> boxes, Serde<String> texts) {}

    interface Application extends BiFunction<KStream<String, Sum>, Codecs, KTable<?, ?>> {}

    static Stream<Named<Application>> applications() {
        return Stream.of(
                named(
                        "immutable",
                        (in, serdes) -> grouped(in)
                                .aggregate(
                                        () -> "",
                                        (key, value, all) -> all.length() > 40 ? null : all + value,
                                        stored(serdes.texts))),
                named("in place", (in, serdes) -> sums(in, serdes)),
                named(
                        "old values",
                        (in, serdes) -> sums(in, serdes)
                                .groupBy((key, sum) -> KeyValue.pair("all", sum), Grouped.with(TEXT, serdes.sums))
                                .reduce(Sum::add, (all, old) -> all.add(new Sum(-old.total)))),
                named(
                        "looked up",
                        (in, serdes) -> in.leftJoin(sums(in, serdes), (value, sum) -> value + "/" + sum)
                                .toTable(Materialized.with(TEXT, TEXT))),
                named("shared initial value", (in, serdes) -> {
                    Sum zero = new Sum(0);
                    return grouped(in).aggregate(() -> zero, (key, value, sum) -> sum.add(value), stored(serdes.sums));
                }),
                named(
                        "cogroup",
                        (in, serdes) -> grouped(in)
                                .<Sum>cogroup((key, value, sum) -> sum.add(value))
                                .cogroup(grouped(in.mapValues(value -> new Sum(7))), (key, value, sum) -> sum.add(sum))
                                .aggregate(() -> new Sum(0), stored(serdes.sums))),
                named(
                        "hopping reduction",
                        (in, serdes) -> grouped(in)
                                .windowedBy(HOPPING)
                                .reduce(
                                        (sum, value) -> value.total % 5 == 0 ? value : sum.add(value),
                                        stored(serdes.sums))),
                named(
                        "hopping with a part of the input",
                        (in, serdes) -> grouped(in)
                                .windowedBy(HOPPING)
                                .aggregate(Box::new, (key, value, box) -> box.add(value), stored(serdes.boxes))),
                named(
                        "expiring",
                        (in, serdes) -> Expiry.after(
                                sums(in, serdes),
                                Duration.ofSeconds(8),
                                org.apache.kafka.streams.kstream.Named.as("old"))),
                named(
                        "triggered",
                        (in, serdes) -> Triggers.earlyThenFinal(
                                        grouped(in).windowedBy(HOPPING).reduce(Sum::add, stored(serdes.sums)),
                                        Duration.ofSeconds(3),
                                        org.apache.kafka.streams.kstream.Named.as("early"))
                                .map((window, result) -> KeyValue.pair(window.toString(), result.toString()))
                                .toTable(Materialized.with(TEXT, TEXT))),
                named(
                        "final",
                        (in, serdes) -> grouped(in)
                                .windowedBy(HOPPING)
                                .emitStrategy(EmitStrategy.onWindowClose())
                                .reduce(Sum::add, stored(serdes.sums))));
    }

    private static KGroupedStream<String, Sum> grouped(KStream<String, Sum> in) {
        return in.groupByKey();
    }

    private static KTable<String, Sum> sums(KStream<String, Sum> in, Codecs serdes) {
        return grouped(in).aggregate(() -> new Sum(0), (key, value, sum) -> sum.add(value), stored(serdes.sums));
    }

    private static <V, S extends StateStore> Materialized<String, V, S> stored(Serde<V> values) {
        return Materialized.<String, V, S>as(STORE).withKeySerde(TEXT).withValueSerde(values);
    }

    @ParameterizedTest
    @MethodSource("applications")
    void everyOutputIsTheSame(Application application) {
        String every = TestConfigs.RECORDS_PER_COMMIT;
        for (Object[] settings : List.of(
                new Object[] {every, RECORDS},
                new Object[] {every, 90, TestConfigs.RESTART_AFTER_EACH_RECORD, true},
                new Object[] {every, 50, "statestore.cache.max.bytes", 0},
                new Object[] {every, 1})) {
            assertThat(run(application, true, settings)).isNotEmpty().isEqualTo(run(application, false, settings));
        }
    }

    @Test
    void theSerdeIsSparedNearlyAllUpdates() {
        run((in, serdes) -> sums(in, serdes), false, TestConfigs.RECORDS_PER_COMMIT, RECORDS);
        int plain = serdeCalls.getAndSet(0);
        run((in, serdes) -> sums(in, serdes), true, TestConfigs.RECORDS_PER_COMMIT, RECORDS);
        assertThat(serdeCalls.get()).isLessThan(plain / 10);
    }

    @Test
    void anUpdateThatFailsHalfWayLeavesNoTraceIfTheTaskGoesOn() {
        Application failing = LosslessSerdesTest::failingSums;
        Object[] settings = {
            TestConfigs.RECORDS_PER_COMMIT,
            RECORDS,
            "processing.exception.handler",
            LogAndContinueProcessingExceptionHandler.class
        };
        assertThat(run(failing, true, settings)).isNotEmpty().isEqualTo(run(failing, false, settings));
    }

    @Test
    void anUpdateThatFailsHalfWayLeavesNoTraceIfAProcessorCatchesThat() {
        Application caught = (in, serdes) -> failingSums(in.processValues(Catcher::new), serdes);
        Object[] settings = {TestConfigs.RECORDS_PER_COMMIT, RECORDS};
        assertThat(run(caught, true, settings)).isNotEmpty().isEqualTo(run(caught, false, settings));
    }

    private static final class Catcher extends ContextualFixedKeyProcessor<String, Sum, Sum> {
        @Override
        public void process(FixedKeyRecord<String, Sum> record) {
            try {
                context().forward(record);
            } catch (RuntimeException e) {
                context().forward(record.withValue(new Sum(1)));
            }
        }
    }

    private static KTable<String, Sum> failingSums(KStream<String, Sum> in, Codecs serdes) {
        return grouped(in)
                .aggregate(
                        () -> new Sum(0),
                        (key, value, sum) -> {
                            sum.add(value);
                            if (value.total % 7 == 0) {
                                throw new IllegalArgumentException();
                            }
                            return sum;
                        },
                        stored(serdes.sums));
    }

    @Test
    void readersOnAnyThreadSeeTheLatestRowsAndAnOpenScanItsSnapshot() {
        StreamsBuilder builder = new StreamsBuilder();
        sums(source(builder), serdes(true));
        try (var driver = driver(builder.build(), stateDir, TestConfigs.RECORDS_PER_COMMIT, Integer.MAX_VALUE)) {
            var in = input(driver);
            KeyValueStore<String, Sum> store = driver.getKeyValueStore(STORE);
            // More rows than a scan's first page has.
            for (int i = 0; i < 3 * 600; i++) {
                in.pipeInput("k" + (1000 + i % 600), "1");
            }
            KeyValueIterator<String, Sum> before = store.all();
            for (int i = 0; i < 2; i++) {
                in.pipeInput("k1599", "10");
            }
            assertThat(CompletableFuture.supplyAsync(() -> store.get("k1599")).join().total)
                    .isEqualTo(23);
            assertThat(values(before)).hasSize(600).allMatch(sum -> sum.total == 3);
        }
    }

    private static KStream<String, Sum> source(StreamsBuilder builder) {
        return builder.<String, String>stream("in").mapValues(text -> new Sum(Long.parseLong(text)));
    }

    private Codecs serdes(boolean lossless) {
        return new Codecs(
                serde(text -> new Sum(Long.parseLong(text)), lossless),
                serde(text -> text.isEmpty() ? new Box() : new Box().add(new Sum(Long.parseLong(text))), lossless),
                serde(text -> text, lossless));
    }

    private <T> Serde<T> serde(Function<String, T> parse, boolean lossless) {
        Serde<T> serde = Serdes.serdeFrom(
                (topic, value) -> {
                    serdeCalls.incrementAndGet();
                    return value == null ? null : value.toString().getBytes(UTF_8);
                },
                (topic, bytes) -> {
                    serdeCalls.incrementAndGet();
                    return bytes == null ? null : parse.apply(new String(bytes, UTF_8));
                });
        return lossless ? LosslessSerde.of(serde) : serde;
    }

    private List<String> run(Application application, boolean lossless, Object... settings) {
        StreamsBuilder builder = new StreamsBuilder();
        application
                .apply(source(builder), serdes(lossless))
                .toStream()
                .map((key, value) -> KeyValue.pair(key.toString(), String.valueOf(value)))
                .to("out");
        Random random = new Random(1);
        try (var driver = driver(builder.build(), stateDir, settings)) {
            var in = input(driver);
            for (int i = 0; i < RECORDS; i++) {
                in.pipeInput(
                        "k" + random.nextInt(4),
                        Integer.toString(random.nextInt(100)),
                        500L * i + random.nextInt(20_000));
            }
            driver.advanceWallClockTime(Duration.ZERO);
            List<String> results = new ArrayList<>();
            output(driver, "out").readRecordsToList().forEach(record -> results.add(record.toString()));
            return results;
        }
    }
}
