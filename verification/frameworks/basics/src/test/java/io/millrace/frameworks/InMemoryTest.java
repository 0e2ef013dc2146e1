package io.millrace.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spring Kafka promises its users this. */
class InMemoryTest {
    @Test
    void storesInMemoryLeaveNothingOnDisk(@TempDir Path state) {
        Cluster.createTopics("memory-lines", "memory-totals");
        Cluster.send("memory-lines", "to be", "be");
        var settings = new StreamsConfig(Map.of(
                "application.id",
                "memory",
                "bootstrap.servers",
                Cluster.address(),
                "state.dir",
                state.toString(),
                "commit.interval.ms",
                100,
                "dsl.store.suppliers.class",
                InMemoryDslStoreSuppliers.class));
        var builder = Words.count(new StreamsBuilder(new TopologyConfig(settings)), "memory-lines", "memory-totals");

        try (var streams = new KafkaStreams(builder.build(), settings)) {
            streams.cleanUp();
            streams.start();
            await().atMost(Cluster.PATIENCE)
                    .until(() -> Cluster.counts("memory-totals").equals(Map.of("to", 1L, "be", 2L)));
        }

        assertThat(state).isEmptyDirectory();
    }
}
