package io.millrace.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.MillraceSettings;
import io.millrace.support.KeyPartitions;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatermarksTest extends TaskGroupFixture {
    private static void regrouped(StreamsBuilder builder) {
        show(counts(byValue(input(builder, "a")), 10));
    }

    private static void inPlace(StreamsBuilder builder) {
        show(counts(input(builder, "a").groupByKey(), 10));
    }

    private TaskGroup withSlowSecondPartition() {
        return app.send("a", 0, "k", "x", 1, 11, 100)
                .send("a", 1, "k", "x", 2, 12)
                .stall(0, 1)
                .settle();
    }

    @Test
    void aSlowUpstreamTaskKeepsWindowsOpenAcrossARestore() {
        start(WatermarksTest::regrouped);
        assertThat(withSlowSecondPartition().results()).isEmpty();
        assertThat(app.metric("watermark-held-by")).containsExactlyInAnyOrder("a-1", "");
        assertThat(app.metric("watermark-highest-timestamp")).contains(100L);

        assertThat(app.restart().resume().settle().results()).containsExactly("x@0=2", "x@10=2");
        assertThat(app.metric("watermark")).contains(100L);
        assertThat(app.restart().settle().results()).hasSize(2);
    }

    @Test
    void withoutWatermarksTheFastestTaskDecides() {
        start(Map.of(MillraceSettings.WATERMARKS, false), WatermarksTest::regrouped);
        assertThat(app.flow.isEmpty()).isTrue();
        assertThat(withSlowSecondPartition().resume().settle().results()).containsExactly("x@0=1", "x@10=1");
    }

    @Test
    void nothingIsWatchedUnlessTimeMattersBehindARepartition() {
        start(builder -> {
            byValue(input(builder, "b")).count();
            inPlace(builder);
        });
        assertThat(app.flow.isEmpty()).isTrue();
    }

    @Test
    void anEmptyPartitionStallsNothingAndAnIdleApplicationCommitsNothing() {
        start(WatermarksTest::regrouped).send("a", 0, "k", "x", 1, 11).settle();
        assertThat(app.results()).containsExactly("x@0=1");
        var commits = app.commits();
        assertThat(app.settle().commits()).isEqualTo(commits);
    }

    @Test
    void quietPartitionsHoldTimeBackAgainOnceTheyWake() {
        start(WatermarksTest::regrouped).settle();
        assertThat(withSlowSecondPartition().resume().settle().results()).containsExactly("x@0=2", "x@10=2");
    }

    @Test
    void aPartitionThatIsCaughtUpButKeepsWritingOldRecordsIsNotQuiet() {
        start(WatermarksTest::regrouped).send("a", 0, "k", "x", 86_400_000);
        for (int round = 0; round < 10; round++) {
            app.send("a", 1, "k", "x", round).rounds(2);
        }
        assertThat(app.settle().results()).containsExactly("x@0=10");
    }

    @Test
    void aSlowTaskInTheMiddleHoldsTheLastHopBack() {
        start(builder -> show(counts(
                byValue(input(builder, "a").selectKey((key, value) -> key).repartition()), 10)));
        for (String key : new String[] {"a", "b", "c", "d"}) {
            app.send("a", 0, key, "x", 1);
        }
        for (String key : new String[] {"a", "b", "c", "d"}) {
            app.send("a", 0, key, "x", 100);
        }
        assertThat(app.stall(1, 1).settle().results()).isEmpty();
        assertThat(app.resume().settle().results()).containsExactly("x@0=4");
    }

    @Test
    void suppressionWaitsForWhatACacheStillHolds() {
        start(builder -> suppressed(byValue(input(builder, "a"))));
        assertThat(withSlowSecondPartition().resume().settle().results()).containsExactly("x@0=2", "x@10=2");
    }

    @Test
    void aJoinOfAnInputWithARepartitionWaitsForEitherSide() {
        start(builder -> input(builder, "b")
                .selectKey((key, value) -> key)
                .leftJoin(
                        input(builder, "a"),
                        (left, right) -> left + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(5)))
                .to("out"));
        int home = KeyPartitions.of(new byte[] {'k'}, 2);
        app.send("a", home, "k", "R", 1, 100).send("b", 0, "k", "L", 100).send("b", 1, "k", "l", 2, 50);
        assertThat(app.stall(0, 1).settle().restart().resume().settle().results())
                .containsExactlyInAnyOrder("k=LR", "k=lR", "k=lnull");
    }

    @Test
    void anInnerJoinKeepsItsRowsForASlowPartnerAndExpiresThemAfterwards() {
        start(builder -> input(builder, "b")
                .selectKey((key, value) -> key)
                .join(
                        input(builder, "a"),
                        (left, right) -> left + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(5)))
                .to("out"));
        int home = KeyPartitions.of(new byte[] {'k'}, 2);
        app.send("a", home, "k", "R", 1, 100)
                .send("b", 1, "k", "l", 2)
                .stall(0, 1)
                .settle();
        assertThat(app.metric("watermark-held-by")).contains("b-1");
        assertThat(app.restart().resume().settle().results()).containsExactly("k=lR");

        app.send("a", home, "k", "R", 101)
                .pause(300_000)
                .send("b", 1, "k", "m", 2)
                .settle();
        assertThat(app.results()).hasSize(1);
    }

    @Test
    void aJoinThatHasConsumedItsInputButNotHeardTheWatermarkHoldsTheNextHopBack() {
        start(builder -> show(counts(
                input(builder, "b")
                        .selectKey((key, value) -> key)
                        .leftJoin(
                                input(builder, "a"),
                                (left, right) -> "all",
                                JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(5)))
                        .groupBy((key, value) -> value),
                10)));
        int home = KeyPartitions.of(new byte[] {'k'}, 2);
        app.send("a", home, "k", "R", 100).send("b", 0, "k", "L", 2, 100).rounds(2);
        assertThat(app.stall(1, home).settle().resume().settle().results()).containsExactly("all@0=1");
    }

    @Test
    void aQuietTaskLetsOutItsResultsBeforeOthersCloseTheirWindow() {
        start(builder -> show(counts(
                counts(input(builder, "a").groupByKey(), 10)
                        .toStream()
                        .map((window, count) -> KeyValue.pair("all", ""))
                        .groupByKey(),
                30)));
        app.send("a", 0, "k", "x", 5).send("a", 1, "j", "x", 6, 100, 200).settle();
        assertThat(app.results()).containsExactly("all@0=2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void soDoesOneWhoseWindowsFollowALeftJoin(boolean suppressed) {
        start(builder -> {
            KTable<Windowed<String>, Long> tens = input(builder, "a")
                    .leftJoin(
                            input(builder, "b"),
                            (left, right) -> left,
                            JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(20)))
                    .groupByKey()
                    .windowedBy(TimeWindows.ofSizeAndGrace(ofMillis(10), ofMillis(20)))
                    .emitStrategy(suppressed ? EmitStrategy.onWindowUpdate() : EmitStrategy.onWindowClose())
                    .count(Materialized.with(Serdes.String(), Serdes.Long()));
            show(counts(
                    (suppressed
                                    ? tens.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                                    : tens)
                            .toStream()
                            .map((window, count) -> KeyValue.pair("all", ""))
                            .groupByKey(),
                    30));
        });
        app.send("a", 0, "k", "x", 21).send("a", 1, "j", "x", 31, 60);
        app.send("b", 1, "j", "x", 31, 60).settle().settle();
        assertThat(app.results()).containsExactly("all@0=1");
    }

    @Test
    void belowATimeLimitGraceIsLeftForRecordsThatAreOutOfOrder() {
        start(builder -> show(counts(
                input(builder, "a")
                        .toTable(Materialized.<String, String, KeyValueStore<Bytes, byte[]>>with(
                                        Serdes.String(), Serdes.String())
                                .withCachingDisabled())
                        .suppress(Suppressed.untilTimeLimit(ofMillis(20), Suppressed.BufferConfig.unbounded()))
                        .toStream()
                        .groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(ofMillis(10), ofMillis(20)))
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .count()
                        .toStream()
                        .map((window, count) -> KeyValue.pair(window.key(), ""))
                        .groupByKey(),
                10)));
        app.send("a", 0, "k", "x", 100, 89).send("a", 1, "j", "x", 115).settle();
        for (long nowMs : new long[] {200, 300, 400}) {
            app.send("a", 1, "j" + nowMs, "x", nowMs).settle();
        }
        assertThat(app.results()).contains("k@80=1");
    }

    @Test
    void aTaskThatHasWrittenNothingForLongStillHoldsBackWhatItsOpenWindowsWillGive() {
        start(builder -> show(counts(
                input(builder, "a")
                        .groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(ofMillis(10), ofMillis(100)))
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .count()
                        .toStream()
                        .map((window, count) -> KeyValue.pair("all", ""))
                        .repartition()
                        .merge(input(builder, "b"))
                        .groupByKey(),
                30)));
        int home = KeyPartitions.of(new byte[] {'a', 'l', 'l'}, 2);
        app.send("a", 0, "k", "x", 5).send("a", 1, "j", "x", 6);
        for (int round = 0; round < 20; round++) {
            app.send("a", 0, "k", "x", 50 + round).send("a", 1, "j", "x", 50 + round);
            app.send("b", home, "all", "x", 50 + round).rounds(1);
        }
        app.send("a", 0, "k", "x", 115).send("b", home, "all", "x", 115).settle();
        assertThat(app.results()).startsWith("all@0=2");
    }

    /** Takes each record's time from its key, and drops those without one. */
    private static final class Retimer extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            if (!record.key().isEmpty()) {
                context().forward(record.withTimestamp(Long.parseLong(record.key())));
            }
        }
    }

    @Test
    void timeFollowsWhatAProcessorWritesAndGoesOnWhileOneWritesNothing() {
        start(builder -> show(counts(byValue(input(builder, "a").process(Retimer::new)), 10)));
        app.send("a", 0, "1", "x", 5_000).send("a", 0, "15", "x", 5_001);
        app.send("a", 1, "2", "x", 5_000).rounds(2);
        app.send("a", 1, "3", "x", 5_001);
        for (int round = 0; round < 20; round++) {
            app.send("a", 1, "", "x", 5_002 + round).rounds(1);
        }
        assertThat(app.results()).containsExactly("x@0=3");
    }

    @Test
    void aProcessorThatOnlyFiltersHoldsTimeBackWhileItsInputIsBehind() {
        start(builder -> show(counts(byValue(input(builder, "a").process(Retimer::new)), 100)));
        app.send("a", 0, "1000", "x", 1_000).send("a", 1, "1", "x", 1);
        for (int round = 0; round < 20; round++) {
            app.send("a", 1, "", "x", 2 + round).rounds(1);
        }
        assertThat(app.send("a", 1, "50", "x", 50).settle().results()).containsExactly("x@0=2");
    }

    @Test
    void aProcessorThatMovesTimeOnIsNotHeldBackByItsInput() {
        start(builder -> show(counts(byValue(input(builder, "a").process(Retimer::new)), 10)));
        app.send("a", 0, "1", "x", 0).send("a", 0, "15", "x", 0);
        for (int round = 0; round < 20; round++) {
            app.send("a", 1, "", "x", 0).rounds(1);
        }
        assertThat(app.results()).containsExactly("x@0=1");
    }

    @Test
    void timeGoesOnWhileProcessorsThatWriteNothingCommitRarelyAndInTurn() {
        start(builder -> show(counts(
                input(builder, "a")
                        .process(Retimer::new)
                        .selectKey((key, value) -> value)
                        .repartition()
                        .merge(input(builder, "b"))
                        .groupByKey(),
                10)));
        app.send("a", 0, "1", "x", 5_000).send("b", KeyPartitions.of(new byte[] {'x'}, 2), "x", "x", 15);
        for (int round = 0; round < 80; round++) {
            app.send("a", 0, "", "x", 5_002 + round).send("a", 1, "", "x", 5_002 + round);
            app.resume();
            if (round % 20 != 0) {
                app.stall(0, 0);
            }
            if (round % 20 != 10) {
                app.stall(0, 1);
            }
            app.rounds(1);
        }
        assertThat(app.results()).containsExactly("x@0=1");
    }

    private static void suppressed(KGroupedStream<String, String> stream) {
        show(stream.windowedBy(TimeWindows.ofSizeWithNoGrace(ofMillis(10)))
                .count(Materialized.with(Serdes.String(), Serdes.Long()))
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())));
    }

    @Test
    void aWindowThatKafkaStreamsHasClosedGetsNoSecondResult() {
        start(
                Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0),
                builder -> suppressed(byValue(input(builder, "a"))));
        app.send("a", 0, "k", "x", 1, 2, 100).settle().committedByKafkaStreams().restart();
        assertThat(app.send("a", 1, "k", "x", 3)
                        .send("a", 0, "k", "x", 110)
                        .settle()
                        .results())
                .containsExactly("x@0=2", "x@100=1");
    }

    @Test
    void aFutureTimestampInACommitOfKafkaStreamsExpiresNothing() {
        start(builder -> suppressed(input(builder, "a").groupByKey()));
        app.send("a", 0, "x", "x", 1, YEAR_2099_MS)
                .rounds(2)
                .committedByKafkaStreams()
                .restart();
        assertThat(app.send("a", 0, "x", "x", 2, 3, 10).settle().results()).containsExactly("x@0=3");
    }

    @Test
    void aCloseTimeThatKafkaStreamsPushedIntoTheFutureComesBack() {
        start(WatermarksTest::inPlace);
        app.send("a", 0, "x", "x", YEAR_2099_MS, YEAR_2099_MS)
                .settle()
                .committedByKafkaStreams()
                .restart();
        assertThat(app.send("a", 0, "x", "x", 21, 22, 30).settle().results()).containsExactly("x@20=2");
    }

    @Test
    void timeAdvancesThroughTheCycleOfAForeignKeyJoin() {
        start(builder -> show(counts(
                builder.<String, String>table("a")
                        .join(builder.<String, String>table("b"), value -> value, (left, right) -> right)
                        .toStream()
                        .groupByKey(),
                10)));
        int home = KeyPartitions.of(new byte[] {'k'}, 2);
        app.send("b", home, "k", "R", 0).settle().send("a", home, "k", "k", 1).settle();
        assertThat(app.send("a", home, "k", "k", 50).settle().results()).containsExactly("k@0=1");
    }

    @Test
    void aFutureTimestampClosesNothingBehindARepartition() {
        start(WatermarksTest::regrouped);
        survivesAFutureTimestamp();
        assertThat(app.metric("future-records-total")).containsOnly(0.0);
    }

    @Test
    void aFutureTimestampClosesNothingInItsOwnTask() {
        start(WatermarksTest::inPlace);
        survivesAFutureTimestamp();
    }

    private void survivesAFutureTimestamp() {
        app.send("a", 0, "x", "x", YEAR_2099_MS, 1, YEAR_2099_MS, 2).settle();
        assertThat(app.metric("future-records-total")).contains(2.0);
        assertThat(app.restart().send("a", 0, "x", "x", 3, 10).settle().results())
                .containsExactly("x@0=3");
    }

    @Test
    void aFutureTimestampDoesNotKeepItsPartitionWaitingForAnother() {
        start(builder ->
                show(counts(input(builder, "a").merge(input(builder, "b")).groupByKey(), 10)));
        app.send("a", 0, "x", "x", 1, YEAR_2099_MS, 3)
                .send("b", 0, "x", "x", 2, 10)
                .settle();
        assertThat(app.results()).containsExactly("x@0=3");
    }

    @Test
    void aStreamThatIsWhollyInTheFutureWorks() {
        start(WatermarksTest::regrouped).send("a", 0, "k", "x", YEAR_2099_MS, YEAR_2099_MS + 1, YEAR_2099_MS + 10);
        assertThat(app.settle().results()).containsExactly("x@" + YEAR_2099_MS + "=2");
    }

    @Test
    void quietInputLetsTimeFollowTheWallClockButLagDoesNot() {
        start(Map.of(MillraceSettings.IDLE_ADVANCE_MS, 3_000), WatermarksTest::regrouped);
        long nowMs = TaskGroup.START_MS;
        app.send("a", 0, "k", "x", nowMs).send("a", 1, "k", "x", nowMs);
        assertThat(app.stall(0, 1).settle().results()).isEmpty();
        assertThat(app.resume().settle().results()).containsExactly("x@" + nowMs + "=2");
    }

    @Test
    void anOutageIsNotQuiet() {
        start(Map.of(MillraceSettings.IDLE_ADVANCE_MS, 3_000), WatermarksTest::inPlace);
        long nowMs = TaskGroup.START_MS;
        app.send("a", 0, "x", "x", nowMs).rounds(3).outage(60_000).rounds(3);
        assertThat(app.send("a", 0, "x", "x", nowMs + 1).settle().results()).containsExactly("x@" + nowMs + "=2");
    }

    @Test
    void idleTimeClosesChainedWindowsInTheirOrder() {
        start(
                Map.of(MillraceSettings.IDLE_ADVANCE_MS, 1_000),
                builder -> show(counts(
                        counts(input(builder, "a").groupByKey(), 4_000)
                                .toStream()
                                .map((window, count) -> KeyValue.pair("all", ""))
                                .groupByKey(),
                        1_000)));
        long nowMs = TaskGroup.START_MS;
        app.send("a", 0, "k", "x", nowMs).send("a", 1, "j", "x", nowMs).settle();
        assertThat(app.results()).containsExactly("all@" + nowMs + "=2");
    }
}
