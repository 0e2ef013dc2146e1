package io.millrace.simulation;
import org.junit.jupiter.params.provider.CsvSource;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import io.millrace.task.Outbox;
import org.junit.jupiter.params.ParameterizedTest;
import io.millrace.simulation.cluster.Partial;
import org.apache.kafka.clients.producer.ProducerRecord;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import io.millrace.kafka.TransactionalWriter;
import java.util.function.UnaryOperator;
import static org.assertj.core.api.Assertions.assertThat;
import io.millrace.config.Guarantee;

class OperatorSimulationTest {
    private static final int SEEDS = 150;
    private static final int MAX_SEEDS = 500;

    @Test
    void everySeedGivesThePlainResults() {
        Set<String> seen = new HashSet<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            Simulation.Result result = OperatorScript.run(seed, UnaryOperator.identity(), Seams.UNTOUCHED);
            assertThat(result.failure()).withFailMessage(() -> result.report(Simulation.SHOWN_LINES)).isEmpty();
            seen.addAll(result.tally().keySet());
        }

        assertThat(seen)
                .containsAll(Stream.of(CallSubject.Shape.values()).map(Enum::name).toList())
                .containsAll(Stream.of(OperatorScript.Below.values()).map(Enum::name).toList())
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
    void aStoreThatIsNotLoggedIsFound(String store, String symptom) {
        Seams planted = new Seams() {
            @Override
            public TransactionalWriter wrapTransactional(TransactionalWriter writer) {
                return Partial.over(TransactionalWriter.class, writer, new Swallows(writer, store));
            }
        };

        assertThat(firstFailure(planted, Map.of())).containsPattern(symptom);
    }

    @Test
    void aWindowThatDoesNotWaitIsFound() {
        assertThat(firstFailure(Seams.UNTOUCHED, Map.of("millrace.watermarks", false))).contains("windows lack");
    }

    /** The seed must pass without the fault. */
    private static String firstFailure(Seams planted, Map<String, Object> plantedSettings) {
        UnaryOperator<Setup> crashing = setup -> setup.with(Setup.Storage.MEMORY).with(Guarantee.EXACTLY_ONCE, Set.of(Fault.CRASH));
        for (long seed = 0; seed < MAX_SEEDS; seed++) {
            Optional<String> failure = OperatorScript.run(seed, setup -> crashing.apply(setup).with(plantedSettings), planted).failure();
            if (failure.isPresent()) {
                assertThat(OperatorScript.run(seed, crashing, Seams.UNTOUCHED).failure()).isEmpty();
                return failure.get();
            }
        }
        throw new AssertionError("No seed found the planted fault.");
    }

    record Swallows(TransactionalWriter writer, String store) {
        public void sendSealed(ProducerRecord<byte[], byte[]> record, Outbox.SendFailureHandler onFailure) {
            if (!record.topic().contains(store)) {
                writer.sendSealed(record, onFailure);
            }
        }
    }
}
