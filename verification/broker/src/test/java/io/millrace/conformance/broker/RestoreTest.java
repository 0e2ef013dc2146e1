package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestoreTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final String changelog = scene.id + "-counts-changelog";

    private void countOnce(int partitions) {
        scene.topics(partitions);
        scene.sendWords(10, 3);
        try (KafkaStreams first = scene.start(scene.counting(), "a")) {
            scene.awaitTotals(10, 3);
        }
    }

    private static String stored(KafkaStreams streams, String store, String key) {
        return String.valueOf(streams.store(StoreQueryParameters.fromNameAndType(
                        store, QueryableStoreTypes.<String, Object>keyValueStore()))
                .get(key));
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void anEmptyDiskIsRebuiltAndAKeptOneIsNot(String guarantee) {
        scene.settings.put("processing.guarantee", guarantee);
        countOnce(2);
        try (KafkaStreams same = scene.create(scene.counting(), "a")) {
            Restores restores = Restores.of(same);
            scene.sendWords(10, 1);
            scene.awaitTotals(10, 4);
            assertThat(restores.records).hasValue(0);
        }
        int logged = Scene.read(changelog).size();
        KafkaStreams cleaned = scene.create(scene.counting(), "a");
        cleaned.cleanUp();
        Restores restores = Restores.of(cleaned);
        scene.sendWords(10, 1);
        scene.awaitTotals(10, 5);
        assertThat(restores.records).hasValue(logged);
        assertThat(restores.started).hasValue(2);
        assertThat(restores.ended).hasValue(2);
    }

    @Test
    void aChangelogThatIsAlsoAnInputIsRestoredToItsEnd() {
        countOnce(1);
        Topology topology = scene.counting().addSource("audit", changelog);
        KafkaStreams streams = scene.start(topology, "b");
        eventually(() -> assertThat(stored(streams, "counts", "w0")).isEqualTo("3"));
    }

    @Test
    void stateFromADeletedChangelogIsDropped() {
        countOnce(1);
        Scene.BROKER.topics().delete(List.of(changelog));
        eventually(
                () -> assertThat(Scene.BROKER.topics().startingWith(changelog)).isEmpty());
        Scene.BROKER.createTopic(changelog, 1);
        Scene.send(IntStream.range(0, 40)
                .mapToObj(i -> new ProducerRecord<>(changelog, "other" + i, "\0\0\0\0\0\0\0\7"))
                .toList());

        KafkaStreams streams = scene.start(scene.counting(), "a");
        eventually(() -> assertThat(stored(streams, "counts", "other0")).isEqualTo("7"));
        assertThat(stored(streams, "counts", "w0")).isEqualTo("null");
    }

    @Test
    void restoreWaitsForAnOpenTransactionWhileOtherTasksRun() {
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        countOnce(1);
        try (Producer<String, String> zombie = Scene.producer(Map.of("transactional.id", scene.id + "-zombie"))) {
            zombie.initTransactions();
            zombie.beginTransaction();
            assertThat(zombie.send(new ProducerRecord<>(changelog, "w0", "\0\0\0\0\0\0\0c")))
                    .succeedsWithin(Duration.ofMinutes(1));
            Scene.send(List.of(new ProducerRecord<>(changelog, "w1", "\0\0\0\0\0\0\0\7")));

            KafkaStreams streams = scene.start(scene.counting(), "b");
            Scene.send(scene.in, "w0", "w1");
            eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(32));
            assertThat(streams.state()).isEqualTo(State.REBALANCING);
            zombie.abortTransaction();
        }
        eventually(() -> assertThat(scene.latest()).containsEntry("w0", "4").containsEntry("w1", "8"));
    }

    @Test
    @SuppressWarnings("removal") // Only metadata without a generation lets an outsider commit for the group.
    void aTaskWaitsForOffsetsThatAreUndecided() {
        scene.topics(1);
        Scene.send(scene.in, "done", "new");
        try (Producer<String, String> earlier = Scene.producer(Map.of("transactional.id", scene.id + "-earlier"))) {
            earlier.initTransactions();
            earlier.beginTransaction();
            earlier.sendOffsetsToTransaction(
                    Map.of(new TopicPartition(scene.in, 0), new OffsetAndMetadata(1)),
                    new ConsumerGroupMetadata(scene.id));
            KafkaStreams streams = scene.start(scene.copy(), "a");
            eventually(() -> assertThat(Scene.tasksOf(streams)).hasSize(1));
            assertThat(Scene.values(scene.out)).isEmpty();
            earlier.commitTransaction();
        }
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("new"));
    }

    @Test
    void aRestoreThatOutlastsItsTombstonesIsCheckedAndEnds() {
        scene.settings.putAll(Map.of("processing.guarantee", "exactly_once_v2", "topic.delete.retention.ms", "0"));
        scene.topics(1);
        scene.sendWords(20, 1);
        try (KafkaStreams first = scene.start(scene.counting(), "a")) {
            Scene.awaitTasks(first, 2);
            scene.awaitTotals(20, 1);
        }
        Restores restores = Restores.of(scene.create(scene.counting(), "b"));
        scene.sendWords(20, 1);
        scene.awaitTotals(20, 2);
        assertThat(restores.records).hasValue(20);
    }

    @Test
    void aSourceTableIsRestoredUpToItsCommittedOffset() {
        scene.settings.put("topology.optimization", "all");
        scene.topics(1);
        Supplier<Topology> table = () -> {
            StreamsBuilder builder = new StreamsBuilder();
            builder.table(scene.in, Materialized.as("table")).toStream().to(scene.out);
            return builder.build(scene.properties("a"));
        };
        Scene.send(scene.in, "a", "b");
        try (KafkaStreams first = scene.start(table.get(), "a")) {
            eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(2));
        }
        Scene.send(scene.in, "c");
        KafkaStreams second = scene.create(table.get(), "b");
        Restores restores = Restores.of(second);
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("a", "b", "c"));
        assertThat(restores.records).hasValue(2);
        assertThat(stored(second, "table", "a")).isEqualTo("a");
        assertThat(Scene.BROKER.topics().startingWith(scene.id + "-"))
                .containsExactly(scene.id + "-millrace-checkpoint-changelog", scene.id + "-millrace-guard-changelog");
    }

    @Test
    void aSourceTableKeepsItsFilesIfItsTopicIsCutDuringTheRestore() {
        scene.settings.put("topology.optimization", "all");
        scene.topics(1);
        Supplier<Topology> table = () -> {
            StreamsBuilder builder = new StreamsBuilder();
            builder.table(scene.in, Materialized.as("table"));
            return builder.build(scene.properties("a"));
        };
        for (String disk : List.of("a", "b")) {
            Scene.send(scene.in, disk + 1, disk + 2);
            try (KafkaStreams streams = scene.start(table.get(), disk)) {
                scene.awaitDrained();
            }
        }
        KafkaStreams behind = scene.create(table.get(), "a");
        behind.setGlobalStateRestoreListener(new StateRestoreListener() {
            @Override
            public void onRestoreStart(TopicPartition partition, String store, long from, long to) {
                assertThat(Scene.BROKER
                                .admin()
                                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(3)))
                                .all())
                        .succeedsWithin(Duration.ofMinutes(1));
            }

            @Override
            public void onBatchRestored(TopicPartition partition, String store, long lastOffset, long count) {}

            @Override
            public void onRestoreEnd(TopicPartition partition, String store, long total) {}
        });

        behind.start();

        eventually(() -> assertThat(stored(behind, "table", "b2")).isEqualTo("b2"));
        assertThat(stored(behind, "table", "a1")).isEqualTo("a1");
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 4})
    void aGlobalTableKeepsTheRowsThatItsTopicHasLost(long firstKept) throws Exception {
        Supplier<Topology> global = () -> {
            StreamsBuilder builder = new StreamsBuilder();
            builder.globalTable(scene.in, Materialized.as("global"));
            return builder.build();
        };
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", Scene.BROKER.bootstrapServers()))) {
            admin.createTopics(List.of(new NewTopic(scene.in, 1, (short) 1)
                            .configs(Map.of("cleanup.policy", "compact,delete", "delete.retention.ms", "0"))))
                    .all()
                    .get();
            Scene.send(scene.in, "a", "b", "c");
            scene.start(global.get(), "a").close();
            Scene.send(scene.in, "d", "e", "f");
            admin.deleteRecords(Map.of(new TopicPartition(scene.in, 0), RecordsToDelete.beforeOffset(firstKept)))
                    .all()
                    .get();
        }

        KafkaStreams second = scene.start(global.get(), "a");

        assertThat(stored(second, "global", "a")).isEqualTo("a");
        assertThat(stored(second, "global", "f")).isEqualTo("f");
    }

    @Test
    void aGlobalTableIsLoadedByStartFollowsItsTopicAndKeepsItsPlace() {
        Scene.BROKER.createTopic(scene.in, 3);
        Scene.send(scene.in, "a", "b", "c", "d");
        Supplier<Topology> global = () -> {
            StreamsBuilder builder = new StreamsBuilder();
            builder.globalTable(scene.in, Materialized.as("global"));
            return builder.build();
        };
        try (KafkaStreams first = scene.create(global.get(), "a")) {
            assertThat(Restores.of(first).records).hasValue(4);
            assertThat(first.state()).isEqualTo(State.RUNNING);
            assertThat(stored(first, "global", "d")).isEqualTo("d");
            Scene.send(scene.in, "e");
            eventually(() -> assertThat(stored(first, "global", "e")).isEqualTo("e"));
        }
        Scene.send(scene.in, "f");
        KafkaStreams second = scene.create(global.get(), "a");
        assertThat(Restores.of(second).records).hasValue(1);
        assertThat(Stream.of("a", "e", "f").map(key -> stored(second, "global", key)))
                .containsExactly("a", "e", "f");
    }

    @Test
    void startEndsOnAGlobalTopicThatIsCompactedDuringEveryLoad() {
        scene.startOwnBroker(Map.of("log.cleaner.backoff.ms", "20"));
        scene.broker()
                .createTopic(
                        scene.in,
                        1,
                        Map.of(
                                "cleanup.policy", "compact",
                                "delete.retention.ms", "1",
                                "segment.ms", "1",
                                "min.cleanable.dirty.ratio", "0"));
        AtomicInteger version = new AtomicInteger();
        // Leaves gaps, and takes away a record that a load has just read.
        Runnable overwrite = () -> {
            scene.feed(List.of(new ProducerRecord<>(scene.in, "hot", "v" + version.incrementAndGet())));
            eventually(() -> {
                scene.feed(List.of(new ProducerRecord<>(scene.in, "tick", "")));
                assertThat(scene.input())
                        .filteredOn(record -> record.key().equals("hot"))
                        .hasSize(1);
            });
        };
        scene.feed(List.of(new ProducerRecord<>(scene.in, "cold", "kept")));
        overwrite.run();
        overwrite.run();
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable(scene.in, Materialized.as("global"));
        KafkaStreams streams = scene.create(builder.build(), "a");
        AtomicInteger loads = new AtomicInteger();
        streams.setGlobalStateRestoreListener(new StateRestoreListener() {
            private long end;

            @Override
            public void onRestoreStart(TopicPartition partition, String store, long from, long to) {
                assertThat(loads.incrementAndGet()).isLessThan(4);
                end = to;
            }

            @Override
            public void onBatchRestored(TopicPartition partition, String store, long lastOffset, long count) {
                if (lastOffset == end - 1) {
                    overwrite.run();
                }
            }

            @Override
            public void onRestoreEnd(TopicPartition partition, String store, long total) {}
        });

        streams.start();

        assertThat(loads).hasValue(2);
        assertThat(stored(streams, "global", "cold")).isEqualTo("kept");
        eventually(() -> assertThat(stored(streams, "global", "hot")).isEqualTo("v" + version));
    }

    @Test
    void tasksStartOnlyOnceGlobalStoresAreLoaded() {
        scene.topics(1);
        String names = scene.id + ".names";
        Scene.BROKER.createTopic(names, 2);
        Scene.send(IntStream.range(0, 20_000)
                .mapToObj(i -> new ProducerRecord<>(names, "k" + i, "name" + i))
                .toList());
        Scene.send(scene.in, "k19999");
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable(names, Materialized.as("names"));
        builder.<String, String>stream(scene.in)
                .process(() -> new ContextualProcessor<String, String, String, String>() {
                    @Override
                    public void process(Record<String, String> record) {
                        TimestampedKeyValueStore<String, String> store =
                                context().getStateStore("names");
                        context().forward(record.withValue(ValueAndTimestamp.getValueOrNull(store.get(record.key()))));
                    }
                })
                .to(scene.out);
        scene.start(builder.build(), "a");
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("name19999"));
    }

    @Test
    void theFilesOfATaskThatMovedAwayAreDeleted() {
        scene.settings.put("state.cleanup.delay.ms", 100);
        countOnce(2);
        assertThat(scene.files("a").toFile().list()).contains("1_0", "1_1");
        KafkaStreams first = scene.start(scene.counting(), "a");
        Scene.awaitTasks(first, 4);
        Scene.awaitTasks(scene.start(scene.counting(), "b"), 2);
        Scene.awaitTasks(first, 2);
        String kept = Scene.tasksOf(first).stream()
                .filter(task -> task.subtopology() == 1)
                .findFirst()
                .orElseThrow()
                .toString();
        eventually(() -> assertThat(scene.files("a").toFile().list((directory, name) -> name.startsWith("1_")))
                .containsExactly(kept));
    }
}
