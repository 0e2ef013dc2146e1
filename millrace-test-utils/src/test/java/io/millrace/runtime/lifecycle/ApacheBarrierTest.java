package io.millrace.runtime.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.streams.Plans;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When it stands. {@code MigrationTest} shows that it stops Kafka Streams. */
class ApacheBarrierTest {
    @ParameterizedTest
    @CsvSource({
        // Key-value store, window store, exactly-once; whether it stands while open, and once closed.
        "logged, logged, true, false, false",
        "unlogged, none, false, false, false",
        "unlogged, none, true, true, false",
        "unlogged, logged, false, false, false",
        "unlogged, logged, true, true, true",
        "logged, unlogged, false, true, true"
    })
    void itStandsOnlyWhereKafkaStreamsWouldLoseRows(
            String keyValues, String windows, boolean exactlyOnce, boolean open, boolean closed, @TempDir Path disk) {
        StreamsBuilder builder = new StreamsBuilder();
        var byKey = builder.<String, String>stream("in").groupByKey();
        byKey.count(store("counts", keyValues));
        if (!windows.equals("none")) {
            byKey.windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
                    .count(store("windows", windows));
        }
        var config = new StreamsConfig(
                Map.of("application.id", "app", "bootstrap.servers", "127.0.0.1:1", "state.dir", disk.toString()));
        try (StateDirectory directory = StateDirectory.open(config, true)) {
            Path place = ApacheProcessFile.placeIn(directory.path());
            ApacheBarrier barrier = new ApacheBarrier(directory, Plans.of(builder.build(), config), exactlyOnce);
            barrier.raise();
            assertThat(Files.isDirectory(place)).isEqualTo(open);
            barrier.afterClose();
            assertThat(Files.isDirectory(place)).isEqualTo(closed);
            directory.clear(true);
            assertThat(place).doesNotExist();
        }
    }

    private static <S extends StateStore> Materialized<String, Long, S> store(String name, String kind) {
        Materialized<String, Long, S> store = Materialized.as(name);
        return kind.equals("logged") ? store : store.withLoggingDisabled();
    }
}
