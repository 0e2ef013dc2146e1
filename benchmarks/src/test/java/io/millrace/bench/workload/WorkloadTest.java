package io.millrace.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.bench.data.Checksum;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import io.millrace.bench.operators.Aging;
import io.millrace.bench.operators.Lookup;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadTest {
    // Wide enough for windows to close and sessions to end, and a divisor of every window's size, so edges are hit.
    private static final long SPACING_MS = 500;
    private static final long END_MS = 12_000_000;
    private static final int RECORDS = 700;
    private static final Shape SHAPE = new Shape(100, 3, 100);

    static Stream<String> names() {
        // The test driver restores nothing.
        return Workloads.all().stream()
                .filter(workload -> !(workload instanceof Restore))
                .map(Workload::name);
    }

    @ParameterizedTest
    @MethodSource("names")
    void thePlainComputationAgreesWithKafkaStreams(String name, @TempDir Path state) {
        Workload workload = Workloads.named(name).orElseThrow();
        // Kafka Streams waits for each look-up.
        int records = workload instanceof Lookup ? 20 : RECORDS;
        long spacingMs = workload instanceof Aging ? 2 * Aging.AGE_MS / RECORDS : SPACING_MS;
        var feed = new Feed(1, records, workload.rightShare(), spacingMs, END_MS, SHAPE);

        Checksum expected = workload.expected(feed);

        assertThat(expected.records()).isPositive();
        assertThat(run(workload, feed, state)).isEqualTo(expected);
        assertThat(workload.expected(new Feed(2, records, workload.rightShare(), spacingMs, END_MS, SHAPE)))
                .isNotEqualTo(expected);
    }

    private static Checksum run(Workload workload, Feed feed, Path state) {
        var builder = new StreamsBuilder();
        workload.build(new Ports(builder, input -> {}));
        var settings = new Properties();
        settings.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
        settings.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, InMemoryDslStoreSuppliers.class);
        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            var text = new StringSerializer();
            workload.input(feed)
                    .forEach(event -> driver.createInputTopic(event.right() ? Ports.RIGHT : Ports.LEFT, text, text)
                            .pipeInput(event.key(), event.value(), event.timestampMs()));
            Tally result = workload.newTally();
            driver.createOutputTopic(Ports.OUTPUT, new ByteArrayDeserializer(), new ByteArrayDeserializer())
                    .readKeyValuesToList()
                    .forEach(record -> result.add(record.key, record.value));
            return result.checksum();
        }
    }
}
