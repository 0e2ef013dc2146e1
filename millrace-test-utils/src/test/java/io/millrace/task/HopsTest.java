package io.millrace.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.support.KeyPartitions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What waits for the tasks upstream, beside windows behind a repartition. */
class HopsTest extends TaskGroupFixture {
    private static final int HOME = KeyPartitions.of(new byte[] {'k'}, 2);

    @Test
    void aTopicOfTheApplicationsOwnIsAHop() {
        start(builder -> {
            input(builder, "a").to("own");
            show(counts(input(builder, "own").groupByKey(), 10));
        });
        app.send("a", 0, "k", "x", 1, 100).send("a", 1, "k", "x", 2).stall(0, 1).settle();
        assertThat(app.resume().settle().results()).containsExactly("k@0=2");
    }

    @Test
    void timeGoesOnInWhatOthersWriteToIt() {
        start(builder -> {
            input(builder, "a").to("own");
            show(counts(input(builder, "own").groupByKey(), 10));
        });
        assertThat(app.send("own", HOME, "k", "x", 1, 100).settle().results()).containsExactly("k@0=1");
    }

    @Test
    void andWhereItFeedsItself() {
        start(builder -> {
            KStream<String, String> all = input(builder, "a").merge(input(builder, "own"));
            all.filter((key, value) -> value.equals("again"))
                    .mapValues(value -> "")
                    .to("own");
            show(counts(all.groupByKey(), 10));
        });
        app.send("a", HOME, "k", "again", 1).settle();
        assertThat(app.send("a", HOME, "k", "", 100).settle().results()).containsExactly("k@0=2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWindowWaitsForWhatALeftJoinHolds(boolean regrouped) {
        start(builder -> {
            KStream<String, String> joined = input(builder, "a")
                    .leftJoin(
                            input(builder, "b"),
                            (left, right) -> left,
                            JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(100)));
            show(counts(regrouped ? byValue(joined) : joined.groupByKey(), 10));
        });
        app.send("a", 0, "k", "k", 1)
                .send("a", 0, "j", "k", 50)
                .send("b", 0, "j", "", 50)
                .settle();
        assertThat(app.results()).isEmpty();
        assertThat(app.send("a", 0, "j", "k", 120).settle().results())
                .containsExactly("k@0=1", (regrouped ? "k" : "j") + "@50=1");
    }

    private void startLookups(boolean versioned) {
        start(builder -> input(builder, "a")
                .leftJoin(
                        input(builder, "b")
                                .selectKey((key, value) -> "k")
                                .toTable(
                                        versioned
                                                ? Materialized.as(
                                                        Stores.persistentVersionedKeyValueStore("prices", ofMillis(20)))
                                                : Materialized.as("prices")),
                        (order, price) -> price + "")
                .to("out"));
    }

    @Test
    void aStreamWaitsWhileItsTableHasABacklogUpstream() {
        startLookups(true);
        app.send("b", 0, "", "1", 10)
                .send("b", 0, "", "3", 300)
                .send("b", 1, "", "2", 100)
                .send("a", HOME, "k", "", 11, 101, 301);
        assertThat(app.stall(1, 1).settle().results()).isEmpty();
        assertThat(app.resume().settle().results()).containsExactly("k=1", "k=2", "k=3");
    }

    @Test
    void aTableWithoutVersionsIsNotRunAheadForThat() {
        startLookups(false);
        app.send("b", 0, "", "1", 10).send("b", 0, "", "2", 100).send("a", HOME, "k", "", 11, 101);
        assertThat(app.settle().results()).containsExactly("k=1", "k=2");
    }

    @Test
    void aLiveRecordDoesNotWaitForATableThatKeepsUp() {
        startLookups(false);
        app.send("b", 0, "", "1", app.nowMs).settle();
        assertThat(app.send("a", HOME, "k", "", app.nowMs).rounds(1).results()).containsExactly("k=1");
    }

    @Test
    void aStreamMayBeJoinedWithItsOwnAggregate() {
        start(builder -> {
            KStream<String, String> stream = input(builder, "a");
            stream.leftJoin(byValue(stream).count(), (value, count) -> "seen").to("out");
        });
        assertThat(app.send("a", HOME, "k", "k", 1, 2).settle().results()).hasSize(2);
    }

    @Test
    void anInputThatFeedsARekeyedTableStaysMergedWithTheStream() {
        start(builder -> {
            KTable<String, String> prices = input(builder, "b").toTable();
            input(builder, "a")
                    .leftJoin(prices, (order, price) -> price + "")
                    .leftJoin(byValue(prices.toStream()).count(), (price, count) -> price)
                    .to("out");
        });
        app.send("b", HOME, "k", "1", 10).send("b", HOME, "k", "2", 100).send("a", HOME, "k", "", 11, 101);
        assertThat(app.settle().results()).containsExactly("k=1", "k=2");
    }

    @Test
    void aStreamThatFeedsOneTableStillWaitsForAnother() {
        start(builder -> {
            KStream<String, String> orders = input(builder, "a");
            orders.leftJoin(input(builder, "b").selectKey((key, value) -> "k").toTable(), (order, price) -> price + "")
                    .leftJoin(byValue(orders).count(), (price, count) -> price)
                    .to("out");
        });
        app.send("b", 0, "", "1", 10).send("b", 0, "", "2", 100).send("a", HOME, "k", "k", 11, 101);
        assertThat(app.settle().results()).containsExactly("k=1", "k=2");
    }

    @Test
    void aStreamWaitsForATableThatIsFedByAnotherOfItsTables() {
        start(builder -> {
            KTable<String, String> prices = input(builder, "b")
                    .selectKey((key, value) -> "k")
                    .toTable(Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as("prices")
                            .withCachingDisabled());
            input(builder, "a")
                    .leftJoin(prices, (order, price) -> order)
                    .leftJoin(prices.toStream().groupBy((key, price) -> key).count(), (order, count) -> count + "")
                    .to("out");
        });
        app.send("b", 0, "", "1", 10, 100).send("a", HOME, "k", "", 11, 101);
        assertThat(app.settle().results()).containsExactly("k=1", "k=2");
    }

    /** Counts in windows of 10 ms, and emits each from a punctuator once stream time has passed it. */
    private static final class Punctuated implements Processor<String, String, String, String> {
        private WindowStore<String, Long> store;
        private long emittedMs = Long.MAX_VALUE;

        @Override
        public void init(ProcessorContext<String, String> context) {
            store = context.getStateStore("counts");
            context.schedule(ofMillis(10), PunctuationType.STREAM_TIME, nowMs -> {
                for (; emittedMs <= nowMs - 10; emittedMs += 10) {
                    Long count = store.fetch("k", emittedMs);
                    if (count != null) {
                        context.forward(new Record<>("k@" + emittedMs, count.toString(), nowMs));
                    }
                }
            });
        }

        @Override
        public void process(Record<String, String> record) {
            long startMs = record.timestamp() / 10 * 10;
            emittedMs = Math.min(emittedMs, startMs);
            Long count = store.fetch("k", startMs);
            store.put("k", count == null ? 1 : count + 1, startMs);
        }
    }

    private void startPunctuated(Function<StreamsBuilder, KStream<String, String>> stream) {
        start(builder -> {
            builder.addStateStore(Stores.windowStoreBuilder(
                    Stores.inMemoryWindowStore("counts", ofMillis(30), ofMillis(10), false),
                    Serdes.String(),
                    Serdes.Long()));
            stream.apply(builder)
                    .repartition()
                    .process(Punctuated::new, "counts")
                    .to("out");
        });
    }

    @Test
    void streamTimeAndRetentionFollowTheWatermark() {
        startPunctuated(builder -> input(builder, "a"));
        app.send("a", 0, "k", "", 1, 11, 500)
                .send("a", 1, "k", "", 2, 12)
                .stall(0, 1)
                .settle();
        assertThat(app.results()).isEmpty();
        assertThat(app.resume().settle().results()).containsExactly("k@0=2", "k@10=2");
    }

    /** Kafka Streams lets the unmatched record out as soon as it sees the one that flushes. */
    @Test
    void streamTimeWaitsForAResultThatOnlyADoubtHoldsBack() {
        startPunctuated(builder -> input(builder, "a")
                .leftJoin(
                        input(builder, "b"),
                        (left, right) -> "",
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(1))));
        long nowMs = app.nowMs;
        app.send("a", 0, "k", "", nowMs + 1, nowMs + 5)
                .send("a", 1, "k", "", nowMs + 6)
                .settle();
        app.send("a", 0, "k", "", nowMs + 600_000)
                .send("b", 0, "k", "", nowMs + 600_000)
                .rounds(3);
        app.send("a", 1, "j", "", nowMs + 600_000).settle();
        assertThat(app.results()).containsExactly("k@" + nowMs + "=3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplayGivesTheResultsOfTheFirstRun(boolean regrouped) {
        start(builder -> show(counts(
                regrouped ? byValue(input(builder, "a")) : input(builder, "a").groupByKey(), 10)));
        app.send("a", 0, "k", "k", 1, 2, 11, 500).send("a", 1, "j", "j", 3, 500).pause(300_000);
        List<String> first = List.copyOf(app.results());
        assertThat(first).containsExactlyInAnyOrder("k@0=2", "k@10=1", "j@0=1");
        assertThat(app.rewind().settle().results()).containsExactlyInAnyOrderElementsOf(first);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplayGoesOnInStoresFromTheFirstRun(boolean standby) {
        start(builder -> show(counts(byValue(input(builder, "a")), 10)));
        app.send("a", 0, "k", "k", 1, 2, 500).send("a", 1, "k", "k", 3, 500).pause(300_000);
        app.copyStores().rewind().stall(0, 1).settle();
        (standby ? app.followLogs() : app).restart();
        assertThat(app.resume().settle().results()).containsExactly("k@0=3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void replaysAreSeenWithoutTheCheckpointTopic(boolean regrouped) {
        start(builder -> show(counts(
                        regrouped
                                ? byValue(input(builder, "a"))
                                : input(builder, "a").groupByKey(),
                        10)))
                .withoutCheckpointTopic();
        app.send("a", 0, "k", "k", 1, 2, 11, 500).send("a", 1, "j", "j", 3, 500).pause(300_000);
        for (int replay = 0; replay < 2; replay++) {
            assertThat(app.withoutCheckpoints().rewind().pause(300_000).results())
                    .containsExactlyInAnyOrder("k@0=2", "k@10=1", "j@0=1");
        }
    }

    @Test
    void aReplayIntoOpenWindowsClosesNoneEarly() {
        start(
                Map.of("statestore.cache.max.bytes", 0),
                builder -> show(input(builder, "a")
                        .groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(ofMillis(100), ofMillis(50)))
                        .count()
                        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))));
        app.send("a", 0, "k", "", 110, 90, 190).settle();
        assertThat(app.results()).containsExactly("k@0=1");
        // Moving the offsets does not empty the stores.
        assertThat(app.rewind().settle().results()).containsExactly("k@0=2");
    }

    @Test
    void suppressionBelowACacheKeepsTheDistanceOfChangedTimestamps() {
        start(builder -> show(runningCounts(
                        input(builder, "a")
                                .filter((key, value) -> key.equals("k"))
                                .repartition()
                                .processValues(() -> new Shifting(-1_000))
                                .groupByKey(),
                        10)
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))));
        app.send("a", 1, "j", "", 1_001).send("a", 0, "j", "", 1_001).rounds(3);
        app.send("a", 1, "k", "", 1_002)
                .stall(0, 1)
                .send("a", 0, "k", "", 1_500)
                .rounds(6);
        assertThat(app.resume().settle().results()).containsExactly("k@0=1");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 20})
    void theFirstRecordThatAProcessorMovesBackClosesNothing(int roundsToCommit) {
        start(builder -> show(counts(
                byValue(input(builder, "a")
                        .filter((key, value) -> value.equals("k"))
                        .processValues(() -> new Shifting(-1_000))),
                10)));
        app.send("a", 0, "k", "", 1_001).send("a", 1, "k", "", 1_001).settle();
        app.withoutCommitsOf(0, 0).send("a", 0, "k", "k", 1_500).rounds(roundsToCommit);
        app.resume().send("a", 1, "k", "k", 1_002).stall(0, 1).rounds(2);
        assertThat(app.resume().settle().results()).containsExactly("k@0=1");
    }

    @Test
    void windowsCloseBelowAProcessorThatMovesHeldResultsFarAhead() {
        start(builder -> show(counts(
                byValue(counts(byValue(input(builder, "a")), 10)
                        .toStream((window, count) -> window.key())
                        .mapValues((key, count) -> key)
                        .repartition()
                        .processValues(() -> new Shifting(1_000_000))),
                10)));
        for (int round = 0; round < 40; round++) {
            app.send("a", 0, "k", "x", 10L * round)
                    .send("a", 1, "k", "x", 10L * round)
                    .rounds(1);
        }
        assertThat(app.results()).contains("x@1000250=1");
    }

    @Test
    void aProcessorThatForwardsNothingHoldsNothingBack() {
        start(builder -> {
            input(builder, "a")
                    .filter((key, value) -> false)
                    .processValues(() -> new Shifting(-1_000))
                    .to("own");
            show(counts(input(builder, "own").groupByKey(), 10));
        });
        app.send("a", 0, "k", "", 200).send("own", HOME, "k", "x", 1, 100);
        assertThat(app.settle().results()).containsExactly("k@0=1");
    }

    @Test
    void aReplayKeepsTheDistanceOfChangedTimestamps() {
        start(builder -> show(counts(
                input(builder, "a")
                        .repartition()
                        .processValues(() -> new Shifting(-1_000))
                        .groupByKey(),
                10)));
        app.send("a", 0, "k", "", 1_001, 1_011, 5_000)
                .send("a", 1, "k", "", 1_002)
                .pause(300_000);
        app.send("a", 0, "k", "", 9_000).send("a", 1, "k", "", 1_012, 9_000).pause(300_000);
        app.rewind().fetchAtMost(1);
        assertThat(app.settle().results()).containsExactly("k@0=2", "k@10=2", "k@4000=1");
    }

    @Test
    void aReplayDoesNotGoByWhatAProcessorWroteInTheFirstRun() {
        start(builder -> show(counts(
                byValue(input(builder, "a").merge(input(builder, "b")).processValues(() -> new Shifting(-1_000))),
                10)));
        app.send("b", 0, "k", "k", 1_001, 5_000)
                .send("b", 1, "k", "k", 1_002, 5_000)
                .pause(300_000);
        app.rewind(Set.of("b")).stall(0, 0).stall(0, 1).rounds(2);
        app.resume().stall(1, 0).stall(1, 1).rounds(1);
        assertThat(app.resume().fetchOfHopsAtMost(2).settle().results()).containsExactly("k@0=2");
    }

    @Test
    void aReplayOfOneInputOfACogroupKeepsTheOpenWindowsOfTheOther() {
        start(builder -> {
            Aggregator<String, String, String> add = (key, value, all) -> all + value;
            show(input(builder, "a")
                    .groupByKey()
                    .cogroup(add)
                    .cogroup(input(builder, "b").groupByKey(), add)
                    .windowedBy(TimeWindows.ofSizeWithNoGrace(ofMillis(10)))
                    .aggregate(() -> "")
                    .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())));
        });
        app.send("a", 0, "k", "a", 1, 200_000).send("b", 0, "j", "b", 1).rounds(1);
        app.send("b", 0, "k", "b", 2, 200_000).rewind(Set.of("b"));
        assertThat(app.settle().results()).contains("k@0=ab");
    }

    @Test
    void aRecordFromTheFutureDoesNotPassForAChangeOfTimestamps() {
        start(builder -> {
            input(builder, "a").to("own");
            show(counts(
                    input(builder, "own")
                            .processValues(() -> new Shifting(-1_000))
                            .groupByKey(),
                    10));
        });
        String other = Stream.of("h", "i", "j", "l")
                .filter(key -> KeyPartitions.of(key.getBytes(UTF_8), 2) != HOME)
                .findFirst()
                .orElseThrow();
        long nowMs = app.nowMs;
        app.send("a", 0, "k", "", nowMs - 900)
                .rounds(1)
                .send("a", 0, "k", "", nowMs - 800)
                .stall(0, 0);
        app.send("a", 1, other, "", YEAR_2099_MS, YEAR_2099_MS)
                .send("a", 1, "k", "", YEAR_2099_MS, nowMs)
                .settle();
        assertThat(app.results()).isEmpty();
        assertThat(app.resume().settle().results()).contains("k@" + (nowMs - 1_800) + "=1");
    }

    @Test
    void oneInputOfACogroupExpiresNothingThatIsHeldAboveAnother() {
        start(builder -> {
            Aggregator<String, String, String> add = (key, value, all) -> all + value;
            KStream<String, String> unmatched = input(builder, "a")
                    .leftJoin(
                            input(builder, "own"),
                            (left, right) -> left,
                            JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(5)));
            unmatched
                    .repartition()
                    .groupByKey()
                    .cogroup(add)
                    .cogroup(input(builder, "b").repartition().groupByKey(), add)
                    .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ofMillis(10)))
                    .aggregate(() -> "", (key, one, other) -> one + other)
                    .toStream((session, all) -> session.key())
                    .filter((key, all) -> all != null)
                    .to("out");
        });
        app.send("b", HOME, "k", "b", 1).send("a", HOME, "k", "a", 2).settle();
        app.send("b", HOME, "k", "c", 1_000_000)
                .send("own", 1 - HOME, "j", "", 1_000_000)
                .pause(300_000);
        assertThat(app.send("a", HOME, "k", "d", 1_000_000).settle().results()).contains("k=ba");
    }

    @Test
    void aReplayWaitsUntilEachTaskUpstreamHasFoundThatItIsOne() {
        start(
                Map.of("statestore.cache.max.bytes", 0),
                builder -> show(runningCounts(byValue(input(builder, "a").merge(input(builder, "b"))), 10)));
        app.send("a", 0, "k", "k", 1, 500).send("a", 1, "k", "k", 2, 500).pause(300_000);
        assertThat(app.rewind().stall(0, 1).pause(60_000).results()).isEmpty();
        assertThat(app.resume().settle().results()).contains("k@0=1", "k@0=2").doesNotContain("k@0=3");
    }

    @Test
    void aRecordFromTheFutureFlushesThroughTheApplicationsOwnTopicThoughASlowerTaskFollowsIt() {
        start(builder -> {
            input(builder, "a").to("own");
            show(counts(input(builder, "own").groupByKey(), 10));
        });
        long nowMs = app.nowMs;
        app.send("a", 0, "k", "", nowMs, YEAR_2099_MS).send("a", 1, "k", "", nowMs + 1);
        assertThat(app.settle().settle().results()).containsExactly("k@" + nowMs + "=2");
    }

    private static final class Shifting extends ContextualFixedKeyProcessor<String, String, String> {
        private final long byMs;

        Shifting(long byMs) {
            this.byMs = byMs;
        }

        @Override
        public void process(FixedKeyRecord<String, String> record) {
            context().forward(record.withTimestamp(record.timestamp() + byMs));
        }
    }

    @Test
    void rowsFromTheFutureExpireNothingInAProcessorsStore() {
        startPunctuated(builder -> input(builder, "a"));
        long nowMs = app.nowMs;
        app.send("a", 0, "k", "", YEAR_2099_MS, YEAR_2099_MS, nowMs)
                .send("a", 1, "k", "", nowMs + 1)
                .rounds(4);
        app.send("a", 0, "k", "", nowMs + 500).send("a", 1, "k", "", nowMs + 500);
        assertThat(app.settle().results()).containsExactly("k@" + nowMs + "=2");
    }

    @Test
    void aReplayDoesNotAddToWindowsThatOnlyAnEmptyPartitionHadKept() {
        start(builder -> show(runningCounts(byValue(input(builder, "a")), 10)));
        app.send("a", 0, "k", "k", 1, 2, 200_000).settle();
        assertThat(app.rewind().settle().results()).contains("k@0=2");
    }

    @Test
    void aReplayDoesNotAddToWindowsThatARecordFromTheFutureHasClosed() {
        start(builder -> show(counts(input(builder, "a").groupByKey(), 10)));
        long nowMs = TaskGroup.START_MS;
        app.send("a", 0, "k", "k", nowMs, nowMs, nowMs + 600_000).settle();
        assertThat(app.rewind().settle().results()).containsExactly("k@" + nowMs + "=2");
    }
}
