package io.millrace.operator.window;

import static io.millrace.operator.window.WindowRun.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.Suppressed.BufferConfig;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.SessionStore;
import org.junit.jupiter.api.Test;

class SuppressTest {
    private static KTable<String, String> forTenMs(KStream<String, String> in, BufferConfig<?> buffer) {
        return in.toTable()
                .suppress(Suppressed.<String>untilTimeLimit(ms(10), buffer).withName("held"));
    }

    @Test
    void aClosedWindowIsEmittedOnceAcrossARestart() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(ms(10_000)))
                .count()
                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded())));
        assertThat(run.updates("a@1000 a@15000 a@2000 a@26000")).containsExactly("a[0,10000]=1", "a[10000,20000]=1");
    }

    @Test
    void sessionsThatWereMergedAwayAreNeverShown() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapAndGrace(ms(10), ms(20)))
                .count()
                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded())));
        assertThat(run.updates("a@0 a@20 a@10 z@49")).isEmpty();
        assertThat(run.updates("a@0 a@20 a@10 z@51")).containsExactly("a[0,20]=3");
    }

    @Test
    void moreWindowsThanTheHeapHasRoomForLeaveInTheirOrder() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(ms(1), ms(1_000)))
                .count()
                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded())));
        String shuffled =
                IntStream.range(0, 200).mapToObj(i -> "a@" + i * 77 % 200).collect(Collectors.joining(" "));

        assertThat(run.with("millrace.state.heap.bytes", "1").updatesOfOneRun(shuffled + " z@1100 a@150 z@1200"))
                .containsExactlyElementsOf(IntStream.range(0, 200)
                        .mapToObj(i -> "a[%d,%d]=%d".formatted(i, i + 1, i == 150 ? 2 : 1))
                        .toList());
    }

    @Test
    void aClosedSessionIsNotMergedAgainHoweverRareCommitsAre() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ms(10)))
                .count()
                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded())));

        for (String records : List.of("1", "4")) {
            assertThat(run.with("millrace.test.records.per.commit", records).updatesOfOneRun("a@0 z@11 a@5 z@16"))
                    .containsExactly("a[0,0]=1", "a[5,5]=1");
        }
    }

    @Test
    void aSessionThatWasEmittedOnClosingIsNotMergedAgainThoughItIsRetained() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ms(10)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count(Materialized.<String, Long, SessionStore<Bytes, byte[]>>as("sessions")
                        .withRetention(ms(1_000))));

        assertThat(run.updates("a@0 z@11 a@5 z@16")).containsExactly("a[0,0]=1", "a[5,5]=1");
        assertThat(run.updates("a@0 z@10 a@5 z@16")).containsExactly("a[0,5]=2");
    }

    @Test
    void aSessionWaitsForARecordAtTheVeryEndOfItsGap() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ms(10)))
                .count()
                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded())));

        assertThat(run.updates("a@0 b@10 a@10 z@21")).containsExactly("a[0,10]=2", "b[10,10]=1");
        assertThat(run.uncached().updates("a@0 b@10 a@10 z@21")).containsExactly("a[0,10]=2", "b[10,10]=1");
    }

    @Test
    void aSlidingWindowWaitsForEveryRecordAtItsEnd() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(ms(10)))
                .count()
                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded())));

        assertThat(run.updates("a@100 a@110 a@110 z@111")).containsExactly("a[90,100]=1", "a[100,110]=3");
    }

    @Test
    void aWindowInItsLastMillisecondDoesNotBreakAStrictLimit() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ms(10)))
                .count()
                .suppress(
                        Suppressed.untilWindowCloses(BufferConfig.maxRecords(1).shutDownWhenFull())));

        assertThat(run.updates("a@0 b@10 c@21")).containsExactly("a[0,0]=1", "b[10,10]=1");
    }

    @Test
    void theTimeLimitCountsFromAKeysFirstUpdate() {
        assertThat(WindowRun.of(in -> forTenMs(in, BufferConfig.unbounded())).updates("b=1@1 a=2@1 c=3@2 b=4@9 z=5@11"))
                .containsExactly("a=2", "b=4");
    }

    @Test
    void aFullBufferEmitsItsOldestEntries() {
        String inputs = "b=1@2 a=2@1 c=3@3 d=4@4";
        assertThat(WindowRun.of(in -> forTenMs(in, BufferConfig.maxRecords(2))).updates(inputs))
                .containsExactly("a=2", "b=1");
        // Each entry weighs 32 bytes.
        assertThat(WindowRun.of(in -> forTenMs(in, BufferConfig.maxBytes(96))).updates(inputs))
                .containsExactly("a=2");
        assertThat(WindowRun.of(in -> forTenMs(in, BufferConfig.maxBytes(95))).updates(inputs))
                .containsExactly("a=2", "b=1");
    }

    @Test
    void aStrictBufferFailsOnlyIfWhatIsNotDueExceedsIt() {
        WindowRun run = WindowRun.of(
                        in -> forTenMs(in, BufferConfig.maxRecords(1).shutDownWhenFull()))
                .uncached();
        assertThat(run.updates("a@0 b@10")).containsExactly("a=v");
        assertThatThrownBy(() -> run.updatesOfOneRun("a@0 b@9"))
                .isInstanceOf(StreamsException.class)
                .hasStackTraceContaining("The buffer of held is full");
    }

    @Test
    void aRegroupingSubtractsWhatItWasGiven() {
        WindowRun run = WindowRun.of(in -> forTenMs(in, BufferConfig.unbounded())
                .groupBy((key, value) -> KeyValue.pair("all", value))
                .reduce((sum, value) -> sum + "+" + value, (sum, value) -> sum + "-" + value));
        assertThat(run.updates("a=1@0 a=2@10 a=3@11 a=4@12 a=5@21")).containsExactly("all=2", "all=2-2+5");
    }

    @Test
    void aLookupSeesWhatHasBeenEmitted() {
        WindowRun run = WindowRun.of(in -> {
            KTable<String, String> held =
                    forTenMs(in.filterNot((key, value) -> value.equals("?")), BufferConfig.unbounded());
            return in.filter((key, value) -> value.equals("?"))
                    .leftJoin(held, (question, found) -> "" + found)
                    .toTable();
        });
        assertThat(run.updates("a=1@0 a=?@1 a=2@10 a=?@10 a=3@11 a=4@12 a=?@13"))
                .containsExactly("a=null", "a=2", "a=2");
    }

    @Test
    void theChangelogHasTheBytesOfKafkaStreams() {
        var logged = WindowRun.of(in -> forTenMs(in, BufferConfig.unbounded()))
                .play(
                        "k=v@100 k=w@105",
                        driver -> driver.createOutputTopic(
                                        "app-held-store-changelog",
                                        new StringDeserializer(),
                                        new ByteArrayDeserializer())
                                .readRecordsToList()
                                .get(1));
        assertThat(logged.key()).isEqualTo("k");
        assertThat(logged.headers()).containsExactly(new RecordHeader("v", new byte[] {3}));
        assertThat(logged.value())
                .asHexString()
                .isEqualToIgnoringCase(
                        "0000000000000069 0000000000000001 00000002696e 00000000 00000000 ffffffff 0000000176 0000000177 0000000000000064"
                                .replace(" ", ""));
    }

    @Test
    void finalResultsNeedAWindowedAggregation() {
        KTable<Windowed<String>, String> table = new StreamsBuilder().table("in");
        assertThatThrownBy(() -> table.suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded())))
                .isInstanceOf(TopologyException.class)
                .hasMessageContaining("untilTimeLimit");
    }
}
