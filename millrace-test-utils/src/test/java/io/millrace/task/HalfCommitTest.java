package io.millrace.task;

import static java.time.Duration.ofMillis;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without transactions, input is replayed on whatever part of a commit has arrived. That repeats results and invents none. */
class HalfCommitTest {
    private static final int RECORDS = 12;

    @TempDir
    Path directory;

    @Test
    void slidingWindowsHoldTheSameRecordsWhereverCommitsBreakOff() {
        for (int seed = 0; seed < 150; seed++) {
            assertThat(slidingResults(seed, 2)).as("seed %d", seed).isEqualTo(slidingResults(seed, 0));
        }
    }

    private Set<String> slidingResults(int seed, int crashes) {
        Random random = new Random(seed);
        try (TaskGroup app = new TaskGroup(directory, Map.of(), HalfCommitTest::namesInSlidingWindows)) {
            for (int record = 0; record < RECORDS; record++) {
                app.send("a", 0, "k", "r" + record, 3L * record + random.nextInt(15));
                if (record == RECORDS / 4) {
                    app.rounds(1);
                }
            }
            for (int crash = 0; crash < crashes; crash++) {
                AtomicInteger arriving = new AtomicInteger(random.nextInt(2 * RECORDS));
                app.crashInCommit(put -> arriving.getAndDecrement() > 0);
            }
            app.send("a", 0, "closer", "x", 1_000).rounds(1);
            assertThat(app.results()).hasSizeGreaterThan(RECORDS / 2);
            return Set.copyOf(app.results());
        }
    }

    private static void namesInSlidingWindows(StreamsBuilder builder) {
        builder.<String, String>stream("a")
                .groupByKey()
                .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(ofMillis(10), ofMillis(100)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .reduce((names, name) -> Stream.of((names + " " + name).split(" "))
                        .distinct()
                        .sorted()
                        .collect(joining(" ")))
                .toStream(
                        (window, names) -> window.key() + "@" + window.window().start())
                .to("out");
    }

    @Test
    void aRecordThatWaitedUnmatchedButWasNotStoredIsOnlyJoined() {
        try (TaskGroup app = new TaskGroup(directory, Map.of(), HalfCommitTest::outerJoin)) {
            app.send("a", 0, "k", "left", 10).crashInCommit(put -> put.topic().contains("OUTERSHARED"));
            app.send("b", 0, "k", "right", 5).send("b", 0, "closer", "x", 1_000).rounds(1);

            assertThat(app.results()).containsExactly("k=left+right");
        }
    }

    private static void outerJoin(StreamsBuilder builder) {
        builder.<String, String>stream("a")
                .outerJoin(
                        builder.<String, String>stream("b"),
                        (left, right) -> left + "+" + right,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(10)))
                .to("out");
    }
}
