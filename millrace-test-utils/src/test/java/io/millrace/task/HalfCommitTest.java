package io.millrace.task;

import static java.time.Duration.ofMillis;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.trigger.Triggers;
import io.millrace.trigger.WindowResult;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without transactions, input is replayed on whatever part of a commit has arrived. That repeats results and invents none. */
class HalfCommitTest {
    private static final int SEEDS = 100;
    private static final int RECORDS = 12;
    private static final Duration GRACE = ofMillis(100);
    private static final Grouped<String, String> TEXT = Grouped.with(Serdes.String(), Serdes.String());

    @TempDir
    Path directory;

    @Test
    void slidingWindows() {
        checkWindows(builder -> show(slidingWindows(builder.stream("a"), EmitStrategy.onWindowClose())
                .toStream()));
    }

    @Test
    void suppressedSlidingWindows() {
        checkWindows(builder -> show(finals(slidingWindows(builder.stream("a"), EmitStrategy.onWindowUpdate()))));
    }

    @Test
    void suppressedSessions() {
        checkWindows(builder -> show(finals(sessions(builder))));
    }

    @Test
    void triggeredSessions() {
        checkWindows(builder -> show(Triggers.earlyThenFinal(sessions(builder), Duration.ofDays(1), Named.as("trigger"))
                .filter((window, result) -> result instanceof WindowResult.Final<String>)
                .mapValues(result -> ((WindowResult.Final<String>) result).value())));
    }

    @Test
    void aRecordWhosePartnerComesAheadOfItsReplayIsOnlyJoined() {
        Random random = new Random(1);
        for (int run = 0; run < SEEDS; run++) {
            String own = run % 2 == 0 ? "a" : "b";
            String other = run % 2 == 0 ? "b" : "a";
            try (TaskGroup app = new TaskGroup(
                    directory, Map.of(), builder -> outerJoin(builder).to("out"))) {
                app.send(own, 0, "k", own, 10).crashInCommit(random);
                app.send(other, 0, "k", other, 5)
                        .send(other, 0, "closer", "x", 1_000)
                        .rounds(1);

                assertThat(app.results()).as("run %d", run).containsOnly("k=a+b");
            }
        }
    }

    @Test
    void aRecordThatAProcessorHasSeenIsInTheAggregateBelowIt() {
        Random random = new Random(1);
        for (int run = 0; run < SEEDS; run++) {
            try (TaskGroup app = new TaskGroup(directory, Map.of(), HalfCommitTest::unionOfFirstSightings)) {
                app.send("a", 0, "k", "r1", 1).crashInCommit(random);
                app.send("a", 0, "k", "r2", 2).rounds(1);

                assertThat(app.results()).as("run %d", run).endsWith("k=r1 r2");
            }
        }
    }

    @Test
    void aRecordThatAProcessorHasSeenIsInTheSlidingWindowBelowIt() {
        Random random = new Random(1);
        for (int run = 0; run < SEEDS; run++) {
            try (TaskGroup app = new TaskGroup(
                    directory,
                    Map.of(),
                    builder -> show(slidingWindows(firstSightings(builder), EmitStrategy.onWindowClose())
                            .toStream()))) {
                app.send("a", 0, "k", "r1", 20).crashInCommit(random);
                app.send("a", 0, "closer", "x", 1_000).rounds(1);

                assertThat(app.results()).as("run %d", run).containsOnly("k@10..20=r1");
            }
        }
    }

    @Test
    void theStoresOfOneProcessorShareAStageAndNoneIsSpentOnAbsentDeletions() {
        Consumer<StreamsBuilder> topology = builder -> {
            builder.addStateStore(textStore("one")).addStateStore(textStore("two"));
            firstSightings(builder)
                    .process(
                            () -> new ContextualProcessor<String, String, Void, Void>() {
                                @Override
                                public void process(Record<String, String> record) {
                                    for (String name : List.of("one", "two")) {
                                        context()
                                                .<KeyValueStore<String, String>>getStateStore(name)
                                                .put(record.key(), record.value());
                                    }
                                }
                            },
                            "one",
                            "two");
        };
        try (TaskGroup app = new TaskGroup(directory, Map.of(), topology)) {
            assertThat(app.send("a", 0, "k", "r1", 1).stagesOfCommit())
                    .containsExactly(
                            Set.of(),
                            Set.of("app-one-changelog", "app-two-changelog"),
                            Set.of("app-seen-changelog"),
                            Set.of());
        }
    }

    @Test
    void aProcessorThatReadsATableFromFurtherUpStillLogsBeforeTheProcessorAboveIt() {
        Consumer<StreamsBuilder> topology = builder -> {
            builder.addStateStore(textStore("seen")).addStateStore(textStore("copies"));
            builder.<String, String>stream("a")
                    .toTable(Materialized.as("table"))
                    .toStream()
                    .processValues(FirstSightings::new, "seen")
                    .process(
                            () -> new ContextualProcessor<String, String, Void, Void>() {
                                @Override
                                public void process(Record<String, String> record) {
                                    var unused = context().getStateStore("table");
                                    context()
                                            .<KeyValueStore<String, String>>getStateStore("copies")
                                            .put(record.key(), record.value());
                                }
                            },
                            "table",
                            "copies");
        };
        try (TaskGroup app = new TaskGroup(directory, Map.of(), topology)) {
            assertThat(app.send("a", 0, "k", "r1", 1).stagesOfCommit())
                    .containsSubsequence(Set.of("app-copies-changelog"), Set.of("app-seen-changelog"));
        }
    }

    @Test
    void aDeletedRowIsGoneFromTheTableBelow() {
        Random random = new Random(1);
        for (int run = 0; run < SEEDS; run++) {
            try (TaskGroup app = new TaskGroup(directory, Map.of(), HalfCommitTest::lookUpsInADerivedTable)) {
                app.send("a", 0, "k", "row", 1).rounds(1);
                app.send("a", 0, "k", "gone", 2).crashInCommit(random).rounds(1);
                app.send("b", 0, "k", "?", 3).rounds(1);

                assertThat(app.results()).as("run %d", run).containsExactly("k=null");
            }
        }
    }

    @Test
    void aRecordThatTheTimeLetsOutOfAJoinIsInTheAggregateBelowIt() {
        Random random = new Random(1);
        for (int run = 0; run < SEEDS; run++) {
            try (TaskGroup app = new TaskGroup(
                    directory,
                    Map.of(),
                    builder -> outerJoin(builder)
                            .groupByKey()
                            .reduce(HalfCommitTest::union)
                            .toStream()
                            .to("out"))) {
                app.send("a", 0, "k", "r1", 10).rounds(1);
                app.send("a", 0, "k", "r2", 100).crashInCommit(random);
                app.send("a", 0, "closer", "x", 1_000).rounds(1);

                assertThat(app.results()).as("run %d", run).endsWith("k=r1+null r2+null");
            }
        }
    }

    @Test
    void aFinalResultThatIsNotRepeatedStillMovesTimeFurtherDown() {
        Random random = new Random(1);
        for (int run = 0; run < SEEDS / 2; run++) {
            try (TaskGroup app = new TaskGroup(directory, Map.of(), HalfCommitTest::windowsOfWindows)) {
                app.send("a", 0, "k", "r1", 5).send("a", 0, "k", "r2", 15).rounds(1);
                app.send("a", 0, "k", "r3", 25).crashInCommit(random).settle();

                assertThat(app.results()).as("run %d", run).containsOnly("all@0..10=r1");
            }
        }
    }

    private void checkWindows(Consumer<StreamsBuilder> topology) {
        for (int seed = 0; seed < SEEDS; seed++) {
            assertThat(results(topology, seed, true)).as("seed %d", seed).isEqualTo(results(topology, seed, false));
        }
    }

    private Set<String> results(Consumer<StreamsBuilder> topology, int seed, boolean crashes) {
        Random input = new Random(seed);
        Random faults = new Random(-seed);
        try (TaskGroup app = new TaskGroup(directory, Map.of(), topology)) {
            for (int record = 0; record < RECORDS; record++) {
                app.send("a", 0, "k", "r" + record, 3L * record + input.nextInt(15));
                if (record == RECORDS / 4) {
                    app.rounds(1);
                } else if (crashes && faults.nextInt(4) == 0) {
                    app.crashInCommit(faults);
                }
            }
            app.send("a", 0, "closer", "x", 1_000);
            if (crashes) {
                app.crashInCommit(faults);
            }
            app.rounds(2);
            assertThat(app.results()).isNotEmpty();
            return Set.copyOf(app.results());
        }
    }

    private static KGroupedStream<String, String> grouped(StreamsBuilder builder) {
        return builder.<String, String>stream("a").groupByKey(TEXT);
    }

    private static KStream<Windowed<String>, String> finals(KTable<Windowed<String>, String> windows) {
        return windows.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                .toStream();
    }

    private static KTable<Windowed<String>, String> slidingWindows(KStream<String, String> input, EmitStrategy when) {
        return input.groupByKey(TEXT)
                .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(ofMillis(10), GRACE))
                .emitStrategy(when)
                .reduce(HalfCommitTest::union);
    }

    private static KTable<Windowed<String>, String> sessions(StreamsBuilder builder) {
        return grouped(builder)
                .windowedBy(SessionWindows.ofInactivityGapAndGrace(ofMillis(4), GRACE))
                .reduce(HalfCommitTest::union);
    }

    private static String union(String names, String others) {
        return Stream.of((names + " " + others).split(" ")).distinct().sorted().collect(joining(" "));
    }

    private static void show(KStream<Windowed<String>, String> results) {
        results.selectKey((key, names) -> key.key() + "@" + key.window().start() + ".."
                        + key.window().end())
                .to("out");
    }

    private static void windowsOfWindows(StreamsBuilder builder) {
        TimeWindows tens = TimeWindows.ofSizeWithNoGrace(ofMillis(10));
        show(finals(grouped(builder).windowedBy(tens).reduce(HalfCommitTest::union))
                .groupBy((window, names) -> "all", TEXT)
                .windowedBy(tens)
                .emitStrategy(EmitStrategy.onWindowClose())
                .reduce(HalfCommitTest::union)
                .toStream());
    }

    private static void unionOfFirstSightings(StreamsBuilder builder) {
        firstSightings(builder)
                .groupByKey()
                .reduce(HalfCommitTest::union)
                .toStream()
                .to("out");
    }

    private static KStream<String, String> firstSightings(StreamsBuilder builder) {
        builder.addStateStore(textStore("seen"));
        return builder.<String, String>stream("a").processValues(FirstSightings::new, "seen");
    }

    private static StoreBuilder<KeyValueStore<String, String>> textStore(String name) {
        return Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.String());
    }

    private static final class FirstSightings extends ContextualFixedKeyProcessor<String, String, String> {
        @Override
        public void process(FixedKeyRecord<String, String> record) {
            KeyValueStore<String, String> seen = context().getStateStore("seen");
            if (seen.putIfAbsent(record.value(), "") == null) {
                context().forward(record);
            }
        }
    }

    private static void lookUpsInADerivedTable(StreamsBuilder builder) {
        KTable<String, String> derived = builder.<String, String>stream("a")
                .mapValues(value -> value.equals("gone") ? null : value)
                .toTable(Materialized.as("table"))
                .mapValues(value -> value + "!", Materialized.as("derived"));
        builder.<String, String>stream("b")
                .leftJoin(derived, (question, row) -> String.valueOf(row))
                .to("out");
    }

    private static KStream<String, String> outerJoin(StreamsBuilder builder) {
        return builder.<String, String>stream("a")
                .outerJoin(
                        builder.<String, String>stream("b"),
                        (left, right) -> left + "+" + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(10)));
    }
}
