package io.millrace.operator.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Windowed;

/** Plays inputs such as {@code "a=x@100"} into a table, and shows its updates as {@code "a[90,100]=x"}. */
record WindowRun(Function<KStream<String, String>, KTable<?, ?>> table, Map<String, String> settings) {
    static WindowRun of(Function<KStream<String, String>, KTable<?, ?>> table) {
        return new WindowRun(table, Map.of());
    }

    static Duration ms(long millis) {
        return Duration.ofMillis(millis);
    }

    WindowRun with(String setting, String value) {
        Map<String, String> more = new HashMap<>(settings);
        more.put(setting, value);
        return new WindowRun(table, more);
    }

    WindowRun uncached() {
        return with(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0");
    }

    WindowRun restarting() {
        return with("millrace.test.restart.after.each.record", "true");
    }

    /** The updates, which must not depend on restarts or on room in memory. */
    List<String> updates(String inputs) {
        List<String> updates = updatesOfOneRun(inputs);
        assertThat(restarting().updatesOfOneRun(inputs)).as("with restarts").isEqualTo(updates);
        assertThat(with("millrace.state.heap.bytes", "1").updatesOfOneRun(inputs))
                .as("with nothing in memory")
                .isEqualTo(updates);
        return updates;
    }

    List<String> updatesOfOneRun(String inputs) {
        return play(
                inputs,
                driver -> driver.createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
                        .readValuesToList());
    }

    <T> T play(String inputs, Function<TopologyTestDriver, T> read) {
        StreamsBuilder builder = new StreamsBuilder();
        table.apply(builder.stream("in", Consumed.with(Serdes.String(), Serdes.String())))
                .toStream()
                .map((key, value) -> KeyValue.pair("", text(key) + "=" + value))
                .to("out");
        Properties properties = new Properties();
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
        properties.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        properties.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        properties.putAll(settings);
        try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), properties)) {
            var topic = driver.createInputTopic("in", new StringSerializer(), new StringSerializer());
            for (String input : inputs.split(" ", -1)) {
                String[] parts = input.split("[=@]", -1);
                topic.pipeInput(parts[0], parts.length == 2 ? "v" : parts[1], Long.parseLong(parts[parts.length - 1]));
            }
            return read.apply(driver);
        }
    }

    private static String text(Object key) {
        return key instanceof Windowed<?> windowed
                ? windowed.key() + "[" + windowed.window().start() + ","
                        + windowed.window().end() + "]"
                : key.toString();
    }
}
