package io.millrace.dsl;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;

/** A topology of strings that is run record by record, and notes what reaches its ends. */
final class App implements AutoCloseable {
    final StreamsBuilder builder = new StreamsBuilder();
    final Properties settings = new Properties();
    final List<String> seen = new ArrayList<>();
    private TopologyTestDriver driver;

    App() {
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "localhost:9092");
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    }

    KStream<String, String> stream(String topic) {
        return builder.stream(topic);
    }

    KTable<String, String> table(String topic) {
        return builder.table(topic);
    }

    void watch(KStream<?, ?> stream) {
        stream.foreach((key, value) -> seen.add(key + "=" + value));
    }

    void watch(KTable<?, ?> table) {
        watch(table.toStream());
    }

    TopologyTestDriver driver() {
        if (driver == null) {
            driver = new TopologyTestDriver(builder.build(settings), settings);
        }
        return driver;
    }

    App send(String topic, String key, String value, long timestampMs) {
        driver().createInputTopic(topic, new StringSerializer(), new StringSerializer())
                .pipeInput(key, value, timestampMs);
        return this;
    }

    App send(String key, String value) {
        return send("in", key, value, 0);
    }

    @Override
    public void close() {
        if (driver != null) {
            driver.close();
        }
    }
}
