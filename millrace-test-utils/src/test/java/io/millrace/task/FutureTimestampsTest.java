package io.millrace.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FutureTimestampsTest extends TaskGroupFixture {
    private static final long HOUR_MS = 3_600_000;
    private static final long NOW_MS = TaskGroup.START_MS;

    private void startCounts(boolean regrouped, boolean running) {
        start(builder -> {
            KGroupedStream<String, String> grouped = regrouped
                    ? byValue(input(builder, "a"))
                    : input(builder, "a").groupByKey();
            show(running ? runningCounts(grouped, 600_000) : counts(grouped, 600_000));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCurrentRecordCountsWhateverCameFromTheFuture(boolean regrouped) {
        startCounts(regrouped, true);
        app.send("a", 0, "x", "x", app.nowMs)
                .send("a", 1, "y", "y", app.nowMs)
                .send("a", 0, "x", "x", NOW_MS + 50 * 60_000)
                .settle();
        assertThat(app.send("a", 0, "x", "x", app.nowMs).settle().results()).endsWith("x@" + NOW_MS + "=2");

        app.send(
                        "a",
                        0,
                        "x",
                        "x",
                        LongStream.range(0, 1_500).map(i -> YEAR_2099_MS + i).toArray())
                .pause(300_000);
        assertThat(app.send("a", 0, "x", "x", app.nowMs).settle().results()).endsWith("x@" + NOW_MS + "=3");

        app.send("a", 0, "x", "x", YEAR_2099_MS).settle().restart();
        assertThat(app.send("a", 0, "x", "x", app.nowMs).settle().results()).endsWith("x@" + NOW_MS + "=4");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneRecordFromTheFutureFlushesQuietInputEvenAcrossARestart(boolean regrouped) {
        startCounts(regrouped, false);
        app.send("a", 0, "x", "x", NOW_MS, NOW_MS, NOW_MS + 24 * HOUR_MS)
                .rounds(2)
                .restart();
        assertThat(app.settle().results()).containsExactly("x@" + NOW_MS + "=2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itClosesNothingWhileInputGoesOn(boolean regrouped) {
        startCounts(regrouped, false);
        for (int round = 0; round < 30; round++) {
            app.send("a", 0, "x", "x", app.nowMs + HOUR_MS / 2, app.nowMs).rounds(1);
        }
        assertThat(app.settle().results()).isEmpty();
    }

    @Test
    void aStoreThatHasFollowedAStreamIntoTheFutureComesBack() {
        startCounts(false, true);
        app.send("a", 0, "x", "x", YEAR_2099_MS, YEAR_2099_MS + 1, YEAR_2099_MS + HOUR_MS)
                .settle()
                .restart();
        app.send("a", 0, "x", "x", app.nowMs).settle().restart();
        assertThat(app.send("a", 0, "x", "x", app.nowMs).settle().results()).endsWith("x@" + NOW_MS + "=2");
    }

    @Test
    void aStreamThatIsWhollyInTheFutureHasLateRecordsAndDoubtsOfItsOwn() {
        startCounts(false, false);
        app.send(
                "a",
                0,
                "x",
                "x",
                YEAR_2099_MS,
                YEAR_2099_MS + 1,
                2 * YEAR_2099_MS,
                YEAR_2099_MS + 2,
                YEAR_2099_MS + HOUR_MS,
                YEAR_2099_MS);
        assertThat(app.settle().results()).containsExactly("x@" + YEAR_2099_MS + "=3");
    }

    @Test
    void aProcessorMayMoveAStreamIntoTheFuture() {
        start(builder -> show(counts(
                byValue(input(builder, "a").process(() -> new Processor<String, String, String, String>() {
                    private ProcessorContext<String, String> context;

                    @Override
                    public void init(ProcessorContext<String, String> given) {
                        context = given;
                    }

                    @Override
                    public void process(Record<String, String> record) {
                        context.forward(record.withTimestamp(YEAR_2099_MS + record.timestamp()));
                    }
                })),
                10)));
        assertThat(app.send("a", 0, "k", "x", 1, 2, 10).settle().results()).containsExactly("x@" + YEAR_2099_MS + "=2");
    }

    @Test
    void streamTimePunctuationGoesOnAfterARecordFromTheFarFuture() {
        List<Long> calls = new ArrayList<>();
        start(builder -> input(builder, "a").process(() -> new Processor<String, String, Void, Void>() {
            @Override
            public void init(ProcessorContext<Void, Void> context) {
                context.schedule(ofMillis(10), PunctuationType.STREAM_TIME, calls::add);
            }

            @Override
            public void process(Record<String, String> record) {}
        }));
        app.send("a", 0, "k", "x", 1, YEAR_2099_MS, 2, 11, 12, 25).settle();
        assertThat(calls).containsExactly(1L, YEAR_2099_MS, 11L, 25L);
    }

    @Test
    void aPartitionThatPausesAfterOneIsStillWaitedFor() {
        start(builder -> show(runningCounts(byValue(input(builder, "a")), 10)));
        app.send("a", 0, "k", "x", NOW_MS)
                .rounds(2)
                .send("a", 0, "k", "y", YEAR_2099_MS)
                .settle();
        app.send("a", 1, "k", "x", NOW_MS + 5_000).settle();
        assertThat(app.send("a", 0, "k", "x", NOW_MS + 1).settle().results()).endsWith("x@" + NOW_MS + "=2");
    }

    @Test
    void aTaskThatHasABacklogTakesNoPauseForSilence() {
        start(builder -> show(counts(input(builder, "a").groupByKey(), 10)));
        long nowMs = app.nowMs;
        app.send("a", 0, "k", "", nowMs, YEAR_2099_MS, nowMs + 1).fetchAtMost(2).rounds(1);
        assertThat(app.fetchAtMost(0).settle().results()).isEmpty();
        app.fetchAtMost(2).send("a", 0, "k", "", nowMs + 10);
        assertThat(app.settle().results()).containsExactly("k@" + nowMs + "=2");
    }

    @Test
    void timeComesBackToWhereThePresentHadBeen() {
        start(builder -> show(counts(byValue(input(builder, "a")), 10)));
        long nowMs = app.nowMs;
        app.send("a", 0, "k", "j", nowMs + 100, YEAR_2099_MS).settle();
        assertThat(app.send("a", 0, "k", "j", nowMs).settle().results()).contains("j@" + nowMs + "=1");
    }

    private static KStream<String, String> aMillisecondLater(KStream<String, String> stream) {
        return stream.processValues(() -> new ContextualFixedKeyProcessor<String, String, String>() {
            @Override
            public void process(FixedKeyRecord<String, String> record) {
                context().forward(record.withTimestamp(record.timestamp() + 1));
            }
        });
    }

    @Test
    void aResultThatASlowerPartitionHadKeptBackDoesNotUndoAFlush() {
        start(builder -> {
            KStream<String, String> all =
                    input(builder, "a").filter((key, value) -> !value.isEmpty()).repartition();
            KStream<String, String> finals = counts(all.groupByKey(), 10)
                    .toStream((window, count) -> window.key())
                    .mapValues((key, count) -> key);
            show(counts(
                    byValue(aMillisecondLater(finals.merge(all.filter((key, value) -> value.equals("z"))))), 1_000));
        });
        app.send("a", 0, "x", "x", NOW_MS).send("a", 1, "x", "", NOW_MS).rounds(1);
        app.send("a", 0, "x", "z", NOW_MS + HOUR_MS / 2)
                .send("a", 1, "x", "", NOW_MS + 20)
                .stall(0, 1)
                .stall(2, 0)
                .stall(2, 1)
                .settle();
        app.resume().stall(2, 0).stall(2, 1).settle();
        assertThat(app.resume().settle().results()).containsExactly("x@" + NOW_MS + "=1");
    }

    @Test
    void aPartitionThatStopsInTheFutureHoldsNothingBackBelowChangedTimestamps() {
        start(builder ->
                show(counts(byValue(aMillisecondLater(input(builder, "a").repartition())), 10)));
        app.send("a", 1, "k", "x", 1, YEAR_2099_MS);
        for (int round = 0; round < 100; round++) {
            app.send("a", 0, "k", "x", 10L * round).rounds(1);
        }
        assertThat(app.results()).contains("x@900=1");
    }

    /** The windows of "a" close between records, or with a record if its partition believes in the future already. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theResultsThatAFlushLetsOutDoNotUndoIt(boolean alreadyBelieved) {
        start(builder -> show(counts(
                byValue(aMillisecondLater(counts(
                                        input(builder, "a")
                                                .filter((key, value) -> !value.isEmpty())
                                                .groupByKey(),
                                        10)
                                .toStream((window, count) -> window.key())
                                .mapValues((key, count) -> key))
                        .merge(input(builder, "b"))),
                1_000)));
        app.send("a", 0, "x", "x", NOW_MS, NOW_MS + 10, NOW_MS + 2_000)
                .send("b", 0, "y", "y", NOW_MS + 2_000)
                .settle();
        app.send("b", 0, "z", "z", NOW_MS + HOUR_MS / 2).stall(1, 0).stall(1, 1);
        if (alreadyBelieved) {
            app.send("a", 0, "z", "", NOW_MS + HOUR_MS / 2).settle();
        }
        app.send("a", 0, "z", "z", NOW_MS + HOUR_MS / 2).settle();
        assertThat(app.resume().restart().settle().results())
                .containsExactlyInAnyOrder(
                        "x@" + NOW_MS + "=2", "x@" + (NOW_MS + 2_000) + "=1", "y@" + (NOW_MS + 2_000) + "=1");
    }

    @Test
    void timestampsThatAProcessorPassesOnAreNotBelievedBeforeTheirPartitionDoes() {
        start(builder -> show(counts(
                byValue(aMillisecondLater(input(builder, "a").filter((key, value) -> !value.isEmpty()))), 10)));
        long nowMs = app.nowMs;
        app.send("a", 0, "k", "x", nowMs, nowMs + 100).send("a", 1, "k", "", nowMs);
        app.send("a", 1, "k", "y", YEAR_2099_MS, YEAR_2099_MS)
                .send("a", 1, "k", "", nowMs + 1)
                .rounds(3);
        app.send("a", 1, "k", "x", nowMs + 2).send("a", 1, "k", "x", nowMs + 100);
        assertThat(app.settle().results()).containsExactly("x@" + nowMs + "=2");
    }
}
