package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.state.HostInfo;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StandbyTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private static final class Updates implements StandbyUpdateListener {
        final List<String> events = new CopyOnWriteArrayList<>();

        @Override
        public void onUpdateStart(TopicPartition log, String store, long offset) {
            events.add("start " + store + " " + offset);
        }

        @Override
        public void onBatchLoaded(
                TopicPartition log, String store, TaskId task, long lastOffset, long count, long end) {
            events.add("batch " + task);
        }

        @Override
        public void onUpdateSuspended(TopicPartition log, String store, long offset, long end, SuspendReason reason) {
            events.add(reason.name());
        }
    }

    private static StoreQueryParameters<ReadOnlyKeyValueStore<String, Object>> store(String name) {
        return StoreQueryParameters.fromNameAndType(name, QueryableStoreTypes.keyValueStore());
    }

    private static Object stale(KafkaStreams streams, String store, String key) {
        return streams.store(store(store).enableStaleStores()).get(key);
    }

    private static List<TaskId> standbysOf(KafkaStreams streams) {
        return streams.metadataForLocalThreads().stream()
                .flatMap(thread -> thread.standbyTasks().stream())
                .map(TaskMetadata::taskId)
                .toList();
    }

    @Test
    void aStandbyAnswersQueriesAndTakesOverWithoutRestoring() {
        scene.settings.putAll(Map.of(
                "processing.guarantee",
                "exactly_once_v2",
                "num.standby.replicas",
                1,
                "application.server",
                "a:1",
                "session.timeout.ms",
                600_000));
        scene.topics(1);
        Supplier<Topology> counting = () -> {
            StreamsBuilder builder = new StreamsBuilder();
            builder.stream(scene.in)
                    .groupByKey()
                    .count(Materialized.as("counts"))
                    .toStream()
                    .mapValues(count -> count.toString())
                    .to(scene.out);
            return builder.build();
        };
        Scene.send(scene.in, "x", "x");
        KafkaStreams active = scene.start(counting.get(), "a");
        eventually(() -> assertThat(scene.latest()).containsEntry("x", "2"));

        scene.settings.putAll(Map.of("application.server", "b:1", "num.stream.threads", 2));
        KafkaStreams spare = scene.create(counting.get(), "b");
        Updates updates = new Updates();
        spare.setStandbyUpdateListener(updates);
        Restores restores = Restores.of(spare);
        eventually(() -> assertThat(stale(spare, "counts", "x")).isEqualTo(2L));
        Scene.send(scene.in, "x");
        eventually(() -> assertThat(stale(spare, "counts", "x")).isEqualTo(3L));

        assertThat(standbysOf(spare)).containsExactly(new TaskId(0, 0));
        assertThatThrownBy(() -> spare.store(store("counts")).get("x")).isInstanceOf(InvalidStateStoreException.class);
        StateQueryRequest<Long> request = StateQueryRequest.inStore("counts").withQuery(KeyQuery.withKey("x"));
        assertThat(spare.query(request).getOnlyPartitionResult().getResult()).isEqualTo(3);
        assertThat(spare.query(request.requireActive())
                        .getPartitionResults()
                        .get(0)
                        .isFailure())
                .isTrue();
        eventually(() -> assertThat(active.queryMetadataForKey("counts", "x", new StringSerializer())
                        .standbyHosts())
                .containsExactly(new HostInfo("b", 1)));
        assertThat(active.streamsMetadataForStore("counts"))
                .extracting(host -> host.standbyStateStoreNames())
                .containsExactly(Set.of(), Set.of("counts"));
        eventually(() -> assertThat(
                        spare.allLocalStorePartitionLags().get("counts").get(0).offsetLag())
                .isZero());

        active.close();
        Scene.send(scene.in, "x");
        eventually(() -> assertThat(scene.latest()).containsEntry("x", "4"));
        assertThat(restores.records).hasValue(0);
        assertThat(updates.events.stream().distinct()).containsExactly("start counts 0", "batch 0_0", "PROMOTED");
    }

    @Test
    void aStandbyOfASourceTableStopsAtTheCommittedOffset() {
        scene.settings.putAll(Map.of("topology.optimization", "all", "num.standby.replicas", 1));
        scene.topics(1);
        Supplier<Topology> table = () -> {
            StreamsBuilder builder = new StreamsBuilder();
            builder.table(scene.in, Materialized.as("table")).toStream().to(scene.out);
            return builder.build(scene.properties("a"));
        };
        Scene.send(scene.in, "a");
        KafkaStreams active = scene.start(table.get(), "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(1));
        active.pause();
        Scene.send(scene.in, "b");

        KafkaStreams spare = scene.start(table.get(), "b");
        eventually(() -> assertThat(stale(spare, "table", "a")).isEqualTo("a"));
        assertThat(stale(spare, "table", "b")).isNull();

        active.resume();
        eventually(() -> assertThat(stale(spare, "table", "b")).isEqualTo("b"));
    }

    @Test
    void aNewcomerWarmsUpBeforeItGetsATaskAndTheOthersKeepRunning() {
        scene.settings.putAll(Map.of("acceptable.recovery.lag", 0, "max.warmup.replicas", 1));
        scene.topics(4);
        scene.sendWords(40, 2);
        KafkaStreams old = scene.create(scene.counting(), "a");
        Restores starts = Restores.of(old);
        scene.awaitTotals(40, 2);
        scene.awaitDrained();

        KafkaStreams fresh = scene.create(scene.counting(), "b");
        Restores restores = Restores.of(fresh);
        Scene.awaitTasks(fresh, 4);
        assertThat(restores.records).hasValue(0);
        assertThat(starts.started).hasValue(4);
        assertThat(standbysOf(fresh)).isEmpty();
        scene.sendWords(40, 1);
        scene.awaitTotals(40, 3);
    }
}
