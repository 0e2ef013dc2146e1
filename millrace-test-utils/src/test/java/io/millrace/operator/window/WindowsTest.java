package io.millrace.operator.window;

import static io.millrace.operator.window.WindowRun.ms;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.junit.jupiter.api.Test;

class WindowsTest {
    private static final EmitStrategy UPDATES = EmitStrategy.onWindowUpdate();
    private static final EmitStrategy FINAL = EmitStrategy.onWindowClose();

    private static WindowRun sessions(EmitStrategy emit) {
        return WindowRun.of(in -> in.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ms(10)))
                .emitStrategy(emit)
                .count());
    }

    private static WindowRun sliding(EmitStrategy emit) {
        return WindowRun.of(in -> in.groupByKey()
                .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(ms(10)))
                .emitStrategy(emit)
                .count());
    }

    private static KTable<Windowed<String>, Long> tumbling(KStream<String, String> in, EmitStrategy emit) {
        return in.groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(ms(10)))
                .emitStrategy(emit)
                .count();
    }

    @Test
    void anotherKeysRecordDoesNotEndASessionWithinItsGap() {
        assertThat(sessions(UPDATES).updates("a@0 b@5 a@3"))
                .containsExactly("a[0,0]=1", "b[5,5]=1", "a[0,0]=null", "a[0,3]=2");
    }

    @Test
    void aSessionIsKeptThroughTheLastMillisecondOfItsGap() {
        assertThat(sessions(UPDATES).uncached().updates("a@0 b@10 a@10")).endsWith("a[0,0]=null", "a[0,10]=2");
        assertThat(sessions(FINAL).updates("a@0 b@10 c@0 z@21")).containsExactly("a[0,0]=1", "c[0,0]=1", "b[10,10]=1");
    }

    @Test
    void aLateRecordJoinsAClosedSessionOnlyInACachingStore() {
        assertThat(sessions(UPDATES).updates("a@0 b@15 a@7 c@4")).endsWith("a[0,0]=null", "a[0,7]=2");
        assertThat(sessions(UPDATES).uncached().updates("a@0 b@15 a@7 c@4")).endsWith("b[15,15]=1", "a[7,7]=1");
        assertThat(sessions(FINAL).updates("a@0 b@15 a@7 c@4 z@18")).containsExactly("a[0,0]=1", "a[7,7]=1");
    }

    @Test
    void aSlidingWindowIncludesBothBoundsHoweverFarOtherKeysAre() {
        assertThat(sliding(UPDATES).uncached().updates("a@100 b@109 b@110 a@110"))
                .endsWith("a[101,111]=1", "a[100,110]=2");
    }

    @Test
    void anAggregateThatIsChangedInPlaceDoesNotLeakIntoTheNextSlidingWindow() {
        Serde<StringBuilder> builders = Serdes.serdeFrom(
                (topic, text) -> text.toString().getBytes(StandardCharsets.UTF_8),
                (topic, bytes) -> new StringBuilder(new String(bytes, StandardCharsets.UTF_8)));
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(ms(10), ms(10)))
                .aggregate(
                        StringBuilder::new,
                        (key, value, text) -> text.append(value),
                        Materialized.with(null, builders)));
        assertThat(run.updates("a=x@100 a=y@98"))
                .containsExactly("a[90,100]=x", "a[90,100]=xy", "a[88,98]=y", "a[99,109]=x");
    }

    @Test
    void finalResultsAreEmittedOnceHoweverFarTimeJumps() {
        String inputs = "b@101 a@102 z@9000000 a@103 z@90000000";
        assertThat(WindowRun.of(in -> tumbling(in, FINAL)).uncached().updates(inputs))
                .containsExactly("a[100,110]=1", "b[100,110]=1", "z[9000000,9000010]=1");
        assertThat(sliding(FINAL).updates(inputs))
                .containsExactly("b[91,101]=1", "a[92,102]=1", "z[8999990,9000000]=1");
        assertThat(sessions(FINAL).updates(inputs))
                .containsExactly("b[101,101]=1", "a[102,102]=1", "z[9000000,9000000]=1");
    }

    @Test
    void aFinalResultComesWithTheRecordThatClosesItsWindow() {
        WindowRun tumbling = WindowRun.of(in -> tumbling(in, FINAL));
        assertThat(tumbling.updatesOfOneRun("a@0 b@9")).isEmpty();
        assertThat(tumbling.updatesOfOneRun("a@0 b@10")).containsExactly("a[0,10]=1");
        assertThat(sliding(FINAL).updatesOfOneRun("a@100 b@100")).isEmpty();
        assertThat(sliding(FINAL).updatesOfOneRun("a@100 b@101")).containsExactly("a[90,100]=1");
        assertThat(sessions(FINAL).updatesOfOneRun("a@0 b@10")).isEmpty();
        assertThat(sessions(FINAL).updatesOfOneRun("a@0 b@11")).containsExactly("a[0,0]=1");
    }

    @Test
    void aJoinFindsACachedWindowThatTheOtherTableHasLeftBehind() {
        WindowRun run = WindowRun.of(in -> tumbling(in.filter((key, side) -> side.equals("l")), UPDATES)
                .join(
                        tumbling(in.filter((key, side) -> side.equals("r")), UPDATES),
                        (left, right) -> left + "+" + right));
        assertThat(run.updates("a=l@1 a=l@500 a=r@2")).containsExactly("a[0,10]=1+1");
    }

    @Test
    void aSkippedFailureStillEmitsTheWindowsThatItsTimeCloses() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                        .windowedBy(TimeWindows.ofSizeWithNoGrace(ms(10)))
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .aggregate(() -> "", (key, value, text) -> text + Integer.parseInt(value)))
                .with(
                        StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG,
                        LogAndContinueProcessingExceptionHandler.class.getName());
        assertThat(run.updates("a=1@0 a=bad@20")).containsExactly("a[0,10]=1");
    }

    @Test
    void aSkippedFailureLeavesTheSessionsThatItWouldHaveMerged() {
        WindowRun run = WindowRun.of(in -> in.groupByKey()
                        .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ms(10)))
                        .aggregate(
                                () -> "",
                                (key, value, text) -> text + Integer.parseInt(value),
                                (key, first, second) -> first + second))
                .with(
                        StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG,
                        LogAndContinueProcessingExceptionHandler.class.getName());
        assertThat(run.updates("a=1@0 a=bad@1 a=2@2")).containsExactly("a[0,0]=1", "a[0,0]=null", "a[0,2]=12");
    }
}
