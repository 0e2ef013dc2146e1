package io.millrace.conformance.broker;

import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** The application of {@link LargeInputTest}. It answers each record slowly, with its value and its key's two rows, trimmed. */
public final class LargeInputProcess {
    static final String STORE = "rows";
    static final String GLOBAL_SUFFIX = ".global";

    private LargeInputProcess() {}

    public static void main(String[] arguments) throws IOException {
        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), Serdes.String(), Serdes.String()));
        GlobalKTable<String, String> global = builder.globalTable(
                arguments[0] + GLOBAL_SUFFIX, Materialized.as(Stores.inMemoryKeyValueStore("global")));
        builder.<String, String>stream(arguments[0])
                .process(LookUp::new, STORE)
                .join(global, (key, value) -> key, (value, row) -> value + " " + row.trim())
                .to(arguments[1]);
        try (KafkaStreams streams = new KafkaStreams(builder.build(), Processes.settingsOf(arguments))) {
            streams.start();
            System.in.readAllBytes();
        }
    }

    private static final class LookUp extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            SlowProcess.work(Duration.ofMillis(2));
            KeyValueStore<String, String> rows = context().getStateStore(STORE);
            context()
                    .forward(record.withValue(
                            record.value().trim() + " " + rows.get(record.key()).trim()));
        }
    }
}
