package io.millrace.operator.window;

import static io.millrace.operator.window.WindowRun.ms;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.MillraceSettings;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class LateRecordsTest {
    private static final Named SUM = Named.as("sum");
    private static final TimeWindows TENS = TimeWindows.ofSizeWithNoGrace(ms(10));

    /** Each as its key and value, and the values of its headers. */
    private static List<String> late(Function<KStream<String, String>, KTable<?, ?>> table, String inputs) {
        return late(table, inputs, "late");
    }

    private static List<String> late(
            Function<KStream<String, String>, KTable<?, ?>> table, String inputs, String topic) {
        return late(WindowRun.of(table), inputs, topic);
    }

    private static List<String> late(WindowRun run, String inputs, String topic) {
        return run.with(MillraceSettings.LATE_RECORDS_TOPIC, topic)
                .play(
                        inputs,
                        driver -> driver
                                .createOutputTopic(topic, new StringDeserializer(), new StringDeserializer())
                                .readRecordsToList()
                                .stream()
                                .map(record -> record.key() + "=" + record.value()
                                        + Stream.of(record.headers().toArray())
                                                .map(header ->
                                                        " " + header.key().replace("millrace.late.v1.", "") + ":"
                                                                + new String(header.value(), UTF_8))
                                                .collect(Collectors.joining()))
                                .toList());
    }

    private static KStream<String, String> only(KStream<String, String> in, String prefix) {
        return in.filter((key, value) -> value.startsWith(prefix));
    }

    @Test
    void aLateRecordIsKeptWithItsOperatorWindowAndLateness() {
        assertThat(late(in -> in.groupByKey().windowedBy(TENS).count(SUM), "a=x@1 a=y@25 b=z@7 b=w@21"))
                .containsExactly(
                        "b=z operator:sum window.start:0 window.end:10 timestamp:7 lateness.ms:18 topic:in partition:0 offset:2");
    }

    @Test
    void itIsKeptOnceForEachWindowThatItMisses() {
        assertThat(late(in -> in.groupByKey().windowedBy(TENS.advanceBy(ms(5))).count(SUM), "a@21 b@17 c@12"))
                .extracting(record -> record.replaceAll(" operator\\S*| window.end.*", ""))
                .containsExactly("b=v window.start:10", "c=v window.start:5", "c=v window.start:10");
    }

    @Test
    void sessionsAndSlidingWindowsKeepThemToo() {
        assertThat(late(
                        in -> in.groupByKey()
                                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ms(10)))
                                .count(SUM),
                        "a@50 b@39 c@40"))
                .singleElement()
                .asString()
                .startsWith("b=v operator:sum window.start:39 window.end:39 timestamp:39 lateness.ms:11");
        assertThat(late(
                        in -> in.groupByKey()
                                .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(ms(10)))
                                .count(SUM),
                        "a@50 b@39 c@45"))
                .extracting(record -> record.replaceAll(" operator\\S*| timestamp.*", ""))
                .containsExactly("b=v window.start:39 window.end:49", "c=v window.start:35 window.end:45");
    }

    @Test
    void aJoinKeepsWhatItsStoreNoLongerTakes() {
        assertThat(late(
                        in -> only(in, "l")
                                .join(
                                        only(in, "r"),
                                        String::concat,
                                        JoinWindows.ofTimeDifferenceWithNoGrace(ms(10)),
                                        StreamJoined.<String, String, String>as("pairs")
                                                .withName("pairs"))
                                .toTable(),
                        "a=l1@100 a=l2@50"))
                .singleElement()
                .asString()
                .startsWith(
                        "a=l2 operator:pairs-this-windowed window.start:40 window.end:60 timestamp:50 lateness.ms:50");
    }

    @Test
    void aVersionedTableKeepsWhatIsOlderThanItsHistory() {
        assertThat(late(
                        in -> in.toTable(Materialized.as(Stores.persistentVersionedKeyValueStore("rates", ms(10)))),
                        "a=1@100 a=2@89 a=3@90"))
                .containsExactly("a=2 operator:rates timestamp:89 lateness.ms:11 topic:in partition:0 offset:1");
    }

    @Test
    void aRecordThatWaitedIsKeptRatherThanTheOneThatMadeItDue() {
        assertThat(late(
                        WindowRun.of(in -> only(in, "l")
                                        .leftJoin(
                                                only(in, "r"),
                                                (left, right) -> left + right,
                                                JoinWindows.ofTimeDifferenceWithNoGrace(ms(20)))
                                        .groupByKey()
                                        .windowedBy(TENS)
                                        .count(SUM))
                                .with(MillraceSettings.WATERMARKS, "false"),
                        "a=lonely@1 b=l@15 b=r@15 c=r@30",
                        "late"))
                .containsExactly("a=lonely operator:sum window.start:0 window.end:10 timestamp:1 lateness.ms:14");
    }

    @Test
    void whatIsReadFromTheTopicIsNotSentThereAgain() {
        assertThat(late(in -> in.groupByKey().windowedBy(TENS).count(SUM), "a@25 b@7", "in"))
                .isEmpty();
    }
}
