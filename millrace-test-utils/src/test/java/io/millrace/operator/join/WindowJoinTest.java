package io.millrace.operator.join;

import static io.millrace.operator.join.JoinRun.PLUS;
import static io.millrace.operator.join.JoinRun.bytes;
import static io.millrace.operator.join.JoinRun.stream;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class WindowJoinTest {
    private static final JoinWindows TEN = JoinWindows.ofTimeDifferenceAndGrace(ofMillis(10), ofMillis(5));

    private static JoinRun join(JoinKind kind, JoinWindows windows) {
        StreamJoined<String, String, String> stores = StreamJoined.as("M");
        return JoinRun.of(builder -> switch (kind) {
            case INNER -> stream(builder, "a").join(stream(builder, "b"), PLUS, windows, stores);
            case LEFT -> stream(builder, "a").leftJoin(stream(builder, "b"), PLUS, windows, stores);
            case OUTER -> stream(builder, "a").outerJoin(stream(builder, "b"), PLUS, windows, stores);
        });
    }

    @Test
    void ordersWithItemsGetNoNullRow() {
        assertThat(join(JoinKind.LEFT, JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(3)))
                        .results("a:1=o@17000 a:2=o@17000 b:1=x@19000 b:1=y@19000 b:1=z@19000 b:2=x@19000 b:9=x@99000"))
                .containsExactly("1=o+x@19000", "1=o+y@19000", "1=o+z@19000", "2=o+x@19000");
    }

    @Test
    void windowThatEndsAtTheRecordStillTakesAPartnerOfThatTime() {
        assertThat(join(
                                JoinKind.LEFT,
                                JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(100))
                                        .after(ofMillis(0)))
                        .results("a:1=l@100 b:1=r@100 a:2=l@200 b:3=r@201"))
                .containsExactly("1=l+r@100", "2=l+null@200");
    }

    @Test
    void recordThatComesAfterItsOwnWindowWaitsOutTheGracePeriod() {
        JoinRun left = join(JoinKind.LEFT, JoinWindows.ofTimeDifferenceAndGrace(ofMillis(10), ofMillis(60)));

        assertThat(left.results("b:z=r@130 a:k=l@100 b:k=r@105 b:z=r@999")).containsExactly("k=l+r@105");
        assertThat(left.results("b:z=r@170 a:k=l@100")).isEmpty();
        assertThat(left.results("b:z=r@170 a:k=l@100 b:z=r@171")).containsExactly("k=l+null@100");
        assertThat(left.results("b:z=r@171 a:k=l@100")).containsExactly("k=l+null@100");
    }

    @Test
    void windowThatReachesOnlyOneWayKeepsARecordUntilItsLastPartner() {
        JoinWindows ten = JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(10));
        String inputs = "a:k=l@100 a:z=l@110 b:k=r@110 b:y=r@111";

        assertThat(join(JoinKind.LEFT, ten.before(ofMillis(0))).results(inputs)).containsExactly("k=l+r@110");
        assertThat(join(JoinKind.LEFT, ten.before(ofMillis(-5))).results(inputs))
                .containsExactly("k=l+r@110");
        assertThat(join(JoinKind.LEFT, ten.after(ofMillis(0))).results("b:k=r@90 b:z=r@100 a:k=l@100"))
                .containsExactly("k=l+r@100");
        assertThat(join(JoinKind.INNER, JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(0)))
                        .results("a:k=l@100 b:k=r@100"))
                .containsExactly("k=l+r@100");
    }

    @Test
    void duplicatesSurviveARestart() {
        assertThat(join(JoinKind.INNER, TEN).results("a:k=v@100 a:k=w@100 b:k=x@100"))
                .containsExactly("k=v+x@100", "k=w+x@100");
    }

    @Test
    void eachUnmatchedRecordIsEmittedAsSoonAsItsOwnWindowCloses() {
        JoinRun outer = join(JoinKind.OUTER, TEN.after(ofMillis(3)));
        String waiting = "b:r=1@100 a:l=1@100 a:m=1@101 a:x=1@108";
        assertThat(outer.results(waiting)).isEmpty();
        assertThat(outer.results(waiting + " a:x=1@109 a:x=1@110 a:x=1@115"))
                .containsExactly("l=1+null@100", "m=1+null@101");
        assertThat(outer.results(waiting + " a:x=1@116"))
                .containsExactly("r=null+1@100", "l=1+null@100", "m=1+null@101");
    }

    @Test
    void recordWithoutAKeyIsEmittedAtOnceOnlyFromASideThatIsKept() {
        assertThat(join(JoinKind.LEFT, TEN).results("a:-=v@1 b:-=w@1 a:k=-@1")).containsExactly("null=v+null@1");
    }

    @Test
    @SuppressWarnings("deprecation")
    void deprecatedWindowsDoNotWaitForAPartner() {
        assertThat(join(JoinKind.LEFT, JoinWindows.of(ofMillis(10))).results("a:k=v@1 b:k=w@2"))
                .containsExactly("k=v+null@1", "k=v+w@2");
    }

    @Test
    void endlessWindowDoesNotOverflow() {
        JoinWindows endless =
                JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(0)).after(ofMillis(Long.MAX_VALUE - 10));
        assertThat(join(JoinKind.LEFT, endless).results("a:k=v@100 a:j=v@200 b:k=w@300"))
                .containsExactly("k=v+w@300");
    }

    @Test
    void selfJoinOverOneStoreGivesTheSameResults() {
        JoinRun self = JoinRun.of(builder -> {
            KStream<String, String> stream = stream(builder, "a");
            return stream.join(stream, PLUS, TEN.after(ofMillis(3)));
        });
        JoinRun optimized = self.with(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.SINGLE_STORE_SELF_JOIN);
        String inputs = "a:k=v@100 a:k=w@102 a:k=x@101 a:k=y@101 a:k=z@110 a:k=late@50";
        assertThat(optimized.topology().describe().toString()).doesNotContain("JOINOTHER");
        assertThat(optimized.results(inputs)).hasSize(21).isEqualTo(self.results(inputs));
    }

    @Test
    void selfJoinOverOneStoreMatchesARecordWithItselfInAWindowOfNoLength() {
        JoinRun self = JoinRun.of(builder -> {
            KStream<String, String> stream = stream(builder, "a");
            return stream.join(stream, PLUS, JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(0)));
        });

        assertThat(self.with(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.SINGLE_STORE_SELF_JOIN)
                        .results("a:k=v@100"))
                .containsExactly("k=v+v@100")
                .isEqualTo(self.results("a:k=v@100"));
    }

    @Test
    void selfJoinOverOneStoreKeepsARecordWithoutAKey() {
        JoinRun outer = JoinRun.of(builder -> stream(builder, "a").outerJoin(stream(builder, "a"), PLUS, TEN));
        assertThat(outer.with(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE)
                        .results("a:-=v@1"))
                .containsExactly("null=v+null@1", "null=null+v@1")
                .isEqualTo(outer.results("a:-=v@1"));
    }

    @Test
    void storeSupplierMustFitTheWindows() {
        var tooShort = StreamJoined.<String, String, String>as("M")
                .withThisStoreSupplier(Stores.inMemoryWindowStore("short", ofMillis(20), ofMillis(20), true));
        assertThatThrownBy(
                        JoinRun.of(builder -> stream(builder, "a").join(stream(builder, "b"), PLUS, TEN, tooShort))
                                ::topology)
                .isInstanceOf(StreamsException.class)
                .hasMessageContaining("retention of 25 ms");
    }

    @Test
    void changelogsHaveTheBytesOfKafkaStreams() {
        String inputs = "a:k=v@100 a:k=w@100 b:k=v@101";
        assertThat(join(JoinKind.LEFT, TEN).bytesIn("M-this-join-store-changelog", inputs))
                .containsExactly(bytes("6b 0000000000000064 00000001 > 76", "6b 0000000000000064 00000002 > 77"));
        assertThat(join(JoinKind.LEFT, TEN).bytesIn("M-left-shared-join-store-changelog", inputs))
                .containsExactly(bytes(
                        "0000000000000064 01 6b > 01 00000001 00000002 0176",
                        "0000000000000064 01 6b > 01 00000002 00000002 0176 00000002 0177",
                        "0000000000000064 01 6b > null"));
    }

    private record Input(boolean left, int key, int value, long timeMs) {
        @Override
        public String toString() {
            return "%s:%d=%d@%d".formatted(left ? "a" : "b", key, value, timeMs);
        }
    }

    @Test
    void outerJoinAgreesWithComparingEveryPair() {
        for (int seed = 0; seed < 40; seed++) {
            Random random = new Random(seed);
            int beforeMs = random.nextInt(12);
            int afterMs = random.nextInt(12);
            int graceMs = random.nextInt(6);
            List<Input> inputs = new ArrayList<>();
            long timeMs = 100;
            for (int value = 0; value < 60; value++) {
                timeMs += random.nextInt(4);
                inputs.add(new Input(random.nextBoolean(), random.nextInt(6), value, timeMs));
            }
            JoinWindows windows = JoinWindows.ofTimeDifferenceAndGrace(ofMillis(beforeMs), ofMillis(graceMs))
                    .after(ofMillis(afterMs));
            assertThat(join(JoinKind.OUTER, windows)
                            .resultsOfOneRun(
                                    inputs.stream().map(Input::toString).collect(Collectors.joining(" "))))
                    .as("seed %d", seed)
                    .isEqualTo(byEveryPair(inputs, beforeMs, afterMs, graceMs));
        }
    }

    private static List<String> byEveryPair(List<Input> inputs, int beforeMs, int afterMs, int graceMs) {
        List<String> results = new ArrayList<>();
        List<Input> waiting = new ArrayList<>();
        for (Input input : inputs) {
            waiting.sort(Comparator.comparingLong(Input::timeMs)
                    .thenComparing(Input::left)
                    .thenComparingInt(Input::key));
            for (Input alone : List.copyOf(waiting)) {
                if (alone.timeMs + (alone.left ? afterMs : beforeMs) + graceMs < input.timeMs) {
                    waiting.remove(alone);
                    results.add((alone.left ? "%d=%d+null@%d" : "%d=null+%d@%d")
                            .formatted(alone.key, alone.value, alone.timeMs));
                }
            }
            waiting.add(input);
            for (Input earlier : inputs.subList(0, input.value)) {
                Input left = input.left ? input : earlier;
                Input right = input.left ? earlier : input;
                long distanceMs = right.timeMs - left.timeMs;
                if (earlier.left != input.left
                        && earlier.key == input.key
                        && -beforeMs <= distanceMs
                        && distanceMs <= afterMs) {
                    waiting.removeAll(List.of(left, right));
                    results.add("%d=%d+%d@%d".formatted(input.key, left.value, right.value, input.timeMs));
                }
            }
        }
        return results;
    }
}
