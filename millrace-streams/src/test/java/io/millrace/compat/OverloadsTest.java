package io.millrace.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

/** These calls compile against Kafka Streams 4.4, and are ambiguous against 3.9. */
class OverloadsTest {
    private final List<Object> seen = new ArrayList<>();

    private static final class Generic<K, V> implements Processor<K, V, Void, Void> {
        @Override
        public void process(Record<K, V> record) {}
    }

    @Test
    void theDslTakesLambdasAndInexactReferencesAsPresentProcessors() {
        var builder = new StreamsBuilder();
        KStream<String, String> stream = builder.stream("in");
        stream.process(() -> record -> seen.add(record.value().length()), Named.as("lambda"))
                .to("out");
        stream.process(Generic::new).to("other");
        stream.process(Generic::new, new String[0]).to("third");
        builder.addGlobalStore(store("global"), "rates", Consumed.with(Serdes.String(), Serdes.String()), Generic::new);

        assertThat(builder.build().describe().toString()).contains("lambda", "KSTREAM-PROCESSOR-", "rates");
    }

    @Test
    void soDoesATopology() {
        var text = new StringDeserializer();
        Topology topology = new Topology()
                .addSource("source", "in")
                .addProcessor("lambda", () -> record -> seen.add(record), "source")
                .addProcessor("reference", Generic::new, "source")
                .addGlobalStore(store("first"), "a", text, text, "a", "first", Generic::new)
                .addGlobalStore(
                        store("second"), "b", null, text, text, "b", "second", () -> record -> seen.add(record));

        assertThat(topology.describe().toString()).contains("lambda", "reference", "first", "second");
    }

    @Test
    @SuppressWarnings("deprecation")
    void aPresentProcessorOfTheWrongTypesIsRefused() {
        Supplier<Processor<String, String, String, String>> forwarding = () -> new Processor<>() {
            @Override
            public void process(Record<String, String> record) {}
        };

        assertThatThrownBy(() -> new StreamsBuilder()
                        .addGlobalStore(
                                store("global"), "rates", Consumed.with(Serdes.String(), Serdes.String()), forwarding))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("do not fit");
    }

    private static StoreBuilder<?> store(String name) {
        return Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.String())
                .withLoggingDisabled();
    }
}
