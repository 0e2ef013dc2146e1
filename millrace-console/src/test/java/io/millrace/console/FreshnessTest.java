package io.millrace.console;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.broker.Topics;
import io.millrace.console.query.Answer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which copy of a partition may answer, and with what. */
class FreshnessTest {
    private static final String KEY = "/api/stores/latest/keys/k";

    private final Rig rig = new Rig(1);
    private final CompletableFuture<Void> stuck = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    @AfterEach
    void stop() {
        released.complete(null);
        rig.close();
    }

    /** Keeps each key's value, and commits it. The first thread to get the value "stick" stays there, before its commit. */
    private Topology latest() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("latest"), null, null));
        builder.<String, String>stream(rig.input)
                .process(
                        () -> new ContextualProcessor<String, String, Void, Void>() {
                            @Override
                            public void process(Record<String, String> record) {
                                context()
                                        .<KeyValueStore<String, String>>getStateStore("latest")
                                        .put(record.key(), record.value());
                                if (record.value().equals("stick") && stuck.complete(null)) {
                                    released.join();
                                }
                                context().commit();
                            }
                        },
                        "latest");
        return builder.build();
    }

    private static void awaitValue(KafkaStreams instance, String query, String value) {
        eventually(() -> assertThat(Reply.get(instance, query).ok().get("value").asText())
                .isEqualTo(value));
    }

    private void awaitStuck() {
        eventually(() -> assertThat(stuck).isDone());
    }

    private static String localValue(KafkaStreams instance) {
        return instance.store(StoreQueryParameters.fromNameAndType(
                        "latest", QueryableStoreTypes.<String, String>keyValueStore()))
                .get("k");
    }

    @Test
    void underExactlyOnceOnlyCommittedRowsAreServed() {
        KafkaStreams instance = rig.start(latest(), Map.of("processing.guarantee", "exactly_once_v2"));
        rig.send("k", "committed");
        awaitValue(instance, KEY, "committed");

        rig.send("k", "stick");
        awaitStuck();

        assertThat(localValue(instance)).isEqualTo("stick");
        assertThat(Reply.get(instance, KEY).ok().get("value").asText()).isEqualTo("committed");
        assertThat(Reply.get(instance, "/api/stores/latest/range?standby=true")
                        .ok()
                        .findValuesAsText("value"))
                .containsExactly("committed");
        released.complete(null);
        awaitValue(instance, KEY, "stick");
    }

    @Test
    void aStandbyTellsItsLagAndAnExpelledOwnerServesNothingStale() {
        List<KafkaStreams> both = List.of(
                rig.start(latest(), Map.of("num.standby.replicas", 1, "group.instance.id", "i0")),
                rig.start(latest(), Map.of("num.standby.replicas", 1, "group.instance.id", "i1")));
        rig.send("k", "first");
        eventually(() -> {
            JsonNode found =
                    Reply.get(both.get(0), KEY + "?standby=true&maxLag=0").ok();
            assertThat(found.at("/sources/0/role").asText()).isEqualTo("standby");
            assertThat(both.stream().map(Rig::activeTasks)).containsExactlyInAnyOrder(0, 1);
        });
        int owning = Rig.activeTasks(both.get(0)) == 1 ? 0 : 1;
        KafkaStreams owner = both.get(owning);
        KafkaStreams standby = both.get(1 - owning);

        // A paused standby follows nothing, so sooner or later it is behind.
        standby.pause();
        eventually(() -> {
            rig.send("other", "value");
            Answer<String, String> answer = Console.of(owner)
                    .<String, String>store("latest")
                    .fromStandbys()
                    .get("k");
            assertThat(answer.value()).contains("first");
            assertThat(answer.sources()).singleElement().satisfies(source -> {
                assertThat(source.instance())
                        .isEqualTo(Console.of(standby).address().toString());
                assertThat(source.lag()).isPositive();
            });
            assertThat(Reply.get(standby, KEY + "?standby=true&maxLag=0")
                            .ok()
                            .at("/sources/0/role")
                            .asText())
                    .isEqualTo("active");
        });
        standby.resume();

        rig.send("k", "stick");
        awaitStuck();
        assertThat(Reply.get(owner, KEY).ok().get("value").asText()).isEqualTo("stick");
        Topics.await(Rig.BROKER
                .admin()
                .removeMembersFromConsumerGroup(
                        rig.id,
                        new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove("i" + owning + "-1"))))
                .all());
        rig.send("k", "last");
        awaitValue(standby, KEY, "last");

        assertThat(localValue(owner)).isEqualTo("stick");
        assertThat(Reply.get(owner, KEY).ok().get("value").asText()).isEqualTo("last");
    }

    @Test
    void aPartitionAtAnInstanceWithoutAConsoleIsUnavailable() {
        KafkaStreams owner = rig.start(latest(), Map.of("millrace.console.port", ""));
        rig.send("k", "first");
        eventually(() -> assertThat(Rig.activeTasks(owner)).isOne());

        KafkaStreams asked = rig.start(latest(), Map.of());

        eventually(
                () -> Reply.get(asked, KEY + "?timeoutMs=50").isRefused(503, "unavailable", "millrace.console.port"));
    }

    @Test
    void duringARestoreAnInstanceIsLiveButNotReadyAndReportsNoKeyAbsent() {
        KafkaStreams first = rig.start(latest(), Map.of());
        rig.send("k", "kept");
        awaitValue(first, KEY + "?standby=true", "kept");
        first.close();

        KafkaStreams second = rig.create(latest(), Map.of());
        second.setGlobalStateRestoreListener(new StateRestoreListener() {
            @Override
            public void onRestoreStart(TopicPartition partition, String store, long from, long to) {
                stuck.complete(null);
                released.join();
            }

            @Override
            public void onBatchRestored(TopicPartition partition, String store, long offset, long count) {}

            @Override
            public void onRestoreEnd(TopicPartition partition, String store, long total) {}
        });
        second.start();
        awaitStuck();

        assertThat(Reply.get(second, "/health/live").status()).isEqualTo(200);
        assertThat(Reply.get(second, "/health/ready").status()).isEqualTo(503);
        Reply.get(second, KEY + "?timeoutMs=50").isRefused(503, "unavailable", "being restored");
        released.complete(null);
        eventually(() -> Reply.get(second, "/health/ready").ok());
        assertThat(Reply.get(second, KEY + "?standby=true").ok().get("value").asText())
                .isEqualTo("kept");
    }
}
