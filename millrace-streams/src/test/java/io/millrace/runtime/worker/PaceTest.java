package io.millrace.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaceTest {
    @Test
    void aTaskThatIsTwoStridesAheadWaitsButIsNotStarved() {
        Pace pace = new Pace();
        pace.processed(Pace.STRIDE_RECORDS, 1_000, 0);
        assertThat(pace.mustWait(5, 0)).isFalse();

        pace.processed(Pace.STRIDE_RECORDS, 2_000, 0);
        assertThat(pace.mustWait(5, 0)).isTrue();
        assertThat(pace.mustWait(1_000, 0)).isFalse();
        assertThat(pace.mustWait(5, Pace.TRICKLE_MS)).isFalse();
    }
}
