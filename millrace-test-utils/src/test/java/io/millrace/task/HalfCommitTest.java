package io.millrace.task;

import static java.time.Duration.ofMillis;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without transactions, input is replayed on whatever part of a commit has arrived. No deletion arrives before all puts have. */
class HalfCommitTest {
    private static final int SEEDS = 100;
    private static final Grouped<String, String> TEXT = Grouped.with(Serdes.String(), Serdes.String());

    @TempDir
    Path directory;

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
                app.send("a", 0, "closer", "x", 1_000).settle();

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

    @Test
    void aSessionThatWasMergedIntoALongerOneDoesNotComeByItself() {
        Random random = new Random(1);
        for (int run = 0; run < SEEDS / 2; run++) {
            try (TaskGroup app = new TaskGroup(
                    directory,
                    Map.of(),
                    builder -> show(finals(grouped(builder)
                            .windowedBy(SessionWindows.ofInactivityGapAndGrace(ofMillis(10), ofMillis(100)))
                            .reduce(HalfCommitTest::union))))) {
                app.send("a", 0, "k", "r1", 5).send("a", 0, "k", "r2", 20).send("a", 0, "k", "r3", 40);
                app.crashInCommit(random).send("a", 0, "k", "r4", 12);
                app.send("a", 0, "closer", "x", 1_000).settle();
                assertThat(app.results()).as("run %d", run).containsOnly("k@5..20=r1 r2 r4", "k@40..40=r3");
            }
        }
    }

    private static KGroupedStream<String, String> grouped(StreamsBuilder builder) {
        return builder.<String, String>stream("a").groupByKey(TEXT);
    }

    private static KStream<Windowed<String>, String> finals(KTable<Windowed<String>, String> windows) {
        return windows.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                .toStream();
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

    private static KStream<String, String> outerJoin(StreamsBuilder builder) {
        return builder.<String, String>stream("a")
                .outerJoin(
                        builder.<String, String>stream("b"),
                        (left, right) -> left + "+" + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(10)));
    }
}
