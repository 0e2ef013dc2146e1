package io.millrace.conformance.cases;

import io.millrace.conformance.differential.Comparison;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The footing for small stories about one topology of strings that writes to the topic {@code out}. */
abstract class CaseTest {
    static final Map<String, String> NO_CACHE = Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0");
    static final Map<String, String> RESTARTING = Map.of(Comparison.RESTART_CONFIG, "true");

    final StreamsBuilder builder = new StreamsBuilder();

    @TempDir
    Path stateDirectory;

    private TopologyTestDriver driver;

    void start() {
        start(Map.of());
    }

    void start(Map<String, String> settings) {
        Properties properties = new Properties();
        properties.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory.toString());
        properties.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        properties.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        properties.putAll(settings);
        driver = new TopologyTestDriver(builder.build(), properties, Instant.EPOCH);
    }

    @AfterEach
    void stop() {
        if (driver != null) {
            driver.close();
        }
    }

    void send(String topic, String key, String value, long timestampMs) {
        driver.createInputTopic(topic, new StringSerializer(), new StringSerializer())
                .pipeInput(key, value, timestampMs);
    }

    /** The records written since the last call, each as {@code key=value}. */
    List<String> output() {
        return driver
                .createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
                .readKeyValuesToList()
                .stream()
                .map(record -> record.key + "=" + record.value)
                .toList();
    }

    String stored(String store, String key) {
        return driver.<String, String>getKeyValueStore(store).get(key);
    }
}
