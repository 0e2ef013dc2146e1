package io.millrace.runtime.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.RuntimeSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitScheduleTest {
    /** When a thread that processes without a break first commits. */
    private static long firstCommitMs(Map<String, Object> given, boolean caughtUp) {
        return firstCommitMs(given, caughtUp, 0);
    }

    private static long firstCommitMs(Map<String, Object> given, boolean caughtUp, long recordsPerSecond) {
        CommitSchedule schedule = scheduleOf(given);
        long nowMs = 0;
        while (!schedule.areAllDue(nowMs, nowMs * recordsPerSecond / 1_000, () -> caughtUp)) {
            schedule.processed(++nowMs);
        }
        return nowMs;
    }

    @Test
    void theDefaultTakesTheLongIntervalOnlyOnABacklog() {
        assertThat(firstCommitMs(Map.of(), true)).isEqualTo(500);
        assertThat(firstCommitMs(Map.of(), false)).isEqualTo(30_000);
    }

    @Test
    void busyStoresMergeTheirUpdatesForLongerWithinABound() {
        assertThat(IntStream.of(700, 2_000, 10_000, 1_000_000).mapToLong(rate -> firstCommitMs(Map.of(), true, rate)))
                .containsExactly(500L, 1_400L, 7_000L, 10_000L);
        assertThat(firstCommitMs(Map.of("commit.interval.ms", 3_000), true, 10_000))
                .isEqualTo(3_000);
        assertThat(firstCommitMs(Map.of("processing.guarantee", "exactly_once_v2"), true, 10_000))
                .isEqualTo(100);
    }

    @Test
    void aBurstIsCommittedOnceTheInputIsQuiet() {
        CommitSchedule schedule = scheduleOf(Map.of());
        schedule.processed(200);
        assertThat(schedule.areAllDue(699, 1_000_000, () -> true)).isFalse();
        assertThat(schedule.areAllDue(700, 1_000_000, () -> true)).isTrue();
    }

    @Test
    void exactlyOnceShowsResultsEvenOnABacklog() {
        assertThat(firstCommitMs(Map.of("processing.guarantee", "exactly_once_v2"), true))
                .isEqualTo(100);
        assertThat(firstCommitMs(Map.of("processing.guarantee", "exactly_once_v2"), false))
                .isEqualTo(2_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void aChosenIntervalHoldsWhateverTheLoad(String guarantee) {
        Map<String, Object> chosen = Map.of("processing.guarantee", guarantee, "commit.interval.ms", 3_000);
        assertThat(firstCommitMs(chosen, true)).isEqualTo(3_000);
        assertThat(firstCommitMs(chosen, false)).isEqualTo(3_000);
    }

    @Test
    void waitingRecordsBringACommitForwardUnlessTheyAreFewOrVeryMany() {
        CommitSchedule schedule = scheduleOf(Map.of("commit.interval.ms", 30_000));
        assertThat(IntStream.of(0, 1, 4, 8, 250, 1_000, 100_000)
                        .mapToLong(records -> schedule.untilRelayMs(0, 0, records, true, false)))
                .containsExactly(Long.MAX_VALUE, 200L, 100L, 50L, 50L, 100L, 100L);
    }

    @Test
    void onABacklogTasksWithStateKeepTheirRecordsLonger() {
        CommitSchedule schedule = scheduleOf(Map.of());
        assertThat(schedule.untilRelayMs(0, 0, 1_000, false, false)).isEqualTo(200);
        assertThat(schedule.untilRelayMs(0, 0, 1_000, false, true)).isEqualTo(2_000);
    }

    @Test
    void underExactlyOnceAChosenIntervalHoldsForWaitingRecordsToo() {
        CommitSchedule schedule =
                scheduleOf(Map.of("processing.guarantee", "exactly_once_v2", "commit.interval.ms", 3_000));
        assertThat(schedule.untilRelayMs(1_000, 0, 1_000, true, false)).isEqualTo(Long.MAX_VALUE);
        assertThat(schedule.takeAwaitedTurn(1_000)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"at_least_once, 5, 2", "at_least_once, 5000, 2000", "exactly_once_v2, 256, 64"})
    void thePauseGrowsWithTheMarkers(String guarantee, int markers, long pauseMs) {
        CommitSchedule schedule = scheduleOf(Map.of("processing.guarantee", guarantee));
        schedule.began(100);
        schedule.committed(markers);
        assertThat(schedule.markerPauseMs(100 + pauseMs - 1)).isPositive();
        assertThat(schedule.markerPauseMs(100 + pauseMs)).isZero();
    }

    private static CommitSchedule scheduleOf(Map<String, Object> given) {
        Map<String, Object> settings = new HashMap<>(given);
        settings.putAll(Map.of("application.id", "app", "bootstrap.servers", "unused:1"));
        return new CommitSchedule(RuntimeSettings.of(new StreamsConfig(settings)), 0);
    }
}
