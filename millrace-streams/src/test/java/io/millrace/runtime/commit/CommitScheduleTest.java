package io.millrace.runtime.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.RuntimeSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitScheduleTest {
    /** When a thread that processes without a break first commits. */
    private static long firstCommitMs(Map<String, Object> given, boolean caughtUp) {
        Map<String, Object> settings = new HashMap<>(given);
        settings.putAll(Map.of("application.id", "app", "bootstrap.servers", "unused:1"));
        CommitSchedule schedule = new CommitSchedule(RuntimeSettings.of(new StreamsConfig(settings)), 0);
        long nowMs = 0;
        while (!schedule.isDue(nowMs, () -> caughtUp)) {
            schedule.processed(++nowMs);
        }
        return nowMs;
    }

    @Test
    void atLeastOnceTakesTheLongIntervalOnlyOnABacklog() {
        assertThat(firstCommitMs(Map.of(), true)).isEqualTo(500);
        assertThat(firstCommitMs(Map.of(), false)).isEqualTo(30_000);
    }

    @Test
    void exactlyOnceStaysWellWithinTheTransactionTimeout() {
        assertThat(firstCommitMs(Map.of("processing.guarantee", "exactly_once_v2"), true))
                .isEqualTo(100);
        assertThat(firstCommitMs(Map.of("processing.guarantee", "exactly_once_v2"), false))
                .isEqualTo(2_000);
        assertThat(firstCommitMs(
                        Map.of("processing.guarantee", "exactly_once_v2", "producer.transaction.timeout.ms", 2_000),
                        false))
                .isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void aChosenIntervalHoldsWhateverTheLoad(String guarantee) {
        Map<String, Object> chosen = Map.of("processing.guarantee", guarantee, "commit.interval.ms", 3_000);
        assertThat(firstCommitMs(chosen, true)).isEqualTo(3_000);
        assertThat(firstCommitMs(chosen, false)).isEqualTo(3_000);
    }
}
