package io.millrace.conformance.cases;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

/** Scans of a cached store that holds k0 and k1, both committed, in the record that deletes k1. */
class CachedStoreCasesTest extends CaseTest {
    @Test
    void scanLeavesOutADeletedEntry() {
        run(store -> store.delete("k1"), KeyValueStore::all);

        assertThat(output()).containsExactly("k0=zero");
    }

    @Test
    void backwardScanLeavesOutDeletedEntries() {
        run(store -> List.of("k1", "never written").forEach(store::delete), KeyValueStore::reverseAll);

        assertThat(output()).containsExactly("k0=zero");
    }

    @Test
    void scanLeavesOutAnEntryThatWasDeletedDuringAnEarlierScan() {
        run(
                store -> {
                    try (KeyValueIterator<String, String> entries = store.all()) {
                        entries.forEachRemaining(entry -> {
                            if (entry.key.equals("k1")) {
                                store.delete(entry.key);
                            }
                        });
                    }
                },
                KeyValueStore::all);

        assertThat(output()).containsExactly("k0=zero");
    }

    private void run(
            Consumer<KeyValueStore<String, String>> deletion,
            Function<KeyValueStore<String, String>, KeyValueIterator<String, String>> scan) {
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("store"), Serdes.String(), Serdes.String())
                        .withCachingEnabled());
        builder.<String, String>stream("in")
                .process(
                        () -> new ContextualProcessor<String, String, String, String>() {
                            @Override
                            public void process(Record<String, String> record) {
                                KeyValueStore<String, String> store = context().getStateStore("store");
                                if (!record.key().equals("scan")) {
                                    store.put(record.key(), record.value());
                                    return;
                                }
                                deletion.accept(store);
                                try (KeyValueIterator<String, String> entries = scan.apply(store)) {
                                    while (entries.hasNext()) {
                                        KeyValue<String, String> entry = entries.next();
                                        context()
                                                .forward(record.withKey(entry.key)
                                                        .withValue(entry.value));
                                    }
                                }
                            }
                        },
                        "store")
                .to("out");
        start();

        send("in", "k0", "zero", 0);
        send("in", "k1", "one", 1);
        send("in", "scan", "now", 2);
    }
}
