package io.millrace.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FetchPauseTest {
    private final FetchPause pause = new FetchPause();

    private boolean isOnAt(long nowMs, boolean full, boolean processed) {
        if (processed) {
            pause.processed(nowMs);
        }
        pause.update(full, nowMs);
        return pause.isOn();
    }

    @Test
    void aQueueThatDrainsSlowlyDoesNotStarveTheOtherInputs() {
        assertThat(isOnAt(1_000, true, true)).isTrue();
        assertThat(isOnAt(1_199, true, true)).isTrue();
        assertThat(isOnAt(1_200, true, true)).isFalse();
        assertThat(isOnAt(1_210, false, true)).isFalse();
        assertThat(isOnAt(1_220, true, true)).isTrue();
    }

    @Test
    void aThreadThatCannotGoOnFetches() {
        assertThat(isOnAt(1_000, true, true)).isTrue();
        assertThat(isOnAt(1_020, true, false)).isFalse();
    }
}
