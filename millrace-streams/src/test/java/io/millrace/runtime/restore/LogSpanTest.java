package io.millrace.runtime.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.LogPosition;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class LogSpanTest {
    private static final Uuid TOPIC = new Uuid(7, 7);
    private static final LogSpan SPAN = new LogSpan(TOPIC, 10, 20, 1_000);

    @Test
    void stateIsKeptOnlyWhileItsOffsetIsInTheSameLog() {
        assertThat(IntStream.range(0, 30)
                        .filter(offset -> SPAN.objectionTo(new LogPosition(offset, TOPIC, 0), true)
                                .isEmpty()))
                .isEqualTo(IntStream.rangeClosed(10, 20).boxed().toList());
        assertThat(SPAN.objectionTo(new LogPosition(20, new Uuid(8, 8), 0), true))
                .isPresent();
    }

    @Test
    void stateInDoubtIsRebuiltWhereverItStandsUnlessItIsTrusted() {
        LogPosition doubted = new LogPosition(20, TOPIC, Replay.IN_DOUBT);

        assertThat(SPAN.objectionTo(doubted, true)).isPresent();
        assertThat(SPAN.trusted().objectionTo(doubted, false)).isEmpty();
    }
}
