package io.millrace.bench.doors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.bench.BenchException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimingTest {
    private static final Timing GET = new Timing("store() and get", 4, 8_000, 2_000, -7);

    @Test
    void aTimingComesBackFromItsLine() {
        Timing read = Timing.parse(GET.line());

        assertThat(read).isEqualTo(GET);
        assertThat(read.wallMicros()).isEqualTo(2);
        assertThat(read.cpuMicros()).isEqualTo(0.5);
    }

    @Test
    void otherAnswersEndTheRunButOtherTimesDoNot() {
        Timing.requireSameAnswers(List.of(GET), List.of(new Timing(GET.operation(), 1, 1, 1, -7)));

        assertThatThrownBy(() -> Timing.requireSameAnswers(
                        List.of(GET), List.of(new Timing(GET.operation(), 4, 8_000, 2_000, 7))))
                .isInstanceOf(BenchException.class)
                .hasMessageContaining(GET.operation());
    }

    @Test
    void aFingerprintTellsWhichValueAKeyHas() {
        assertThat(Visit.fingerprint("a", 1) + Visit.fingerprint("b", 2))
                .isNotEqualTo(Visit.fingerprint("a", 2) + Visit.fingerprint("b", 1));
    }
}
