package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.broker.Topics;
import io.millrace.conformance.differential.EngineLoader;
import io.millrace.conformance.interpreter.EveryStore;
import io.millrace.runtime.lifecycle.HandBack;
import io.millrace.support.FileTrees;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.LockException;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.TaskId;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Swaps the engine under one compiled application. */
class MigrationTest {
    private static final ClassLoader MILLRACE = MigrationTest.class.getClassLoader();
    private static final ClassLoader PEER =
            new EngineLoader(List.of(Path.of(System.getProperty("peer.directory"), "kafka-streams.jar")));
    private static final int EVENTS_PER_STAGE = 60;

    @RegisterExtension
    final Scene scene = new Scene();

    @RegisterExtension
    final Processes processes = new Processes(scene);

    /** A release of Kafka Streams, with the clients and the RocksDB that it brings. */
    enum Release {
        V3_9("3.9"),
        V4_4(".");

        private final Path jars;

        Release(String directory) {
            this.jars = Path.of(System.getProperty("peer.directory"), directory, "*");
        }

        String classPath() {
            return Stream.concat(
                            Stream.of(jars.toString()),
                            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                    .filter(entry -> !entry.contains("millrace-streams")
                                            && !entry.contains("millrace-test-utils")))
                    .collect(Collectors.joining(File.pathSeparator));
        }
    }

    private int events;
    private final List<Closeable> running = new ArrayList<>();
    private final Random random = new Random(4);
    private final PrintStream usualErrors = System.err;
    /** Recent, so that no changelog's retention is raised. */
    private long nowMs = Instant.now().truncatedTo(ChronoUnit.HOURS).toEpochMilli() - 2_600_000;

    @AfterEach
    void stop() throws IOException {
        System.setErr(usualErrors);
        for (Closeable application : running) {
            application.close();
        }
    }

    @Test
    void everyKindOfStoreGoesFromKafkaStreamsToMillraceAndBackWithTheResultsOfOneRun() throws Exception {
        String peerOnly = scene.id + "peer";
        String millraceOnly = scene.id + "millrace";
        for (String topic : List.of(".events", ".table", ".global")) {
            BROKER.createTopic(scene.id + topic, 2);
        }
        List.of(scene.id, peerOnly, millraceOnly).forEach(id -> BROKER.createTopic(id + ".out", 1));

        feedGlobal(1);
        feed(1);
        Closeable peer = start(PEER, scene.id);
        awaitIdle(scene.id);

        feedGlobal(2);
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        assertThatThrownBy(() -> start(MILLRACE, scene.id))
                .as("on files that are in use")
                .isInstanceOf(LockException.class);
        Closeable waiting = start(MILLRACE, scene.id, "b");
        eventually(() -> assertThat(log.toString(UTF_8))
                .contains("Group " + scene.id + " has members that are not Millrace", "session.timeout.ms"));
        System.setErr(usualErrors);
        waiting.close();
        peer.close();
        Closeable millrace = start(MILLRACE, scene.id);
        feed(2);
        awaitIdle(scene.id);
        millrace.close();

        feedGlobal(3);
        feed(3);
        closeAllWindows();
        start(PEER, scene.id);
        start(PEER, peerOnly);
        start(MILLRACE, millraceOnly);
        List.of(scene.id, peerOnly, millraceOnly).forEach(this::awaitIdle);

        Map<String, List<String>> uninterrupted = results(peerOnly);
        assertThat(uninterrupted.keySet().stream()
                        .map(key -> key.substring(0, key.indexOf('/')))
                        .distinct())
                .hasSize(15);
        assertThat(results(millraceOnly)).containsExactlyInAnyOrderEntriesOf(uninterrupted);
        assertThat(results(scene.id)).containsExactlyInAnyOrderEntriesOf(uninterrupted);
        Map<String, String> ours = internalTopics(millraceOnly);
        assertThat(ours.remove("millrace-guard-changelog")).contains("cleanup.policy=compact");
        assertThat(ours.remove("millrace-checkpoint-changelog")).contains("1 partitions", "cleanup.policy=compact");
        Map<String, String> theirs = internalTopics(peerOnly);
        // The limits on timestamps differ on purpose.
        ours.replaceAll(
                (topic, settings) -> settings.replaceAll(", message.timestamp.\\w+.max.ms=" + Long.MAX_VALUE, ""));
        assertThat(ours).containsExactlyInAnyOrderEntriesOf(theirs);
    }

    @Test
    void aDescriptionIsNotHeldAgainstATopologyThatKafkaStreamsHasRunSince() throws Exception {
        BROKER.createTopic(scene.id + ".events", 2);
        BROKER.createTopic(scene.id + ".table", 2);
        BROKER.createTopic(scene.id + ".global", 2);
        BROKER.createTopic(scene.out, 1);
        feed(1);
        try (KafkaStreams earlier = scene.start(finalCountsOf(Duration.ofMinutes(1)), "a")) {
            eventually(() -> assertThat(scene.committed(scene.id + ".events")).isEqualTo(EVENTS_PER_STAGE));
            assertThat(earlier.state()).isEqualTo(KafkaStreams.State.RUNNING);
        }

        feed(2);
        Closeable peer = start(PEER, scene.id);
        awaitIdle(scene.id);
        peer.close();
        feed(3);
        Closeable millrace = start(MILLRACE, scene.id);
        awaitIdle(scene.id);
        millrace.close();

        // The new description counts again.
        assertThat(scene.failureOf(finalCountsOf(Duration.ofMinutes(1))))
                .hasMessageContaining("store 'final' holds windows of 10000 ms");
    }

    @ParameterizedTest
    @CsvSource({
        "V3_9, at_least_once, DEFAULT",
        "V3_9, exactly_once_v2, DEFAULT",
        "V4_4, at_least_once, HEADERS",
        "V4_4, exactly_once_v2, DEFAULT"
    })
    void filesComeAlongBothWaysAndNothingIsRebuilt(Release release, String guarantee, String format) throws Exception {
        prepareStores(guarantee);
        scene.settings.put("dsl.store.format", format);
        runStoresOn(release);
        Path processFile = scene.files("a").resolve("kafka-streams-process-metadata");
        String processId = Files.readString(processFile);

        List<String> rebuilt = new ArrayList<>(runStoresOnMillrace());
        assertCannotStartOn(release);
        HandBack.run(scene.files("a"), line -> {});
        rebuilt.addAll(runStoresOn(release));
        assertThat(processFile).hasContent(processId);
        rebuilt.addAll(runStoresOnMillrace());

        // Kafka Streams 3.9 saves no offset for a small global store.
        assertThat(rebuilt).isSubsetOf("global");
        assertResultsOfOneRun();
    }

    @Test
    void killsDuringATakeoverLoseNothing() throws Exception {
        prepareStores("exactly_once_v2");
        runStoresOn(Release.V3_9);
        for (String step : List.of("converting/new", "converting/old", "unlogged-windows.db", "unlogged-versions.db")) {
            scene.settings.put(StoresProcess.HALT_AT, "0_0/.millrace/" + step);
            Process killed = processes.launch(StoresProcess.class, scene.in, "a", 128);
            assertThat(killed.onExit()).as(step).succeedsWithin(Duration.ofMinutes(2));
            assertThat(killed.exitValue()).isZero();
            emptyGroup();
        }
        scene.settings.remove(StoresProcess.HALT_AT);
        runStoresOnMillrace();
        assertResultsOfOneRun();
    }

    @Test
    void afterAKillTheOldestReleaseStartsOnceTheFilesAreHandedBack() throws Exception {
        prepareStores("exactly_once_v2");
        // The events come just after one commit and well before the next, so that no store is left with a tail to
        // replay.
        Object usualInterval = scene.settings.put("commit.interval.ms", 3_000);
        Process killed = processes.launch(StoresProcess.class, scene.in, "a", 256);
        scene.settings.put("commit.interval.ms", Objects.requireNonNull(usualInterval));
        eventually(() ->
                assertThat(scene.committed(scene.in + StoresProcess.TABLE)).isEqualTo(4));
        feedStoresAndAwaitCommit();
        killAndGoBack(killed, Release.V3_9);
        assertResultsOfOneRun();
    }

    @ParameterizedTest
    @CsvSource({"V3_9, at_least_once", "V3_9, exactly_once_v2", "V4_4, exactly_once_v2"})
    void afterAKillKafkaStreamsReplaysWhatTheFilesLack(Release release, String guarantee) throws Exception {
        prepareStores(guarantee);
        Process killed = processes.launch(StoresProcess.class, scene.in, "a", 256);
        feedStoresAndAwaitCommit();
        feedStoresAndAwaitCommit();
        killAndGoBack(killed, release);
        // Kafka Streams gets these wrong in a replay, also on top of its own files.
        assertResultsOfOneRun(result -> !result.startsWith("bare/") && !result.startsWith("versions/"));
    }

    private void feedStoresAndAwaitCommit() {
        feedStores();
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(events));
    }

    private void killAndGoBack(Process killed, Release release) throws Exception {
        // A later commit that touches no store without a changelog, so that none is left in the middle of one.
        Scene.send(scene.in + StoresProcess.TABLE, "unused");
        eventually(() ->
                assertThat(scene.committed(scene.in + StoresProcess.TABLE)).isEqualTo(5));
        killed.destroyForcibly().waitFor();
        emptyGroup();

        assertCannotStartOn(release);
        HandBack.run(scene.files("a"), line -> {});
        runStoresOn(release);
    }

    @Test
    void twoInstancesGoOnFromTheFilesOfTasksAndOfStandbys() throws Exception {
        prepareStores("exactly_once_v2", 2);
        scene.settings.putAll(Map.of("num.standby.replicas", 1, "heartbeat.interval.ms", 200));
        List<Process> peers = new ArrayList<>();
        for (String disk : List.of("a", "c")) {
            peers.add(launch(Release.V4_4, disk));
        }
        eventually(() -> assertThat(Topics.await(BROKER.admin()
                                .describeConsumerGroups(List.of(scene.id))
                                .all())
                        .get(scene.id)
                        .members())
                .hasSize(2)
                .noneMatch(member -> member.assignment().topicPartitions().isEmpty()));
        feedStores();
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(events));
        for (Process peer : peers) {
            peer.getOutputStream().close();
        }
        for (Process peer : peers) {
            assertThat(peer.onExit()).succeedsWithin(Duration.ofMinutes(2));
            assertThat(peer.exitValue()).isZero();
        }
        emptyGroup();

        // The first runs a task that it has had as a standby, and the second joins with the files of both.
        List<String> rebuilt = new CopyOnWriteArrayList<>();
        KafkaStreams first = startStoresOnMillrace("a", rebuilt);
        Scene.awaitTasks(first, 2);
        feedStores();
        scene.awaitDrained();
        KafkaStreams second = startStoresOnMillrace("c", rebuilt);
        Scene.awaitTasks(second, 1);
        first.close();
        feedStores();
        scene.awaitDrained();
        second.close();

        assertThat(rebuilt).isSubsetOf("global");
        // A store without a changelog does not follow its task to another instance. The standby of "bare" was wrong
        // before the swap: Kafka Streams restores such a store with a timestamp in front of each value.
        assertResultsOfOneRun(result -> !result.startsWith("unlogged-") && !result.startsWith("bare/"));
    }

    /** Kafka Streams would start the stores without a changelog empty, and under exactly-once delete their files. */
    private void assertCannotStartOn(Release release) throws IOException {
        List<Path> files = FileTrees.list(scene.files("a"));
        Process process = processes.launch(release.classPath(), StoresProcess.class, scene.in, "a", 128);
        assertThat(process.onExit()).succeedsWithin(Duration.ofMinutes(2));
        assertThat(process.exitValue()).isOne();
        assertThat(FileTrees.list(scene.files("a"))).isEqualTo(files);
    }

    private void prepareStores(String guarantee) {
        prepareStores(guarantee, 1);
    }

    private void prepareStores(String guarantee, int partitions) {
        scene.topics(partitions);
        for (String table : List.of(StoresProcess.TABLE, StoresProcess.GLOBAL)) {
            BROKER.createTopic(scene.in + table, partitions);
            Scene.send(IntStream.range(0, 4)
                    .mapToObj(key -> new ProducerRecord<>(scene.in + table, null, nowMs, "k".repeat(key + 1), "row"))
                    .toList());
        }
        scene.settings.putAll(Map.of(
                "processing.guarantee",
                guarantee,
                "topology.optimization",
                "reuse.ktable.source.topics",
                "commit.interval.ms",
                200,
                "__emit.interval.ms.kstreams.outer.join.spurious.results.fix__",
                0L,
                "__emit.interval.ms.kstreams.windowed.aggregation__",
                0L));
    }

    private void feedStores() {
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            nowMs += 1 + random.nextInt(10_000);
            records.add(new ProducerRecord<>(scene.in, null, nowMs, "k".repeat(1 + random.nextInt(4)), "e" + events++));
        }
        Scene.send(records);
    }

    /** Returns the stores that were rebuilt. */
    private List<String> runStoresOn(Release release) throws IOException {
        feedStores();
        Process process = launch(release, "a");
        eventually(() -> assertThat(!process.isAlive() || scene.committed(scene.in) == events)
                .isTrue());
        process.getOutputStream().close();
        assertThat(process.onExit()).succeedsWithin(Duration.ofMinutes(2));
        assertThat(process.exitValue()).isZero();
        emptyGroup();
        return processes.printed("a").lines().toList();
    }

    private Process launch(Release release, String disk) throws IOException {
        // On a busy machine the usual 10 s run out, and Kafka Streams then deletes the task's files.
        scene.settings.put("transaction.timeout.ms", 120_000);
        return processes.launch(release.classPath(), StoresProcess.class, scene.in, disk, 256);
    }

    private List<String> runStoresOnMillrace() {
        feedStores();
        List<String> rebuilt = new CopyOnWriteArrayList<>();
        KafkaStreams streams = startStoresOnMillrace("a", rebuilt);
        scene.awaitDrained();
        streams.close();
        return rebuilt;
    }

    private KafkaStreams startStoresOnMillrace(String disk, List<String> rebuilt) {
        KafkaStreams streams = scene.create(StoresProcess.topology(scene.in, scene.out, scene.properties(disk)), disk);
        streams.setGlobalStateRestoreListener(StoresProcess.onRebuild(rebuilt::add));
        streams.setStandbyUpdateListener(new StandbyUpdateListener() {
            @Override
            public void onUpdateStart(TopicPartition log, String store, long from) {
                if (from == 0) {
                    rebuilt.add(store);
                }
            }

            @Override
            public void onBatchLoaded(TopicPartition log, String store, TaskId task, long last, long count, long end) {}

            @Override
            public void onUpdateSuspended(TopicPartition log, String store, long at, long end, SuspendReason reason) {}
        });
        streams.start();
        return streams;
    }

    private void emptyGroup() {
        if (scene.members() > 0) {
            Topics.await(BROKER.admin()
                    .removeMembersFromConsumerGroup(scene.id, new RemoveMembersFromConsumerGroupOptions())
                    .all());
        }
    }

    private void assertResultsOfOneRun() {
        assertResultsOfOneRun(result -> true);
    }

    /** Caches leave out updates, so only the last of each result counts. */
    private void assertResultsOfOneRun(Predicate<String> compared) {
        Map<String, String> swapped = scene.latest();
        String id = scene.id + "once";
        BROKER.createTopic(id, 1);
        scene.settings.put("application.id", id);
        try (KafkaStreams streams = scene.start(StoresProcess.topology(scene.in, id, scene.properties("b")), "b")) {
            eventually(() -> assertThat(BROKER.topics().uncommitted(id, List.of(scene.in)))
                    .isZero());
            assertThat(streams.state()).isEqualTo(KafkaStreams.State.RUNNING);
        }
        Map<String, String> once = new TreeMap<>();
        Scene.read(id).forEach(record -> once.put(record.key(), record.value()));
        List.of(once, swapped).forEach(results -> results.values().removeIf(Objects::isNull));
        assertThat(once.keySet().stream()
                        .map(key -> key.substring(0, key.indexOf('/')))
                        .distinct())
                .hasSize(26);
        List.of(once, swapped).forEach(results -> results.keySet().removeIf(compared.negate()));
        assertThat(swapped.entrySet()).containsExactlyInAnyOrderElementsOf(once.entrySet());
    }

    private Topology finalCountsOf(Duration size) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(scene.id + ".events")
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(size))
                .count(Materialized.as("final"));
        return builder.build();
    }

    private Closeable start(ClassLoader engine, String id) throws ReflectiveOperationException {
        return start(engine, id, "a");
    }

    @SuppressWarnings("unchecked")
    private Closeable start(ClassLoader engine, String id, String disk) throws ReflectiveOperationException {
        Properties settings = scene.properties(disk);
        settings.putAll(Map.of(
                "application.id",
                id,
                EveryStore.INPUTS,
                scene.id,
                "commit.interval.ms",
                200,
                // Every update is a result, and none depends on the wall clock.
                "statestore.cache.max.bytes",
                0,
                "__emit.interval.ms.kstreams.outer.join.spurious.results.fix__",
                0L,
                "__emit.interval.ms.kstreams.windowed.aggregation__",
                0L));
        // Only the first instance lingers while another waits.
        if (running.isEmpty()) {
            settings.putAll(Map.of("session.timeout.ms", 5_000, "heartbeat.interval.ms", 500));
        }
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(engine);
        try {
            var application = (BiFunction<Properties, Consumer<Throwable>, Closeable>)
                    engine.loadClass(EveryStore.class.getName())
                            .getConstructor()
                            .newInstance();
            Closeable started = application.apply(settings, scene.failures::add);
            running.add(started);
            return started;
        } finally {
            thread.setContextClassLoader(outer);
        }
    }

    private void feedGlobal(int stage) {
        Scene.send(scene.id + ".global", "row" + stage);
    }

    /** Events refer to the rows of their own stage and of earlier ones. */
    private void feed(int stage) {
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (int row = 1; row <= stage; row += 2) {
            records.add(new ProducerRecord<>(scene.id + ".table", null, nowMs, "row" + row, "since " + stage));
        }
        records.add(new ProducerRecord<>(scene.id + ".table", null, nowMs, "row" + stage, "new"));
        for (int event = 0; event < EVENTS_PER_STAGE; event++) {
            nowMs += 1 + random.nextInt(1_000);
            String value = (random.nextBoolean() ? "L" : "R") + nowMs + ":row" + (1 + random.nextInt(stage));
            records.add(new ProducerRecord<>(scene.id + ".events", null, nowMs, "key" + random.nextInt(9), value));
        }
        Scene.send(records);
    }

    private void closeAllWindows() {
        Scene.send(IntStream.range(0, 8)
                .mapToObj(i -> new ProducerRecord<>(
                        scene.id + ".events",
                        i % 2,
                        nowMs + 60_000 + i,
                        "end" + i % 2,
                        (i < 4 ? "L" : "R") + i + ":row1"))
                .toList());
    }

    private void awaitIdle(String id) {
        // Each look takes several requests, which compete with the applications for the processors.
        Awaitility.await()
                .atMost(Duration.ofMinutes(4))
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() -> {
                    if (scene.failures.isEmpty()) {
                        List<String> inputs = new ArrayList<>(BROKER.topics().startingWith(id + "-"));
                        inputs.removeIf(topic -> topic.endsWith("-changelog"));
                        inputs.addAll(List.of(scene.id + ".events", scene.id + ".table"));
                        assertThat(BROKER.topics().uncommitted(id, inputs))
                                .as(id)
                                .isZero();
                    }
                });
        assertThat(scene.failures).isEmpty();
    }

    private static Map<String, List<String>> results(String id) {
        Map<String, List<String>> results = new TreeMap<>();
        Scene.read(id + ".out").forEach(record -> {
            List<String> values = results.computeIfAbsent(record.key(), key -> new ArrayList<>());
            if (record.key().startsWith(EveryStore.EVENTUAL)) {
                values.clear();
            }
            values.add(record.value());
        });
        // The engines give up waiting for a partner at different moments.
        results.forEach((key, values) -> {
            if (key.startsWith("outer/")) {
                values.sort(null);
            }
        });
        return results;
    }

    /** Partition counts and settings, by the part of the name that follows the application's id. */
    private static Map<String, String> internalTopics(String id) {
        List<String> names = BROKER.topics().startingWith(id + "-");
        Map<ConfigResource, Config> configs = Topics.await(BROKER.admin()
                .describeConfigs(names.stream()
                        .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                        .toList())
                .all());
        Map<String, String> topics = new TreeMap<>();
        Topics.await(BROKER.admin().describeTopics(names).allTopicNames()).forEach((name, topic) -> {
            List<String> settings = configs.get(new ConfigResource(ConfigResource.Type.TOPIC, name)).entries().stream()
                    .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                    .map(entry -> entry.name() + "=" + entry.value())
                    .sorted()
                    .toList();
            topics.put(name.substring(id.length() + 1), topic.partitions().size() + " partitions, " + settings);
        });
        return topics;
    }
}
