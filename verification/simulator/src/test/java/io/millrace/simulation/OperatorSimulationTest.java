package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Guarantee;
import io.millrace.simulation.cluster.Partial;
import io.millrace.state.TaskState;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OperatorSimulationTest {
    private static final int SEEDS = 150;
    private static final int MAX_SEEDS = 500;

    @Test
    void everySeedGivesThePlainResults() {
        Set<String> seen = new HashSet<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            Simulation.Result result = OperatorScript.run(seed, UnaryOperator.identity(), Seams.UNTOUCHED);
            assertThat(result.failure())
                    .withFailMessage(() -> result.report(Simulation.SHOWN_LINES))
                    .isEmpty();
            seen.addAll(result.tally().keySet());
        }

        assertThat(seen)
                .containsAll(
                        Stream.of(CallSubject.Shape.values()).map(Enum::name).toList())
                .containsAll(
                        Stream.of(OperatorScript.Below.values()).map(Enum::name).toList())
                .contains(Service.FAILURE, Service.NO_ANSWER, Service.LATE_ANSWER, CallSubject.DEAD_LETTER)
                .contains("STREAM_TIME timer", "WALL_CLOCK_TIME timer", "ExpirySubject", "DistinctSubject");
    }

    @ParameterizedTest
    @CsvSource({
        "call0-pending, the output lacks",
        "alarms-timers, the output lacks",
        "stale-schedule, wrong rows|the output lacks",
        "once-ids, the output must not have"
    })
    void aStoreThatIsNotRestoredIsFound(String store, String symptom) {
        Seams planted = new Seams() {
            @Override
            public TaskState wrap(TaskState state) {
                return Partial.over(TaskState.class, state, new Forgets(state, store));
            }
        };

        assertThat(firstFailure(planted, Map.of())).containsPattern(symptom);
    }

    /** In these a window is about to close before a task has reached the time of a timer or an expiry for it. */
    @ParameterizedTest
    @ValueSource(longs = {230, 254, 362, 649})
    void aWindowWaitsForWhatIsNotYetDue(long seed) {
        assertThat(OperatorScript.run(seed, UnaryOperator.identity(), Seams.UNTOUCHED)
                        .failure())
                .isEmpty();
    }

    @Test
    void aWindowThatDoesNotWaitIsFound() {
        assertThat(firstFailure(Seams.UNTOUCHED, Map.of("millrace.watermarks", false)))
                .contains("windows lack");
    }

    /** The seed must pass without the fault. */
    private static String firstFailure(Seams planted, Map<String, Object> plantedSettings) {
        UnaryOperator<Setup> crashing =
                setup -> setup.with(Setup.Storage.MEMORY).with(Guarantee.EXACTLY_ONCE, Set.of(Fault.CRASH));
        for (long seed = 0; seed < MAX_SEEDS; seed++) {
            Optional<String> failure = OperatorScript.run(
                            seed, setup -> crashing.apply(setup).with(plantedSettings), planted)
                    .failure();
            if (failure.isPresent()) {
                assertThat(OperatorScript.run(seed, crashing, Seams.UNTOUCHED).failure())
                        .isEmpty();
                return failure.get();
            }
        }
        throw new AssertionError("No seed found the planted fault.");
    }

    record Forgets(TaskState state, String store) {
        public void restore(TopicPartition log, List<ConsumerRecord<byte[], byte[]>> records) {
            // Without its row of one byte, a schedule would be built again from the table.
            state.restore(
                    log,
                    records.stream()
                            .filter(row -> !log.topic().contains(store) || row.key().length == 1)
                            .toList());
        }
    }
}
