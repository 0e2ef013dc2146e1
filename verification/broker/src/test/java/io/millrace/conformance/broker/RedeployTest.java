package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.awaitState;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.tools.StreamsResetter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Deploys one version of an application after another. */
class RedeployTest {
    private static final String ACCEPT = "millrace.accept.state.loss";
    private static final String FIRST_STORE = "KSTREAM-AGGREGATE-STATE-STORE-0000000001";

    @RegisterExtension
    final Scene scene = new Scene();

    private int sent;

    @BeforeEach
    void createTopics() {
        scene.topics(1);
    }

    @Test
    void aFilterBeforeAnUnnamedCountIsRefusedUntilTheStoreGetsItsOldName() {
        assertThat(run(topology(in -> emit(in.groupByKey().count())), 100)).isEqualTo("100");
        Map<TopicPartition, Long> before = internalTopics();

        KafkaStreams refused =
                scene.create(topology(in -> emit(filtered(in).groupByKey().count())), "a");
        scene.respond(refused, StreamThreadExceptionResponse.REPLACE_THREAD);
        refused.start();
        awaitState(refused, State.ERROR);

        assertThat(scene.failures.get(0))
                .hasMessageContaining("seems to be called 'KSTREAM-AGGREGATE-STATE-STORE-0000000002'")
                .hasMessageContaining("Materialized.as(\"" + FIRST_STORE + "\")");
        assertThat(internalTopics()).isEqualTo(before);
        assertThat(run(topology(in -> emit(filtered(in).groupByKey().count(Materialized.as(FIRST_STORE)))), 5))
                .isEqualTo("105");
    }

    @Test
    void aPatternDoesNotReadTheDescription() {
        StreamsBuilder builder = new StreamsBuilder();
        emit(builder.<String, String>stream(Pattern.compile(scene.in + "|" + scene.id + "-.*-changelog"))
                .groupByKey()
                .count());
        assertThat(run(builder.build(), 3)).isEqualTo("3");

        KafkaStreams streams = scene.start(builder.build(), "a");
        awaitState(streams, State.RUNNING);
        assertThat(streams.metadataForLocalThreads().stream()
                        .flatMap(thread -> thread.activeTasks().stream())
                        .flatMap(task -> task.topicPartitions().stream()))
                .containsExactly(new TopicPartition(scene.in, 0));
    }

    @Test
    void aLargerWindowIsRefusedAndStartsEmptyOnceTheLossIsAccepted() {
        assertThat(run(windows(1, 0), 10)).isEqualTo("10");
        assertThat(run(windows(1, 60), 10)).isEqualTo("20");

        assertThat(scene.failureOf(windows(5, 60)))
                .hasMessageContaining("holds windows of 60000 ms, and would be read as windows of 300000 ms")
                .hasMessageEndingWith(ACCEPT + "=windows");

        scene.settings.put(ACCEPT, "windows");
        assertThat(run(windows(5, 60), 3)).isEqualTo("3");
        assertThat(run(windows(5, 60), 1)).isEqualTo("4");
    }

    @Test
    void anAcceptedLossWaitsForTheInstancesThatStillWriteTheOldWindows() {
        KafkaStreams old = scene.start(windows(1, 0), "a");
        feed(10);
        scene.settings.put(ACCEPT, "windows");
        KafkaStreams next = scene.start(windows(5, 0), "b");

        assertThat(feed(10)).isEqualTo("20");
        assertThat(scene.members()).isEqualTo(1);
        old.close();
        awaitState(next, State.RUNNING);
        assertThat(feed(1)).isEqualTo("1");
    }

    @Test
    void aStoreIsAddedInARollingDeployDuringWhichAnOldInstanceRestarts() {
        KafkaStreams old = scene.start(counts(UnaryOperator.identity(), "counts"), "a");
        feed(10);
        KafkaStreams next = scene.start(counts(RedeployTest::filtered, "added", "counts"), "b");
        awaitState(next, State.RUNNING);
        old.close();
        assertThat(feed(1)).isEqualTo("11");

        KafkaStreams restarted = scene.start(counts(UnaryOperator.identity(), "counts"), "a");
        awaitState(restarted, State.RUNNING);
        restarted.close();
        next.close();

        assertThat(scene.failures).isEmpty();
        assertThat(scene.failureOf(counts(UnaryOperator.identity(), "counts")))
                .hasMessageContaining("store 'added' has state, but is no longer in the topology");
    }

    @Test
    void stateThatWasGivenUpIsNotFoundAgainByALaterStoreOfThatName() {
        run(counts(UnaryOperator.identity(), "counts"), 10);
        scene.settings.put(ACCEPT, "counts");
        run(scene.copy(), 1);
        scene.settings.remove(ACCEPT);
        run(scene.copy(), 1);

        assertThat(scene.failureOf(counts(UnaryOperator.identity(), "counts"))).hasMessageContaining("given up");
        scene.settings.put(ACCEPT, "counts");
        assertThat(run(counts(UnaryOperator.identity(), "counts"), 1)).isEqualTo("1");
    }

    @Test
    void aRepartitionTopicMayGoOnceItHasBeenRead() {
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        Topology repartitioning =
                topology(in -> in.repartition(Repartitioned.as("hop")).to(scene.out));
        String hop = scene.id + "-hop-repartition";
        KafkaStreams streams = scene.start(repartitioning, "a");
        feed(1);
        eventually(() -> assertThat(Scene.values(scene.out)).hasSize(1));
        streams.close();
        Scene.send(hop, "unread");

        assertThat(scene.failureOf(scene.copy())).hasMessageContaining("'" + hop + "' has unread records");

        streams = scene.start(repartitioning, "a");
        eventually(() -> assertThat(Scene.values(scene.out)).contains("unread"));
        streams.close();
        // A transaction's marker makes a topic look longer than it is.
        try (var producer = Scene.producer(Map.of("transactional.id", scene.id + "-aborting"))) {
            producer.initTransactions();
            producer.beginTransaction();
            var unused = producer.send(new ProducerRecord<>(hop, "aborted", "aborted"));
            producer.flush();
            producer.abortTransaction();
        }
        awaitState(scene.start(scene.copy(), "a"), State.RUNNING);
    }

    @Test
    void withoutADescriptionTheTopicsTellWhatIsOursAndWhatIsALongerNamedApplications() {
        run(counts(UnaryOperator.identity(), "word-counts"), 10);
        BROKER.topics().delete(List.of(scene.id + "-millrace-guard-changelog"));
        for (String theirs : List.of("-v2-counts-changelog", "-v3-" + FIRST_STORE + "-changelog")) {
            BROKER.createTopic(scene.id + theirs, 1);
            Scene.send(scene.id + theirs, "theirs");
        }
        Topics.await(BROKER.admin()
                .alterConsumerGroupOffsets(
                        scene.id + "-v2", Map.of(new TopicPartition(scene.in, 0), new OffsetAndMetadata(1)))
                .all());

        assertThat(scene.failureOf(counts(UnaryOperator.identity(), "renamed")))
                .hasMessageContaining("Materialized.as(\"word-counts\")")
                .hasMessageEndingWith(ACCEPT + "=word-counts");
        assertThat(run(counts(UnaryOperator.identity(), "word-counts"), 1)).isEqualTo("11");
    }

    @Test
    void storesKeepTheirStateWhenSubtopologiesAreRenumberedAlsoWithoutAChangelog() {
        String other = scene.id + ".other";
        BROKER.createTopic(other, 1);
        assertThat(run(loggedAndUnlogged(new StreamsBuilder()), 10)).isEqualTo("10 10");

        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(other).foreach((key, value) -> {});
        assertThat(run(loggedAndUnlogged(builder), 1)).isEqualTo("11 11");
    }

    @Test
    void anInputThatGainedPartitionsUnderAStoreWithoutAChangelogIsRefused() {
        Topology unlogged = topology(in -> emit(in.groupByKey()
                .count(Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("unlogged")
                        .withLoggingDisabled())));
        run(unlogged, 1);
        Topics.await(BROKER.admin()
                .createPartitions(Map.of(scene.in, NewPartitions.increaseTo(2)))
                .all());
        eventually(
                () -> assertThat(BROKER.topics().endOffsets(List.of(scene.in))).hasSize(2));

        assertThat(scene.failureOf(unlogged)).hasMessageContaining("it has 2, and the state from it was built in 1");
    }

    @Test
    void afterApachesResetToolTheApplicationStartsAfreshDespiteItsLocalFiles() {
        assertThat(run(loggedAndUnlogged(new StreamsBuilder()), 10)).isEqualTo("10 10");

        int status = new StreamsResetter().execute(new String[] {
            "--bootstrap-server", BROKER.bootstrapServers(), "--application-id", scene.id, "--input-topics", scene.in
        });

        assertThat(status).isZero();
        eventually(
                () -> assertThat(BROKER.topics().startingWith(scene.id + "-")).isEmpty());
        assertThat(scene.committed(scene.in)).isZero();
        assertThat(run(loggedAndUnlogged(new StreamsBuilder()), 1)).isEqualTo("11 11");
    }

    @Test
    void deletingTheDescriptionByHandCostsNoState() {
        assertThat(run(loggedAndUnlogged(new StreamsBuilder()), 10)).isEqualTo("10 10");

        String description = scene.id + "-millrace-guard-changelog";
        BROKER.topics().delete(List.of(description));
        eventually(() -> assertThat(BROKER.topics().startingWith(description)).isEmpty());

        assertThat(run(loggedAndUnlogged(new StreamsBuilder()), 1)).isEqualTo("11 11");
    }

    private Topology loggedAndUnlogged(StreamsBuilder builder) {
        var grouped = builder.<String, String>stream(scene.in).groupByKey();
        KTable<String, Long> unlogged =
                grouped.count(Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("unlogged")
                        .withLoggingDisabled());
        grouped.count(Materialized.as("logged"))
                .join(unlogged, (first, second) -> first + " " + second)
                .toStream()
                .to(scene.out);
        return builder.build();
    }

    /** The last of the stores is the one whose counts are emitted. */
    private Topology counts(UnaryOperator<KStream<String, String>> steps, String... stores) {
        return topology(in -> {
            var grouped = steps.apply(in).groupByKey();
            List<KTable<String, Long>> tables = List.of(stores).stream()
                    .map(store -> grouped.count(Materialized.as(store)))
                    .toList();
            emit(tables.get(stores.length - 1));
        });
    }

    private Topology windows(int minutes, int graceSeconds) {
        return topology(in -> in.groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(minutes), Duration.ofSeconds(graceSeconds)))
                .count(Materialized.as("windows"))
                .toStream((window, count) -> window.key())
                .mapValues(count -> count.toString())
                .to(scene.out));
    }

    private static KStream<String, String> filtered(KStream<String, String> in) {
        return in.filter((key, value) -> value != null);
    }

    private void emit(KTable<String, Long> counts) {
        counts.toStream().mapValues(count -> count.toString()).to(scene.out);
    }

    private Topology topology(Consumer<KStream<String, String>> steps) {
        StreamsBuilder builder = new StreamsBuilder();
        steps.accept(builder.stream(scene.in));
        return builder.build();
    }

    /** Runs a version for some more records, and returns its last result. */
    private String run(Topology topology, int records) {
        scene.failures.clear();
        try (KafkaStreams streams = scene.create(topology, "a")) {
            streams.start();
            return feed(records);
        }
    }

    private String feed(int records) {
        Scene.send(IntStream.range(0, records)
                .mapToObj(record -> new ProducerRecord<>(scene.in, 0, 1_000L, "key", "value"))
                .toList());
        sent += records;
        eventually(() -> assertThat(scene.failures.isEmpty() ? scene.committed(scene.in) : sent)
                .isEqualTo(sent));
        assertThat(scene.failures).isEmpty();
        return scene.latest().get("key");
    }

    private Map<TopicPartition, Long> internalTopics() {
        return BROKER.topics().endOffsets(BROKER.topics().startingWith(scene.id + "-"));
    }
}
