package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.BacklogProcess.START;
import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backlog with strictly rising timestamps on four partitions goes through two repartitions into windows without grace. */
class BacklogTest {
    private static final String IN = "backlog";
    private static final int PARTITIONS = 4;
    private static final int TASKS = 3 * PARTITIONS;
    private static final int RECORDS = 100_000;
    private static final int WORDS = 20;
    private static final List<String> EXPECTED = new ArrayList<>();

    @Order(1)
    @RegisterExtension
    final Scene scene = new Scene();

    @Order(2)
    @RegisterExtension
    final Processes processes = new Processes(scene);

    @BeforeAll
    static void writeBacklog() {
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        Map<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < RECORDS; i++) {
            String word = word(i / 7);
            Instant time = START.plusMillis(100L * i);
            records.add(new ProducerRecord<>(IN, i % PARTITIONS, time.toEpochMilli(), null, word));
            counts.merge(word + " " + time.truncatedTo(ChronoUnit.MINUTES), 1, Integer::sum);
            counts.merge(word.charAt(0) + " " + time.truncatedTo(ChronoUnit.HOURS), 1, Integer::sum);
        }
        // One later day closes the minutes. The next closes that day's minute, whose result closes the hours.
        for (int i = 0; i < 2 * WORDS; i++) {
            Instant time = START.plus(Duration.ofDays(1 + i / WORDS));
            records.add(new ProducerRecord<>(IN, i % PARTITIONS, time.toEpochMilli() + i, null, word(i)));
        }
        IntStream.range(0, WORDS).forEach(i -> counts.put(word(i) + " " + START.plus(Duration.ofDays(1)), 1));
        counts.forEach((window, count) -> EXPECTED.add(window + " " + count));
        EXPECTED.sort(null);
        BROKER.createTopic(IN, PARTITIONS, Map.of("retention.ms", "-1"));
        Scene.send(records);
    }

    private static String word(int number) {
        return Character.toString('a' + number % (WORDS / 2)) + number % WORDS;
    }

    @BeforeEach
    void createOutput() {
        BROKER.createTopic(scene.out, 1, Map.of("retention.ms", "-1"));
    }

    @ParameterizedTest
    @CsvSource({"1, at_least_once", "1, exactly_once_v2", "3, at_least_once", "3, exactly_once_v2"})
    void everyRecordIsInItsFinalResults(int instances, String guarantee) {
        scene.settings.put("processing.guarantee", guarantee);

        startPaused(instances).forEach(KafkaStreams::resume);

        awaitExactResults();
    }

    @Test
    void soItIsWhenTheSlowestOfThreeInstancesIsKilledMidway() throws Exception {
        scene.settings.putAll(Map.of("processing.guarantee", "exactly_once_v2", "commit.interval.ms", 200));
        List<KafkaStreams> survivors = startPaused(2);
        Process victim = processes.launch(BacklogProcess.class, IN, "victim", 256);
        eventually(() -> assertThat(processes.printed("victim")).contains(BacklogProcess.BEGUN));
        survivors.forEach(KafkaStreams::resume);

        eventually(() -> assertThat(processes.printed("victim")).contains(BacklogProcess.MIDWAY));
        assertThat(victim.destroyForcibly().waitFor()).isEqualTo(128 + 9);
        assertThat(Scene.values(scene.out)).hasSizeLessThan(EXPECTED.size());
        scene.start(BacklogProcess.counting(IN, scene.out), "victim");

        awaitExactResults();
    }

    /** Returns once all have tasks, so that the first cannot do the work alone. */
    private List<KafkaStreams> startPaused(int count) {
        List<KafkaStreams> instances = IntStream.range(0, count)
                .mapToObj(number -> scene.create(BacklogProcess.counting(IN, scene.out), "disk" + number))
                .toList();
        instances.forEach(KafkaStreams::pause);
        instances.forEach(KafkaStreams::start);
        instances.forEach(instance -> Scene.awaitTasks(instance, TASKS / count));
        return instances;
    }

    private void awaitExactResults() {
        eventually(
                () -> assertThat(BROKER.topics().endOffsets(List.of(scene.out)).values())
                        .allMatch(end -> end >= EXPECTED.size()));
        eventually(() -> assertThat(Scene.values(scene.out).size()).isGreaterThanOrEqualTo(EXPECTED.size()));
        assertThat(Scene.values(scene.out).stream().sorted().toList()).isEqualTo(EXPECTED);
        assertThat(scene.failures).isEmpty();
    }
}
