package io.millrace.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PollPaceTest {
    private final PollPace pace = new PollPace();
    private long nowMs;

    private boolean pausesAfterASecondOf(int recordsPerMs, boolean sentAtOnce) {
        for (int i = 0; i < 1_000; i++) {
            pace.processed(++nowMs, recordsPerMs, sentAtOnce && i % 100 == 0);
        }
        return pace.pauses();
    }

    @Test
    void onlyABusyThreadWhoseResultsAllWaitPauses() {
        assertThat(pausesAfterASecondOf(3, false)).isFalse();
        assertThat(pausesAfterASecondOf(10, true)).isFalse();
        assertThat(pausesAfterASecondOf(10, false)).isTrue();
        assertThat(pausesAfterASecondOf(0, false)).isFalse();
    }

    @Test
    void oneOutputEndsThePauses() {
        pausesAfterASecondOf(10, false);
        pace.processed(nowMs, 1, true);
        assertThat(pace.pauses()).isFalse();
    }
}
