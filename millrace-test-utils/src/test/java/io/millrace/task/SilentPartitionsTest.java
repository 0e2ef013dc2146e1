package io.millrace.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.MillraceSettings;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** For how long a partition whose time stands still is waited for. */
class SilentPartitionsTest extends TaskGroupFixture {
    /** Both partitions deliver for 3 s. Then only the first does, for this many rounds of half a second. */
    private void secondPauses(int rounds) {
        for (int round = 0; round < 6 + rounds; round++) {
            app.send("a", 0, "k", "x", 10L * round);
            if (round < 6) {
                app.send("a", 1, "k", "y", 10L * round);
            }
            app.rounds(1);
        }
    }

    @Test
    void finalResultsWaitHalfAMinuteForAProducerThatPauses() {
        start(builder -> show(counts(byValue(input(builder, "a")), 10)));
        secondPauses(50);
        assertThat(app.results()).doesNotContain("x@50=1");
        assertThat(app.send("a", 1, "k", "x", 55).settle().results()).contains("x@50=2");
    }

    @Test
    void andNoLonger() {
        start(builder -> show(counts(byValue(input(builder, "a")), 10)));
        secondPauses(70);
        assertThat(app.results()).contains("x@50=1", "x@700=1");
    }

    @Test
    void aChangeOfTopicsDoesNotStartTheWaitAgain() {
        start(builder -> show(counts(byValue(input(builder, "a")), 10)));
        secondPauses(50);
        app.layOut();
        for (int round = 56; round < 76; round++) {
            app.send("a", 0, "k", "x", 10L * round).rounds(1);
            if (round == 62) {
                assertThat(app.results()).doesNotContain("x@50=1");
            }
        }
        assertThat(app.results()).contains("x@50=1");
    }

    @Test
    void nobodyIsMissingOnceAllHaveStopped() {
        start(builder -> show(counts(byValue(input(builder, "a")), 10)));
        secondPauses(10);
        assertThat(app.rounds(10).results()).contains("x@140=1");
    }

    @Test
    void aPartitionWhoseClockIsStuckIsSilentThoughItDelivers() {
        start(builder -> show(counts(byValue(input(builder, "a")), 10)));
        for (int round = 0; round < 12; round++) {
            app.send("a", 0, "k", "x", 10L * round).send("a", 1, "k", "y", 3).rounds(1);
        }
        assertThat(app.results()).contains("x@0=1", "x@50=1");
    }

    @Test
    void soIsOneWhoseRecordsAreAllSkipped() {
        start(builder -> show(counts(
                byValue(builder.stream(
                        "a",
                        Consumed.<String, String>with(
                                (record, time) -> record.partition() == 1 ? -1 : record.timestamp()))),
                10)));
        for (int round = 0; round < 12; round++) {
            app.send("a", 0, "k", "x", 10L * round)
                    .send("a", 1, "k", "y", 10L * round)
                    .rounds(1);
        }
        assertThat(app.results()).contains("x@0=1", "x@50=1");
    }

    @ParameterizedTest
    @ValueSource(longs = {300_000, 60_000})
    void runningResultsWaitAsLongAsTheSettingSays(long silenceMs) {
        start(
                silenceMs == 300_000 ? Map.of() : Map.of(MillraceSettings.SILENCE_MS, silenceMs),
                builder -> show(runningCounts(byValue(input(builder, "a")), 10)));
        app.send("a", 0, "k", "x", 1, 1_000).pause(silenceMs - 30_000);
        assertThat(app.send("a", 1, "k", "x", 2).settle().results()).endsWith("x@0=2");
        assertThat(app.pause(silenceMs).send("a", 1, "k", "x", 3).settle().results())
                .endsWith("x@0=2");
    }

    @Test
    void aPausedProducersWindowsStayOpenWhileTheGraceBelowLetsThem() {
        start(builder -> show(counts(input(builder, "a").groupByKey(), 10)
                .toStream()
                .map((window, count) -> KeyValue.pair("all", count.toString()))
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(ofMillis(100), ofMillis(10_000)))
                .reduce((sum, count) -> Long.toString(Long.parseLong(sum) + Long.parseLong(count)))));
        app.send("a", 0, "k", "x", 150, 500, 900).send("a", 1, "j", "x", 1).pause(600_000);
        assertThat(app.send("a", 1, "j", "x", 2, 900).settle().results()).contains("all@0=2");
    }

    @Test
    void aJoinOfTwoInputsWaitsForTheOneThatPauses() {
        start(builder -> input(builder, "a")
                .join(
                        input(builder, "b"),
                        (left, right) -> left + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(5)))
                .to("out"));
        app.send("a", 0, "k", "L", 1, 100_000).pause(60_000);
        assertThat(app.send("b", 0, "k", "R", 2).settle().results()).containsExactly("k=LR");
    }

    @Test
    void aPartitionWhoseFetchesStallIsNotSilent() {
        start(builder -> input(builder, "a")
                .leftJoin(
                        input(builder, "b"),
                        (left, right) -> left + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(5)))
                .to("out"));
        app.rounds(1).stallFetchesOf("b").send("b", 0, "k", "R", 2);
        assertThat(app.send("a", 0, "k", "L", 1, 100, 200).pause(60_000).results())
                .isEmpty();
        assertThat(app.resume().settle().results()).containsExactly("k=LR", "k=Lnull");
    }

    @Test
    void aWindowThatWaitedForADeletedTopicClosesWithoutAnotherRecord() {
        start(builder -> show(
                counts(builder.<String, String>stream(Pattern.compile("a|b")).groupByKey(), 10)));
        app.send("b", 0, "k", "x", 1).send("a", 0, "k", "x", 11).rounds(2);
        assertThat(app.results()).isEmpty();

        assertThat(app.restartWithOneTopic().settle().results()).containsExactly("k@0=1");
    }

    @Test
    void aCogroupKeepsItsWindowsForAnInputThatIsBehind() {
        start(
                Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0),
                builder -> show(input(builder, "a")
                        .groupByKey()
                        .<String>cogroup((key, value, all) -> all + value)
                        .cogroup(input(builder, "b").groupByKey(), (key, value, all) -> all + value)
                        .windowedBy(TimeWindows.ofSizeWithNoGrace(ofMillis(10)))
                        .aggregate(() -> "")));
        app.send("a", 0, "k", "a", 1, 2, 290_000).settle();
        assertThat(app.send("b", 0, "k", "b", 3, 4).settle().results()).endsWith("k@0=aab", "k@0=aabb");

        // Now its store has let the window go, though the second input's own clock has not closed it.
        assertThat(app.pause(300_000).send("b", 0, "k", "b", 5).settle().results())
                .endsWith("k@0=aabb");
    }

    @ParameterizedTest
    @CsvSource({"true, 1", "true, 20", "false, 1", "false, 20"})
    void aPartitionThatIsEmptyForGoodKeepsNoMoreThanFiveMinutesOfWindows(boolean regrouped, int speed) {
        start(
                Map.of("statestore.cache.max.bytes", 0),
                builder -> show((regrouped
                                ? byValue(input(builder, "a"))
                                : input(builder, "a").merge(input(builder, "b")).groupByKey())
                        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(10)))
                        .count(Materialized.as("counts"))));
        // Thirty windows make five minutes. The others are open, or have closed since the last look.
        assertThat(mostRowsIn("counts", speed)).isBetween(30, 34);
        assertThat(app.windowsIn("counts")).isLessThan(5);
    }

    @Test
    void norDoesItInAPersistentStore() {
        start(
                Map.of("statestore.cache.max.bytes", 0),
                builder -> show(byValue(input(builder, "a"))
                        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(10)))
                        .count(Materialized.as(Stores.persistentTimestampedWindowStore(
                                "counts", Duration.ofSeconds(10), Duration.ofSeconds(10), false)))));
        assertThat(mostRowsIn("counts", 1)).isBetween(30, 34);
        assertThat(app.windowsIn("counts")).isLessThan(5);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 20})
    void norInTheStoreOfAJoin(int speed) {
        start(builder -> input(builder, "a")
                .join(
                        input(builder, "b"),
                        (left, right) -> left + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(5)),
                        StreamJoined.as("pairs"))
                .to("out"));
        // At that speed five minutes have this many records. A few more have come since the last look.
        int fiveMinutes = 600 / speed;
        assertThat(mostRowsIn("pairs-this-join-store", speed)).isBetween(fiveMinutes, fiveMinutes + 8);
        assertThat(app.windowsIn("pairs-this-join-store")).isLessThan(8);
    }

    /** One partition gets two records a second for 400 s, whose time runs this many times as fast as the wall clock. */
    private int mostRowsIn(String store, int speed) {
        long fromMs = app.nowMs;
        int most = 0;
        while (app.nowMs - fromMs < 400_000) {
            app.send("a", 0, "k", "x", (app.nowMs - fromMs) * speed).rounds(1);
            most = Math.max(most, app.windowsIn(store));
        }
        return most;
    }
}
