package io.millrace.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.bench.data.Checksum;
import org.junit.jupiter.api.Test;

class TrialTest {
    private static final Checksum EXPECTED = new Checksum(10, 42);

    @Test
    void passesOnlyWithTheExpectedResult() {
        assertThat(trial(0, EXPECTED).check("count", Engine.MILLRACE, EXPECTED)).isTrue();
        assertThat(trial(0, new Checksum(10, 43)).check("count", Engine.PEER, EXPECTED))
                .isFalse();
        assertThatThrownBy(() -> trial(0, new Checksum(10, 43)).check("count", Engine.MILLRACE, EXPECTED))
                .isInstanceOf(BenchException.class)
                .hasMessageStartingWith("count on millrace gave a wrong result");
    }

    @Test
    void failsWithUncommittedInputEvenIfTheResultIsRight() {
        assertThatThrownBy(() -> trial(3, EXPECTED).check("count", Engine.PEER, EXPECTED))
                .isInstanceOf(BenchException.class)
                .hasMessageStartingWith("count on peer left 3 records uncommitted");
    }

    private static Trial trial(long uncommitted, Checksum result) {
        return new Trial(new Usage(1, 1, 1, 1), uncommitted, result, 10, 10);
    }
}
