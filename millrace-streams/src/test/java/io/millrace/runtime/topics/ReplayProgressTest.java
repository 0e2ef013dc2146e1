package io.millrace.runtime.topics;

import static io.millrace.runtime.topics.RaisedValue.DAY_MS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.topics.ReplayProgress.Need;
import io.millrace.runtime.topics.ReplayProgress.Writer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplayProgressTest {
    private static final long NOW_MS = 20_000 * DAY_MS;
    private static final long OLD_MS = NOW_MS - 100 * DAY_MS;
    private static final Writer LIVE = new Writer(0, NOW_MS, NOW_MS, true);

    private final ReplayProgress progress = new ReplayProgress();

    private Need afterStandingStill(Writer... writers) {
        for (int round = 0; round < ReplayProgress.QUIET_ROUNDS; round++) {
            progress.next(List.of(writers), NOW_MS);
        }
        return progress.next(List.of(writers), NOW_MS);
    }

    @Test
    void aReplayThatPausesKeepsItsRows() {
        assertThat(afterStandingStill(new Writer(0, OLD_MS, OLD_MS, false))).isEqualTo(new Need(100 * DAY_MS, true));
    }

    @Test
    void besideALiveTaskOnlyABacklogCounts() {
        assertThat(afterStandingStill(LIVE, new Writer(1, OLD_MS, OLD_MS, true)))
                .isEqualTo(new Need(100 * DAY_MS, false));
        assertThat(afterStandingStill(LIVE, new Writer(1, OLD_MS, OLD_MS, false))
                        .behindMs())
                .isZero();
    }

    @Test
    void aStoreThatALaggardHoldsBackCountsWhileItMoves() {
        for (int round = 0; round < 3 * ReplayProgress.QUIET_ROUNDS; round++) {
            long timeMs = OLD_MS + round / 2;
            assertThat(progress.next(List.of(new Writer(0, NOW_MS, timeMs, true)), NOW_MS)
                            .behindMs())
                    .isEqualTo(NOW_MS - timeMs);
        }
        assertThat(afterStandingStill(new Writer(0, NOW_MS, OLD_MS + DAY_MS, true))
                        .behindMs())
                .isZero();
    }

    @Test
    void nothingIsLoweredBeforeTheFirstCommitOfATaskWithInput() {
        assertThat(afterStandingStill(LIVE, new Writer(1, -1, -1, true))).isEqualTo(new Need(NOW_MS, false));
        assertThat(afterStandingStill(LIVE, new Writer(1, -1, -1, false)).behindMs())
                .isZero();
    }
}
