package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;

/** A producer takes a whole batch for each partition that it writes, however small the records are. */
class ProducerMemoryTest {
    private static final long HEAP_BYTES = 128L << 20;

    private static ClientTuning tuning(int threads) {
        return new ClientTuning(
                new StreamsConfig(Map.of(
                        "application.id", "app", "bootstrap.servers", "localhost:1", "num.stream.threads", threads)),
                HEAP_BYTES,
                new InputBudget(HEAP_BYTES),
                true);
    }

    private static WriteProfile writing(int partitions) {
        return new WriteProfile(1 << 20, true, partitions, Set.of());
    }

    @Test
    void batchesAreLargeOnlyWhileThoseOfAllThreadsFitInTheHeap() {
        assertThat(tuning(1).producer(Map.of(), writing(4))).containsEntry("batch.size", 256 << 10);
        assertThat(tuning(8).producer(Map.of(), writing(64))).containsEntry("batch.size", 16 << 10);
    }

    @Test
    void theCommitProducersShareASixteenthOfTheHeap() {
        assertThat(tuning(2).transactionalProducer(Map.of(), writing(4)))
                .containsEntry("buffer.memory", HEAP_BYTES / 32);
    }
}
