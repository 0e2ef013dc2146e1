package io.millrace.runtime.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.LogPosition;
import io.millrace.state.changelog.StoreProgress;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class LogSpanTest {
    private static final Uuid TOPIC = new Uuid(7, 7);
    private static final LogSpan SPAN = new LogSpan(TOPIC, 10, 20, 1_000);
    private static final long LATE_MS = 1_001;

    @Test
    void stateIsKeptOnlyWhileItsOffsetIsInTheSameLog() {
        assertThat(IntStream.range(0, 30)
                        .filter(offset -> SPAN.objectionTo(new LogPosition(offset, TOPIC, 0), true, LATE_MS)
                                .isEmpty()))
                .isEqualTo(IntStream.rangeClosed(10, 20).boxed().toList());
        assertThat(SPAN.objectionTo(new LogPosition(20, new Uuid(8, 8), 0), true, LATE_MS))
                .isPresent();
    }

    @Test
    void stateInDoubtIsRebuiltWhereverItStandsUnlessItIsTrusted() {
        LogPosition doubted = new LogPosition(20, TOPIC, LogPosition.IN_DOUBT);

        assertThat(SPAN.objectionTo(doubted, true, LATE_MS)).isPresent();
        assertThat(SPAN.trusted().objectionTo(doubted, false, LATE_MS)).isEmpty();
    }

    @Test
    void anOldPositionOfTheFirstReleaseIsInDoubtUnlessItIsAtTheEnd() throws IOException {
        LogPosition marked = savedByFirstRelease(19);

        assertThat(SPAN.objectionTo(marked, true, LATE_MS)).isPresent();
        assertThat(SPAN.objectionTo(savedAgain(marked), true, LATE_MS)).isPresent();
        assertThat(SPAN.objectionTo(marked, true, LATE_MS - 1)).isEmpty();
        assertThat(SPAN.objectionTo(savedByFirstRelease(20), true, LATE_MS)).isEmpty();
        assertThat(SPAN.trusted().objectionTo(marked, false, LATE_MS)).isEmpty();
    }

    @Test
    void aPositionOfThisReleaseComesBackAsItWas() throws IOException {
        for (long timeMs : new long[] {LogPosition.IN_DOUBT, 0, 1_800_000_000_000L}) {
            LogPosition position = new LogPosition(19, TOPIC, timeMs);
            assertThat(savedAgain(position)).isEqualTo(position);
        }
        assertThat(SPAN.objectionTo(new LogPosition(19, TOPIC, 0), true, LATE_MS))
                .isEmpty();
    }

    private static LogPosition savedByFirstRelease(long nextOffset) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(56).putLong(0).putInt(0).putInt(1);
        bytes.putInt(0).putLong(nextOffset).putLong(7).putLong(7).putLong(0);
        return positionIn(bytes.putInt(0).array());
    }

    private static LogPosition savedAgain(LogPosition position) throws IOException {
        StoreProgress progress = new StoreProgress();
        progress.positions.put(0, position);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        progress.writeTo(new DataOutputStream(bytes));
        return positionIn(bytes.toByteArray());
    }

    private static LogPosition positionIn(byte[] saved) throws IOException {
        return StoreProgress.readFrom(new DataInputStream(new ByteArrayInputStream(saved)))
                .positions
                .get(0);
    }
}
