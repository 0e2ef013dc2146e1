package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.StreamsNotStartedException;
import org.apache.kafka.streams.errors.StreamsStoppedException;
import org.apache.kafka.streams.errors.UnknownStateStoreException;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueryTest {
    private static final StoreQueryParameters<ReadOnlyKeyValueStore<String, Long>> COUNTS =
            StoreQueryParameters.fromNameAndType("counts", QueryableStoreTypes.keyValueStore());

    @RegisterExtension
    final Scene scene = new Scene();

    @Test
    void everyKeyIsWhereTheMetadataSays() {
        scene.topics(4);
        scene.sendWords(20, 3);
        Map<String, KafkaStreams> hosts = new HashMap<>();
        for (String host : List.of("a", "b")) {
            scene.settings.put("application.server", host + ":1");
            hosts.put(host, scene.start(scene.counting(), host));
        }
        scene.awaitTotals(20, 3);
        hosts.values().forEach(streams -> Scene.awaitTasks(streams, 4));

        KafkaStreams any = hosts.get("a");
        eventually(() -> assertThat(any.streamsMetadataForStore("counts"))
                .hasSize(2)
                .allSatisfy(host -> assertThat(host.topicPartitions()).hasSize(4)));
        assertThat(any.queryMetadataForKey("other", "w0", new StringSerializer()))
                .isNull();
        for (String word : Scene.totals(20, 3).keySet()) {
            KeyQueryMetadata place = any.queryMetadataForKey("counts", word, new StringSerializer());
            KafkaStreams owner = hosts.get(place.activeHost().host());
            eventually(() -> assertThat(
                            owner.store(COUNTS.withPartition(place.partition())).get(word))
                    .isEqualTo(3));
            assertThat(owner.query(StateQueryRequest.inStore("counts").withQuery(KeyQuery.<String, Long>withKey(word)))
                            .getOnlyPartitionResult()
                            .getResult())
                    .isEqualTo(3);
        }
        eventually(() -> assertThat(any.allLocalStorePartitionLags().get("counts"))
                .hasSize(2)
                .allSatisfy((partition, lag) -> assertThat(lag.offsetLag()).isZero()));
    }

    @Test
    void aStoreIsNotReadWhileAnotherThreadStillOpensItsPartition() {
        scene.settings.put("num.stream.threads", 2);
        scene.settings.put("metadata.max.age.ms", 200);
        CompletableFuture<Void> released = new CompletableFuture<>();
        KeyValueBytesStoreSupplier usual = Stores.inMemoryKeyValueStore("slow");
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> input = builder.stream(Pattern.compile(Pattern.quote(scene.in)));
        input.toTable(Materialized.<String, String>as(new KeyValueBytesStoreSupplier() {
            @Override
            public String name() {
                return usual.name();
            }

            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                if (Thread.currentThread().getName().endsWith("StateUpdater-2")) {
                    released.join();
                }
                return usual.get();
            }

            @Override
            public String metricsScope() {
                return usual.metricsScope();
            }
        }));
        KafkaStreams streams = scene.create(builder.build(), "a");
        StoreQueryParameters<ReadOnlyKeyValueStore<String, String>> slow =
                StoreQueryParameters.fromNameAndType("slow", QueryableStoreTypes.keyValueStore());
        try {
            streams.start();
            // With both threads in the group before there are tasks, each opens one.
            Scene.eventually(() -> assertThat(streams.metadataForLocalThreads())
                    .hasSize(2)
                    .allMatch(thread -> thread.threadState().equals("RUNNING")));
            scene.topics(2);
            Scene.eventually(() -> assertThat(Scene.tasksOf(streams)).hasSize(2));
            Scene.eventually(() -> assertThat(streams.metadataForLocalThreads())
                    .anyMatch(thread -> thread.threadState().equals("RUNNING")
                            && !thread.activeTasks().isEmpty()));
            assertThatThrownBy(() -> streams.store(slow).get("a")).isInstanceOf(InvalidStateStoreException.class);
        } finally {
            released.complete(null);
        }
        Scene.awaitState(streams, KafkaStreams.State.RUNNING);
        assertThat(streams.store(slow).get("a")).isNull();
    }

    @Test
    void queriesSayWhyAnInstanceCannotAnswer() {
        scene.topics(1);
        KafkaStreams streams = scene.create(scene.counting(), "a");
        StateQueryRequest<Long> request = StateQueryRequest.inStore("counts").withQuery(KeyQuery.withKey("w0"));
        assertThatThrownBy(() -> streams.store(COUNTS)).isInstanceOf(StreamsNotStartedException.class);
        assertThatThrownBy(() -> streams.query(request)).isInstanceOf(StreamsNotStartedException.class);
        streams.start();
        Scene.awaitTasks(streams, 2);
        ReadOnlyKeyValueStore<String, Long> view = streams.store(COUNTS);
        assertThat(view.get("w0")).isNull();
        assertThatThrownBy(() -> streams.store(
                        StoreQueryParameters.fromNameAndType("other", QueryableStoreTypes.keyValueStore())))
                .isInstanceOf(UnknownStateStoreException.class);
        streams.close();
        assertThatThrownBy(() -> view.get("w0")).isInstanceOf(InvalidStateStoreException.class);
        assertThatThrownBy(() -> streams.query(request)).isInstanceOf(StreamsStoppedException.class);
    }

    @Test
    void springFindsTheSourceTopicsOfAStore() throws ReflectiveOperationException {
        var field = KafkaStreams.class.getDeclaredField("topologyMetadata");
        field.setAccessible(true);
        var method = field.getType().getMethod("sourceTopicsForStore", String.class, String.class);
        method.setAccessible(true);
        Object metadata = field.get(scene.create(scene.counting(), "a"));
        assertThat(method.invoke(metadata, "counts", null)).isEqualTo(Set.of(scene.id + "-counts-repartition"));
        assertThat(method.invoke(metadata, "other", null)).isEqualTo(Set.of());
    }
}
