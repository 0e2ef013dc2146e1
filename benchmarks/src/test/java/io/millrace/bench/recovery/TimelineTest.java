package io.millrace.bench.recovery;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineTest {
    @Test
    void aStallRunsFromTheLastAnswerOfOneInstanceToTheFirstOfTheNext() {
        var timeline = new Timeline();
        timeline.answered(0, "old", 0);
        timeline.answered(0, "old", SECONDS.toNanos(99));
        timeline.answered(1, "old", SECONDS.toNanos(99));
        timeline.mark(SECONDS.toNanos(100));
        timeline.answered(0, "old", SECONDS.toNanos(101));
        timeline.answered(0, "new", SECONDS.toNanos(106));
        timeline.answered(0, "new", SECONDS.toNanos(107));

        assertThat(timeline.partitionsOf("new")).containsExactly(0);
        assertThat(timeline.secondsToTakeOver("new")).containsExactly(6.0);
        assertThat(timeline.longestSilenceSeconds(List.of(0), SECONDS.toNanos(108)))
                .isEqualTo(5.0);
        assertThat(timeline.longestSilenceSeconds(List.of(1), SECONDS.toNanos(108)))
                .as("still silent")
                .isEqualTo(9.0);
    }
}
