package io.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Materialized.StoreType;
import org.apache.kafka.streams.kstream.Suppressed;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SuppressionBufferTest {
    @ParameterizedTest
    @EnumSource(StoreType.class)
    void itSpillsIfItsTableDoes(StoreType type, @TempDir Path directory) throws IOException {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>table("in", Materialized.as(type))
                .suppress(Suppressed.<String>untilTimeLimit(Duration.ofHours(1), Suppressed.BufferConfig.unbounded())
                        .withName("held"))
                .toStream()
                .to("out");
        List<String> keys = IntStream.range(0, 300).mapToObj("%03d"::formatted).toList();

        try (TopologyTestDriver driver = Rig.driver(builder.build(), directory, "millrace.state.heap.bytes", 10_000)) {
            TestInputTopic<String, String> input = Rig.input(driver);
            keys.forEach(key -> input.pipeInput(key, key, 0));
            input.pipeInput("last", "last", Duration.ofHours(2).toMillis());

            assertThat(Rig.output(driver, "out").readValuesToList()).isEqualTo(keys);
            try (Stream<Path> files = Files.walk(directory)) {
                assertThat(files.anyMatch(file -> file.endsWith("held-store.db")))
                        .isEqualTo(type == StoreType.ROCKS_DB);
            }
        }
    }
}
