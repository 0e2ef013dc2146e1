package io.millrace.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HorizonTest {
    private static final long TOLERANCE_MS = 10_000;
    private static final long WALL_MS = 1_000_000;
    private static final long FUTURE_MS = 9_000_000;

    private final Horizon horizon = new Horizon(TOLERANCE_MS, false);
    private final EventClock clock = new EventClock();

    private long timeAfter(long... timestampsMs) {
        horizon.wallClockReached(WALL_MS);
        clock.judgeBy(horizon);
        for (long timestampMs : timestampsMs) {
            horizon.beginRecord(timestampMs);
            clock.observe(timestampMs);
            horizon.endRecord();
        }
        return clock.nowMs();
    }

    @Test
    void aGapUpToTheWallClockAndItsToleranceIsPlausible() {
        assertThat(timeAfter(5, WALL_MS + TOLERANCE_MS + 1)).isEqualTo(5);
        assertThat(timeAfter(WALL_MS + TOLERANCE_MS)).isEqualTo(WALL_MS + TOLERANCE_MS);
        assertThat(horizon.strays()).isOne();
    }

    @Test
    void aBatchFromAWrongClockMovesNothingUntilItIsAllThereIs() {
        timeAfter(5);
        long[] batch = LongStream.range(FUTURE_MS, FUTURE_MS + 999).toArray();
        assertThat(timeAfter(batch)).isEqualTo(5);
        assertThat(timeAfter(6)).isEqualTo(6);
        assertThat(timeAfter(batch)).isEqualTo(6);
        assertThat(timeAfter(FUTURE_MS + 999)).isEqualTo(FUTURE_MS + 999);
    }

    @Test
    void aSparseStreamThatResumesInTheFutureIsBelievedOnceItHasCoveredTheTolerance() {
        timeAfter(5);
        assertThat(timeAfter(
                        LongStream.range(0, 9).map(i -> FUTURE_MS + i * 2_000).toArray()))
                .isEqualTo(5);
        assertThat(timeAfter(FUTURE_MS + 18_000)).isEqualTo(FUTURE_MS + 18_000);
    }

    @Test
    void aStreamInTheFutureHasStraysAndGapsOfItsOwn() {
        assertThat(timeAfter(FUTURE_MS, FUTURE_MS + 1, Long.MAX_VALUE, FUTURE_MS + 2))
                .isEqualTo(FUTURE_MS + 2);
        assertThat(timeAfter(2 * FUTURE_MS, 3 * FUTURE_MS, 4 * FUTURE_MS)).isEqualTo(4 * FUTURE_MS);
    }

    @Test
    void oneRecordCountsOnceHoweverOftenItsTimeIsSeen() {
        horizon.wallClockReached(WALL_MS);
        clock.judgeBy(horizon);
        horizon.beginRecord(FUTURE_MS);
        LongStream.range(0, 2_000).forEach(window -> clock.observe(FUTURE_MS + window));
        assertThat(clock.nowMs()).isEqualTo(EventClock.UNKNOWN);
        assertThat(horizon.strays()).isOne();
    }
}
