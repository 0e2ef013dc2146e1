package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClosingProcessorTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private static final class SavesOnClose extends ContextualProcessor<String, String, Void, Void> {
        private final List<String> seen = new ArrayList<>();

        @Override
        public void process(Record<String, String> record) {
            seen.add(record.value());
        }

        @Override
        public void close() {
            KeyValueStore<String, String> store = context().getStateStore("saved");
            store.put("seen", String.join(" ", seen));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void whatItWritesToItsStoreReachesTheChangelog(String guarantee) {
        scene.settings.put("processing.guarantee", guarantee);
        scene.topics(1);
        Scene.send(scene.in, "a", "b");
        KafkaStreams streams = scene.start(
                new Topology()
                        .addSource("source", scene.in)
                        .addProcessor("saver", SavesOnClose::new, "source")
                        .addStateStore(
                                Stores.keyValueStoreBuilder(
                                        Stores.inMemoryKeyValueStore("saved"), Serdes.String(), Serdes.String()),
                                "saver"),
                "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(2));
        streams.close();

        eventually(() -> assertThat(Scene.values(scene.id + "-saved-changelog")).containsExactly("a b"));
        assertThat(scene.failures).isEmpty();
    }
}
