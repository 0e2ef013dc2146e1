package io.millrace.api;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.test.TestRecord;
import org.jspecify.annotations.Nullable;

/** A test driver with topics of strings, whose results read {@code key=value@timestamp}. */
final class Rig implements AutoCloseable {
    static final long WALL_MS = 1_000_000;
    static final Consumed<String, String> STRINGS = Consumed.with(Serdes.String(), Serdes.String());
    static final Produced<String, String> TEXT = Produced.with(Serdes.String(), Serdes.String());

    final TopologyTestDriver driver;

    /** @param settings names and values in turn */
    Rig(Topology topology, boolean restarts, Object... settings) {
        Properties config = new Properties();
        config.put("application.id", "app");
        config.put("millrace.test.restart.after.each.record", String.valueOf(restarts));
        for (int i = 0; i < settings.length; i += 2) {
            config.put(settings[i], settings[i + 1]);
        }
        driver = new TopologyTestDriver(topology, config, Instant.ofEpochMilli(WALL_MS));
    }

    Rig(StreamsBuilder builder, boolean restarts, Object... settings) {
        this(builder.build(), restarts, settings);
    }

    TestInputTopic<String, String> topic(String name) {
        return driver.createInputTopic(name, new StringSerializer(), new StringSerializer());
    }

    void pipe(@Nullable String key, @Nullable String value, long timestampMs) {
        topic("in").pipeInput(key, value, timestampMs);
    }

    void advance(long ms) {
        driver.advanceWallClockTime(Duration.ofMillis(ms));
    }

    List<TestRecord<String, String>> records(String topic) {
        return driver.createOutputTopic(topic, new StringDeserializer(), new StringDeserializer())
                .readRecordsToList();
    }

    List<String> out() {
        return records("out").stream()
                .map(record -> record.key() + "=" + record.value() + "@" + record.timestamp())
                .toList();
    }

    /** What the values of one of the operators' stores take. */
    long bytesIn(String store) {
        long bytes = 0;
        try (var rows = driver.<byte[], byte[]>getKeyValueStore(store).all()) {
            while (rows.hasNext()) {
                bytes += rows.next().value.length;
            }
        }
        return bytes;
    }

    double metric(String name) {
        return driver.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals(name))
                .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                .reduce(Double::sum)
                .orElseThrow();
    }

    @Override
    public void close() {
        driver.close();
    }
}
