package io.millrace.conformance.interpreter;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Puts or deletes the row of a record's key, or lists all rows, as the value says. It is in the package of which each
 * engine's class loader has its own copy.
 */
public final class RowEditor {
    private static final String STORE = "rows";

    private RowEditor() {}

    /** For a caller in another class loader, to which this engine's types are foreign. */
    public static AutoCloseable start(String in, String out, Properties settings) {
        KafkaStreams streams = new KafkaStreams(topology(in, out), settings);
        streams.start();
        return streams;
    }

    public static Topology topology(String in, String out) {
        return new Topology()
                .addSource("commands", in)
                .addProcessor("editor", Editor::new, "commands")
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.String()),
                        "editor")
                .addSink("lists", out, "editor");
    }

    private static final class Editor extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> command) {
            KeyValueStore<String, String> rows = context().getStateStore(STORE);
            switch (command.value()) {
                case "put" -> rows.put(command.key(), "present");
                case "delete" -> rows.delete(command.key());
                default -> {
                    List<String> keys = new ArrayList<>();
                    try (KeyValueIterator<String, String> all = rows.all()) {
                        all.forEachRemaining(row -> keys.add(row.key));
                    }
                    context().forward(command.withValue(keys.toString()));
                }
            }
        }
    }
}
