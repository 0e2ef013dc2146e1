package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;

class InputBudgetTest {
    private static final long MIB = 1 << 20;

    private static ClientTuning tuning(long heapBytes, boolean ownConsumers, Map<String, Object> given) {
        Map<String, Object> all = new HashMap<>(given);
        all.putAll(Map.of("application.id", "app", "bootstrap.servers", "localhost:1"));
        return new ClientTuning(new StreamsConfig(all), heapBytes, new InputBudget(heapBytes), ownConsumers);
    }

    private static Map<String, Object> consumer(long heapBytes, boolean ownConsumers, Map<String, Object> given) {
        return tuning(heapBytes, ownConsumers, given).consumer(given, StreamsConfig.MAIN_CONSUMER_PREFIX);
    }

    @Test
    void threadsShareTheHeapForAsLongAsTheyAreCounted() {
        InputBudget budget = new InputBudget(256 * MIB);
        budget.addThreads(1);
        budget.addThreads(3);
        assertThat(budget.queueBytes()).isEqualTo(4 * MIB);
        assertThat(budget.pollBytes()).isEqualTo(8 * MIB);
        budget.addThreads(-3);
        assertThat(budget.queueBytes()).isEqualTo(16 * MIB);
        assertThat(budget.pollBytes()).isEqualTo(32 * MIB);
    }

    @Test
    void pollsAndFetchesFollowTheHeapBetweenTheirLimits() {
        assertThat(consumer(16 * MIB, true, Map.of()))
                .containsEntry("max.poll.records", 500)
                .containsEntry("fetch.max.bytes", 1 << 20);
        assertThat(consumer(256 * MIB, true, Map.of()))
                .containsEntry("max.poll.records", 512)
                .containsEntry("fetch.max.bytes", 8 << 20);
        assertThat(consumer(4096 * MIB, true, Map.of()))
                .containsEntry("max.poll.records", 2_000)
                .containsEntry("fetch.max.bytes", 16 << 20);
    }

    @Test
    void aPollThatCannotBeCutShortIsNoLongerThanInKafkaStreams() {
        assertThat(consumer(16 * MIB, false, Map.of())).containsEntry("max.poll.records", 100);
        assertThat(consumer(4096 * MIB, false, Map.of())).containsEntry("max.poll.records", 1_000);
        assertThat(consumer(4096 * MIB, true, Map.of("interceptor.classes", "an.Interceptor")))
                .containsEntry("max.poll.records", 1_000);
    }

    @Test
    void shortPollsOfTheApplicationDoNotSlowTheReadingOfCheckpoints() {
        Map<String, Object> given = Map.of("max.poll.records", 1);
        ClientTuning tuning = tuning(256 * MIB, true, given);
        assertThat(tuning.restoreConsumer(given)).containsEntry("max.poll.records", 1);
        assertThat(tuning.checkpointConsumer(given)).containsEntry("max.poll.records", 512);
    }

    @Test
    void theApplicationsOwnSizesStay() {
        Map<String, Object> given = Map.of("max.poll.records", 5_000, "fetch.max.bytes", "50000000");
        Map<String, Object> settings = consumer(256 * MIB, true, given);
        assertThat(settings).containsAllEntriesOf(given);
        assertThat(ClientTuning.fetchBytes(settings)).isEqualTo(50_000_000);
    }
}
