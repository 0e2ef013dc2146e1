package io.millrace.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.MillraceSettings;
import io.millrace.support.KeyPartitions;
import io.millrace.trigger.Triggers;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.Suppressed.BufferConfig;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.junit.jupiter.api.Test;

/** Operators under clocks that lag behind their records, that move without any, or that a future timestamp leaves where they are. */
class LaggingClockTest extends TaskGroupFixture {
    private static final Grouped<String, String> TEXT = Grouped.with(Serdes.String(), Serdes.String());
    private static final TimeWindows TENS = TimeWindows.ofSizeWithNoGrace(ofMillis(10));

    private static KGroupedStream<String, String> regrouped(StreamsBuilder builder) {
        return input(builder, "a").groupBy((key, value) -> value, TEXT);
    }

    private static KStream<Windowed<String>, Long> finals(KTable<Windowed<String>, Long> counts) {
        return counts.suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded()))
                .toStream();
    }

    private static void show(KStream<Windowed<String>, ?> results) {
        results.selectKey((key, result) -> key.key() + "@" + key.window().start() + ".."
                        + key.window().end())
                .mapValues(result -> result.toString())
                .to("out");
    }

    @Test
    void aFutureTimestampThatOnlyItsReaderBelievesClosesNothingWhenInputFallsQuiet() {
        start(builder -> show(finals(regrouped(builder).windowedBy(TENS).count())));
        String elsewhere = Stream.of("p", "q", "r", "t", "u")
                .filter(key -> KeyPartitions.of(key.getBytes(UTF_8), 2) != KeyPartitions.of("s".getBytes(UTF_8), 2))
                .findFirst()
                .orElseThrow();
        for (int i = 0; i < 1_100; i++) {
            app.send("a", 0, "k", elsewhere, 5).send("a", 0, "k", "s", 2 * TaskGroup.START_MS);
        }
        app.settle();

        app.send("a", 0, "k", "s", 55).send("a", 0, "k", "s", 100).settle();

        assertThat(app.results()).contains("s@50..60=1");
    }

    @Test
    void aSuppressedWindowThatIncludesItsEndWaitsUntilTheWatermarkHasPassedIt() {
        start(builder -> show(finals(regrouped(builder)
                .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(ofMillis(10)))
                .count())));

        app.send("a", 0, "k", "x", 20).send("a", 1, "k", "x", 20).settle();
        app.send("a", 1, "k", "x", 20).send("a", 1, "k", "x", 100).settle();

        assertThat(app.results()).containsExactly("x@10..20=3");
    }

    @Test
    void aStrictBufferDoesNotFailOnWhatOnlyTheWatermarkHolds() {
        start(builder -> show(regrouped(builder)
                .windowedBy(TENS)
                .count()
                .suppress(
                        Suppressed.untilWindowCloses(BufferConfig.maxRecords(1).shutDownWhenFull()))
                .toStream()));

        app.send("a", 0, "k", "x", 1, 11, 21)
                .send("a", 1, "k", "x", 2)
                .stall(0, 1)
                .settle();

        assertThat(app.resume().settle().results()).containsExactly("x@0..10=2", "x@10..20=1");
    }

    @Test
    void aSlowTasksRecordFindsALongSessionFromBeforeARestart() {
        start(builder -> show(regrouped(builder)
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ofMillis(10)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()));
        app.send("a", 0, "k", "x", 10, 20, 30, 40, 50, 100_000_000).send("a", 1, "k", "x", 5);

        app.stall(0, 1).settle().restart().resume().settle();

        assertThat(app.results()).containsExactly("x@5..50=6");
    }

    @Test
    void aRecordWithinItsGraceWaitsForAPartnerHoweverFarTheWatermarkHadCome() {
        start(builder -> input(builder, "a")
                .selectKey((key, value) -> "same")
                .leftJoin(
                        input(builder, "b").selectKey((key, value) -> "same"),
                        (left, right) -> left + "+" + right,
                        JoinWindows.ofTimeDifferenceAndGrace(ofMillis(5), ofMillis(100)))
                .to("out"));

        app.send("b", 0, "k", "ahead", 80).settle();
        app.send("a", 0, "k", "left", 10).settle();
        app.send("b", 0, "k", "right", 12).settle();

        assertThat(app.results()).containsExactly("same=left+right");
    }

    @Test
    void aTriggerWaitsForTheWatermarkAndRepeatsNothingAfterARestore() {
        start(builder ->
                show(Triggers.earlyThenFinal(regrouped(builder).windowedBy(TENS).count(), ofDays(1), Named.as("t"))));

        app.send("a", 0, "k", "x", 1, 100).send("a", 1, "k", "x", 2).stall(0, 1).settle();
        app.restart().resume().settle().restart().settle();

        assertThat(app.results()).containsExactly("x@0..10=Final[value=2]");
    }

    @Test
    void idleTimeDoesNotOvertakeASuppressedResultFromTheStartOfItsWindow() {
        start(
                Map.of(MillraceSettings.IDLE_ADVANCE_MS, 1_000),
                builder -> show(finals(input(builder, "a")
                                .groupByKey(TEXT)
                                .windowedBy(TimeWindows.ofSizeWithNoGrace(ofSeconds(20)))
                                .count())
                        .mapValues(count -> "one")
                        .groupBy((window, value) -> value, TEXT)
                        .windowedBy(TENS)
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .count()
                        .toStream()));

        app.send("a", 0, "x", "x", TaskGroup.START_MS).rounds(120);

        assertThat(app.results()).singleElement().asString().endsWith("=1");
    }

    @Test
    void aFutureTimestampWhoseWindowStartsSoonExpiresNothing() {
        long endMs = TaskGroup.START_MS + 1_800_000;
        start(
                Map.of("statestore.cache.max.bytes", 0),
                builder -> show(input(builder, "a")
                        .groupByKey()
                        .windowedBy(TimeWindows.ofSizeWithNoGrace(ofMillis(endMs)))
                        .count()
                        .toStream()));

        app.send("a", 0, "x", "x", TaskGroup.START_MS, endMs + 7_200_000).rounds(1);
        app.send("a", 0, "x", "x", TaskGroup.START_MS).rounds(1);

        assertThat(app.results()).endsWith("x@0.." + endMs + "=2");
    }

    @Test
    void aFutureTimestampDoesNotKeepItsKeySuppressed() {
        start(builder -> input(builder, "a")
                .toTable()
                .suppress(Suppressed.untilTimeLimit(ofMillis(10), BufferConfig.unbounded()))
                .toStream()
                .to("out"));

        app.send("a", 0, "y", "first", 1)
                .send("a", 0, "x", "stray", YEAR_2099_MS)
                .rounds(1);
        app.send("a", 0, "x", "good", 20).rounds(1);

        assertThat(app.results()).containsExactly("x=good", "y=first");
    }
}
