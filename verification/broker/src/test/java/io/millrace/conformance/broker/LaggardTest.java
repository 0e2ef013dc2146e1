package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One upstream partition is a day behind the others, so a day's windows are open at once. They would not fit the heap. */
class LaggardTest {
    private static final String IN = "laggard";
    private static final int PARTITIONS = 3;
    private static final int HEAP_MIB = 48;
    private static final int AHEAD = 60_000;
    private static final int BEHIND = 1_000;
    /** More than there are records in a minute, so that each of those ahead opens a window. */
    private static final int WORDS = 50;

    private static final long START_MS = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
    private static final long DAY_MS = Duration.ofDays(1).toMillis();
    private static final long MINUTE_MS = Duration.ofMinutes(1).toMillis();

    @Order(1)
    @RegisterExtension
    final Scene scene = new Scene();

    @Order(2)
    @RegisterExtension
    final Processes processes = new Processes(scene);

    @BeforeAll
    static void writeInput() {
        List<ProducerRecord<String, String>> records = day();
        records.add(new ProducerRecord<>(IN, 1, START_MS + 2 * DAY_MS, null, "tomorrow"));
        BROKER.createTopic(IN, PARTITIONS, Map.of("retention.ms", "-1"));
        Scene.send(records);
    }

    private static List<ProducerRecord<String, String>> day() {
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (int i = 0; i < BEHIND; i++) {
            String key = i == 1 ? LaggardProcess.OBSTACLE : null;
            records.add(new ProducerRecord<>(IN, 0, START_MS + i * DAY_MS / BEHIND, key, "w" + i % WORDS));
        }
        for (int i = 0; i < AHEAD; i++) {
            records.add(new ProducerRecord<>(IN, 1 + i % 2, START_MS + i * DAY_MS / AHEAD, null, "w" + i % WORDS));
        }
        return records;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theWindowsWaitWithinTheMemoryBudget(boolean suppress) throws Exception {
        BROKER.createTopic(scene.out, 1, Map.of("retention.ms", "-1"));
        // The clients' buffers come on top of the budget for state, which is left at a quarter of the heap.
        scene.settings.putAll(Map.of(
                LaggardProcess.SUPPRESS,
                suppress,
                "num.stream.threads",
                PARTITIONS + 1,
                "buffer.memory",
                1 << 20,
                "max.partition.fetch.bytes",
                1 << 18));
        Process process = processes.launch(LaggardProcess.class, IN, "a", HEAP_MIB);

        await(process, () -> scene.committed(scene.id + "-words-repartition") > AHEAD);
        assertThat(written()).isZero();
        process.getOutputStream().write(0);
        process.getOutputStream().flush();

        Map<String, Integer> expected = new HashMap<>();
        day().forEach(record ->
                expected.merge(record.value() + "@" + record.timestamp() / MINUTE_MS * MINUTE_MS, 1, Integer::sum));
        await(process, () -> written() >= expected.size());
        assertThat(Scene.read(scene.out))
                .filteredOn(result -> !Integer.valueOf(result.value()).equals(expected.remove(result.key())))
                .isEmpty();
    }

    private void await(Process process, BooleanSupplier condition) throws Exception {
        eventually(
                () -> assertThat(!process.isAlive() || condition.getAsBoolean()).isTrue());
        assertThat(process.isAlive()).as(processes.printed("a")).isTrue();
    }

    private long written() {
        return BROKER.topics()
                .endOffsets(List.of(scene.out))
                .values()
                .iterator()
                .next();
    }
}
