package io.millrace.examples.manual;

import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What the manual's snippets take for granted, and a short way to drive them. */
abstract class Snippets {
    final StreamsBuilder builder = new StreamsBuilder();
    final Properties settings = new Properties();

    @BeforeEach
    void configure(@TempDir Path directory) {
        settings.put("state.dir", directory.toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
    }

    TopologyTestDriver driver() {
        return new TopologyTestDriver(builder.build(), settings);
    }

    /** Each input is a topic, a key, a value and a time in seconds. */
    static void pipe(TopologyTestDriver driver, String... inputs) {
        for (String input : inputs) {
            String[] parts = input.split(" ", -1);
            driver.createInputTopic(parts[0], new StringSerializer(), new StringSerializer())
                    .pipeInput(parts[1], parts[2], Long.parseLong(parts[3]) * 1_000);
        }
    }

    static List<String> read(TopologyTestDriver driver, String output, Deserializer<?> values) {
        return driver.createOutputTopic(output, new StringDeserializer(), values).readKeyValuesToList().stream()
                .map(record -> record.key + "=" + record.value)
                .toList();
    }

    List<String> run(String output, Deserializer<?> values, String... inputs) {
        try (var driver = driver()) {
            pipe(driver, inputs);
            return read(driver, output, values);
        }
    }
}
