package io.millrace.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThinningQueueTest {
    private static final int MAX = 128;

    private final ThinningQueue<Integer> steps = new ThinningQueue<>(MAX);

    @Test
    void keepsAllThatFit() {
        IntStream.range(0, MAX).forEach(steps::add);
        assertThat(steps)
                .containsExactlyElementsOf(IntStream.range(0, MAX).boxed().toList());
    }

    /** The reader takes a step once it has come that far, at a fraction of the writer's speed. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 10, 1_000})
    void aReaderThatFallsBehindMovesInStepsThatAreSmallBesideItsLag(int slowdown) {
        int reached = 0;
        for (int written = 0; written < 10_000; written++) {
            steps.add(written);
            int read = written / slowdown;
            for (Integer next = steps.first(); next != null && next <= read; next = steps.first()) {
                reached = steps.removeFirst();
            }
            assertThat(steps.size()).isLessThanOrEqualTo(MAX);
            assertThat(read - reached).isBetween(0, 3 * (written - read) / MAX);
        }
        assertThat(steps.last()).isEqualTo(9_999);
    }
}
