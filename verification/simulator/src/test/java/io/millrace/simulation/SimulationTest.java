package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    private static final int SEEDS = 300;
    private static final int ROCKSDB_SEEDS = 8;
    private static final int LITTLE_ROOM_SEEDS = 100;

    @Test
    void everySeedIsSafeAndMakesProgress() {
        Set<String> seen = new HashSet<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            seen.addAll(passed(Simulation.run(seed, UnaryOperator.identity(), Seams.UNTOUCHED))
                    .tally()
                    .keySet());
        }
        assertThat(seen)
                .containsAll(Stream.of(Fault.values()).map(Fault::name).toList())
                .contains("ended with standbys", "new process id", "thread replaced");
    }

    @Test
    void soAreSeedsOnRocksDb() {
        for (long seed = 0; seed < ROCKSDB_SEEDS; seed++) {
            passed(Simulation.run(seed, setup -> setup.with(Setup.Storage.ROCKSDB), Seams.UNTOUCHED));
        }
    }

    /** A record counts as about 200 bytes, so the queues have room for none, or for a few. */
    @ParameterizedTest
    @ValueSource(ints = {1, 8_000})
    void soAreSeedsWithLittleRoomForInput(int heapBytes) {
        for (long seed = 0; seed < LITTLE_ROOM_SEEDS; seed++) {
            passed(Simulation.run(
                    seed, setup -> setup.with(Map.of(Setup.INPUT_HEAP_BYTES, heapBytes)), Seams.UNTOUCHED));
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        for (long seed = 0; seed < 10; seed++) {
            assertThat(traceOf(seed)).isEqualTo(traceOf(seed)).isNotEqualTo(traceOf(seed + 1));
        }
    }

    private static List<String> traceOf(long seed) {
        return Simulation.run(seed, UnaryOperator.identity(), Seams.UNTOUCHED)
                .time()
                .trace();
    }

    private static Simulation.Result passed(Simulation.Result result) {
        assertThat(result.failure())
                .withFailMessage(() -> result.report(Simulation.SHOWN_LINES))
                .isEmpty();
        return result;
    }
}
