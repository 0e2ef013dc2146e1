package io.millrace.operator.window;

import static io.millrace.operator.window.WindowRun.ms;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.junit.jupiter.api.Test;

/** Whatever the order of records within the grace period, the results are those of a computation over all of them. */
class BatchComparisonTest {
    private static final int SEEDS = 48;
    private static final int SIZE_MS = 10;

    /** Closes every other window. */
    private static final String LAST_INPUT = " z@100000";

    private record Event(String key, long timeMs) {}

    /** The seed's lowest digits pick the options, so that every combination occurs. */
    private record Trial(int seed) {
        boolean isFinal() {
            return seed % 2 == 0;
        }

        EmitStrategy emit() {
            return isFinal() ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
        }

        int graceMs() {
            return seed / 2 % 3 * 7;
        }

        <S extends StateStore> Materialized<String, Long, S> store() {
            Materialized<String, Long, S> store = Materialized.as(
                    seed / 6 % 2 == 0 ? Materialized.StoreType.IN_MEMORY : Materialized.StoreType.ROCKS_DB);
            return seed / 12 % 2 == 0 ? store : store.withCachingDisabled();
        }

        List<Event> events() {
            Random random = new Random(seed);
            List<Event> events = new ArrayList<>();
            long nowMs = 0;
            for (int i = 0; i < 80; i++) {
                nowMs += random.nextInt(20) == 0 ? random.nextInt(600) : random.nextInt(5);
                events.add(new Event("k" + random.nextInt(3), Math.max(0, nowMs - random.nextInt(graceMs() + 1))));
            }
            return events;
        }

        Map<String, Long> results(WindowRun run) {
            String inputs = events().stream()
                    .map(event -> event.key + "@" + event.timeMs)
                    .collect(Collectors.joining(" "));
            Map<String, Long> table = new TreeMap<>();
            for (String update : (seed / 24 == 0 ? run : run.restarting()).updatesOfOneRun(inputs + LAST_INPUT)) {
                String[] parts = update.split("=", -1);
                Long earlier =
                        parts[1].equals("null") ? table.remove(parts[0]) : table.put(parts[0], Long.valueOf(parts[1]));
                assertThat(isFinal() && earlier != null)
                        .as("seed %d repeats %s", seed, update)
                        .isFalse();
            }
            table.keySet().removeIf(window -> window.startsWith("z"));
            return table;
        }

        Map<String, Long> expected(Function<List<Long>, List<long[]>> windowsOf) {
            Map<String, Long> table = new TreeMap<>();
            events().stream()
                    .sorted(Comparator.comparingLong(Event::timeMs))
                    .collect(Collectors.groupingBy(Event::key, Collectors.mapping(Event::timeMs, Collectors.toList())))
                    .forEach((key, timesMs) -> {
                        for (long[] window : windowsOf.apply(timesMs)) {
                            long count = timesMs.stream()
                                    .filter(timeMs -> window[0] <= timeMs && timeMs <= window[1])
                                    .count();
                            if (count > 0) {
                                table.put(key + "[" + window[0] + "," + window[1] + "]", count);
                            }
                        }
                    });
            return table;
        }
    }

    @Test
    void sessionsAreTheRunsOfRecordsWithinTheGap() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Trial trial = new Trial(seed);
            WindowRun run = WindowRun.of(in -> in.groupByKey()
                    .windowedBy(SessionWindows.ofInactivityGapAndGrace(ms(SIZE_MS), ms(trial.graceMs())))
                    .emitStrategy(trial.emit())
                    .count(trial.store()));
            assertThat(trial.results(run)).as("seed %d", seed).isEqualTo(trial.expected(BatchComparisonTest::sessions));
        }
    }

    @Test
    void slidingWindowsEndWithARecordOrStartJustAfterOne() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Trial trial = new Trial(seed);
            WindowRun run = WindowRun.of(in -> in.groupByKey()
                    .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(ms(SIZE_MS), ms(trial.graceMs())))
                    .emitStrategy(trial.emit())
                    .count(trial.store()));
            assertThat(trial.results(run)).as("seed %d", seed).isEqualTo(trial.expected(BatchComparisonTest::sliding));
        }
    }

    private static List<long[]> sessions(List<Long> timesMs) {
        List<long[]> sessions = new ArrayList<>();
        for (long timeMs : timesMs) {
            if (sessions.isEmpty() || timeMs - sessions.get(sessions.size() - 1)[1] > SIZE_MS) {
                sessions.add(new long[] {timeMs, timeMs});
            }
            sessions.get(sessions.size() - 1)[1] = timeMs;
        }
        return sessions;
    }

    private static List<long[]> sliding(List<Long> timesMs) {
        return timesMs.stream()
                .flatMap(timeMs -> Stream.of(Math.max(0, timeMs - SIZE_MS), timeMs + 1))
                .map(startMs -> new long[] {startMs, startMs + SIZE_MS})
                .toList();
    }
}
