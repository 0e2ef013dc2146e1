package io.millrace.operator.join;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.Stores;

/**
 * Plays inputs such as {@code "left:k=v@100"} through a join, and shows its results as {@code "k=v+w@100"}. In an input,
 * {@code -} stands for null.
 */
record JoinRun(Function<StreamsBuilder, KStream<String, String>> join, Map<String, String> settings) {
    static final ValueJoiner<String, String, String> PLUS = (left, right) -> left + "+" + right;

    static JoinRun of(Function<StreamsBuilder, KStream<String, String>> join) {
        return new JoinRun(join, Map.of());
    }

    static KStream<String, String> stream(StreamsBuilder builder, String topic) {
        return builder.stream(topic);
    }

    static KTable<String, String> table(StreamsBuilder builder, String topic) {
        return builder.table(topic);
    }

    static KTable<String, String> versioned(StreamsBuilder builder, String topic) {
        return builder.table(
                topic,
                Materialized.as(Stores.persistentVersionedKeyValueStore(topic + "-versions", Duration.ofMillis(100))));
    }

    JoinRun with(String setting, String value) {
        Map<String, String> more = new HashMap<>(settings);
        more.put(setting, value);
        return new JoinRun(join, more);
    }

    /** The results, which must not depend on restarts or on room in memory. */
    List<String> results(String inputs) {
        List<String> results = resultsOfOneRun(inputs);
        assertThat(with("millrace.test.restart.after.each.record", "true").resultsOfOneRun(inputs))
                .as("with restarts")
                .isEqualTo(results);
        assertThat(with("millrace.state.heap.bytes", "1").resultsOfOneRun(inputs))
                .as("with nothing in memory")
                .isEqualTo(results);
        return results;
    }

    List<String> resultsOfOneRun(String inputs) {
        return play(
                inputs,
                driver -> driver
                        .createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
                        .readRecordsToList()
                        .stream()
                        .map(record -> record.key() + "=" + record.value() + "@" + record.timestamp())
                        .toList());
    }

    /** The records of an internal topic, as hexadecimal key and value. */
    List<String> bytesIn(String topic, String inputs) {
        return play(
                inputs,
                driver -> driver
                        .createOutputTopic("app-" + topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
                        .readKeyValuesToList()
                        .stream()
                        .map(record -> hex(record.key) + ">" + hex(record.value))
                        .toList());
    }

    /** Expected bytes, without the spaces that make them readable. */
    static String[] bytes(String... records) {
        return Arrays.stream(records).map(record -> record.replace(" ", "")).toArray(String[]::new);
    }

    Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        join.apply(builder).to("out");
        return builder.build(properties());
    }

    private Properties properties() {
        Properties properties = new Properties();
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
        properties.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        properties.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0");
        properties.putAll(settings);
        return properties;
    }

    private List<String> play(String inputs, Function<TopologyTestDriver, List<String>> read) {
        try (TopologyTestDriver driver = new TopologyTestDriver(topology(), properties())) {
            for (String input : inputs.split(" ", -1)) {
                String[] parts = input.split("[:=@]", -1);
                driver.createInputTopic(parts[0], new StringSerializer(), new StringSerializer())
                        .pipeInput(orNull(parts[1]), orNull(parts[2]), Long.parseLong(parts[3]));
            }
            return read.apply(driver);
        }
    }

    private static String orNull(String text) {
        return text.equals("-") ? null : text;
    }

    private static String hex(byte[] bytes) {
        return bytes == null ? "null" : HexFormat.of().formatHex(bytes);
    }
}
