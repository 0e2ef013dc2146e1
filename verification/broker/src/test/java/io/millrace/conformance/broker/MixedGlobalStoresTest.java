package io.millrace.conformance.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A global table, which is restored, loads by turns with a global store whose records are processed. */
class MixedGlobalStoresTest {
    private static final int RECORDS = 50;

    @RegisterExtension
    final Scene scene = new Scene();

    private static final class Counter extends ContextualProcessor<String, String, Void, Void> {
        @Override
        public void process(Record<String, String> record) {
            KeyValueStore<String, Integer> counts = context().getStateStore("counts");
            counts.put("all", Objects.requireNonNullElse(counts.get("all"), 0) + 1);
        }
    }

    private Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable(scene.in, Materialized.as("table"));
        builder.addGlobalStore(
                Stores.keyValueStoreBuilder(
                        Stores.persistentKeyValueStore("counts"), Serdes.String(), Serdes.Integer()),
                scene.out,
                Consumed.with(Serdes.String(), Serdes.String()),
                Counter::new);
        return builder.build();
    }

    private static Object stored(KafkaStreams streams, String store, String key) {
        return streams.store(StoreQueryParameters.fromNameAndType(store, QueryableStoreTypes.keyValueStore()))
                .get(key);
    }

    @Test
    void eachRecordTakesEffectOnceAcrossStarts() {
        scene.topics(3);
        scene.settings.put("global.consumer.max.poll.records", 7);
        for (int start = 1; start <= 2; start++) {
            int total = start * RECORDS;
            String[] keys = IntStream.range(total - RECORDS, total)
                    .mapToObj(Integer::toString)
                    .toArray(String[]::new);
            Scene.send(scene.in, keys);
            Scene.send(scene.out, keys);

            try (KafkaStreams streams = scene.start(topology(), "a")) {
                assertThat(stored(streams, "counts", "all")).isEqualTo(total);
                assertThat(IntStream.range(0, total).mapToObj(Integer::toString))
                        .allSatisfy(
                                key -> assertThat(stored(streams, "table", key)).isEqualTo(key));
            }
        }
    }
}
