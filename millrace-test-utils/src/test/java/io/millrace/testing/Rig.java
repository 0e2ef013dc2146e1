package io.millrace.testing;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.BiConsumer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TestOutputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.StoreBuilder;

/** What the tests of this module build their topologies and drivers from. */
final class Rig {
    static final Serde<String> TEXT = Serdes.String();
    static final String STORE = "store";

    private Rig() {}

    /** Settings come as pairs of name and value. */
    static TopologyTestDriver driver(Topology topology, Path stateDir, Object... settings) {
        Properties config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
        config.put(StreamsConfig.STATE_DIR_CONFIG, stateDir.toString());
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        for (int i = 0; i < settings.length; i += 2) {
            config.put(settings[i], settings[i + 1]);
        }
        return new TopologyTestDriver(topology, config, Instant.EPOCH);
    }

    static TopologyTestDriver restarting(Topology topology, Path stateDir) {
        return driver(topology, stateDir, TestConfigs.RESTART_AFTER_EACH_RECORD, true);
    }

    /** Hands each record of the topic "in" to the step, along with the store. */
    static <S extends StateStore> Topology withStore(
            StoreBuilder<S> store, BiConsumer<S, Record<String, String>> step) {
        ProcessorSupplier<String, String, Void, Void> processors = () -> new ContextualProcessor<>() {
            @Override
            public void process(Record<String, String> record) {
                step.accept(context().getStateStore(store.name()), record);
            }
        };
        return new Topology()
                .addSource("source", "in")
                .addProcessor("step", processors, "source")
                .addStateStore(store, "step");
    }

    static TestInputTopic<String, String> input(TopologyTestDriver driver) {
        return driver.createInputTopic("in", TEXT.serializer(), TEXT.serializer(), Instant.EPOCH, Duration.ZERO);
    }

    static TestOutputTopic<String, String> output(TopologyTestDriver driver, String topic) {
        return driver.createOutputTopic(topic, TEXT.deserializer(), TEXT.deserializer());
    }

    static <K, V> List<V> values(KeyValueIterator<K, V> entries) {
        List<V> values = new ArrayList<>();
        try (entries) {
            entries.forEachRemaining(entry -> values.add(entry.value));
        }
        return values;
    }
}
