package io.millrace.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HeapReliefTest {
    private static final long HEAP_BYTES = 1 << 20;

    private final EventClock clock = new EventClock();
    private final HeapRelief relief;
    private long bytes;

    HeapReliefTest() {
        NodeClock operator = new NodeClock(new TimeNode("counts", TimeNode.Role.OPERATOR, Timing.NONE), clock);
        operator.scope = NodeClock.Scope.APPLICATION;
        relief = new HeapRelief(() -> bytes, HEAP_BYTES, List.of(operator));
    }

    @AfterEach
    void close() {
        relief.close();
    }

    private boolean afterGrowing(long byBytes, long nowMs, long highestMs) {
        bytes += byBytes;
        clock.advanceTo(nowMs);
        clock.recall(highestMs);
        return relief.isNeeded();
    }

    @Test
    void aWaitEndsOnceRowsHaveGrownByAQuarterOfTheHeap() {
        assertThat(afterGrowing(1, 0, 100)).isFalse();
        assertThat(afterGrowing(1_000, 10, 200)).isFalse();
        assertThat(afterGrowing(HEAP_BYTES / 4, 20, 300)).isTrue();
    }

    @Test
    void aClockThatKeepsUpAtADistanceNeedsNoRelief() {
        for (int step = 0; step < 1_000; step++) {
            assertThat(afterGrowing(1_000, step, step + 2)).isFalse();
        }
    }
}
