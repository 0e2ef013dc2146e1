package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import io.millrace.conformance.differential.EngineLoader;
import io.millrace.conformance.interpreter.WindowCounter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A replay leaves no more in a changelog than the topic's retention and the store ask for. */
class ReplayPurgeTest {
    private static final long DAY_MS = Duration.ofDays(1).toMillis();
    private static final List<String> STORES = List.of("windows", "sessions");

    @RegisterExtension
    final ErrorLog log = new ErrorLog();

    @RegisterExtension
    final Scene scene = new Scene();

    private final long nowMs = System.currentTimeMillis();

    @BeforeEach
    void lookOften() {
        scene.settings.putAll(Map.of("repartition.purge.interval.ms", 100, "commit.interval.ms", 50));
    }

    @Test
    void olderFilesAStandbyAndKafkaStreamsGoOnFromTheMovedStart() throws Exception {
        scene.topics(1);
        runKafkaStreams(100);
        try (KafkaStreams early = start("early")) {
            process(90);
        }
        scene.settings.put("num.standby.replicas", 1);
        KafkaStreams active = start("active");
        process(80);
        try (KafkaStreams standby = start("standby")) {
            eventually(() -> assertThat(standby.metadataForLocalThreads())
                    .anyMatch(thread -> !thread.standbyTasks().isEmpty()));
            process(70, 60, 10);
            STORES.forEach(store -> eventually(() -> assertThat(daysIn(store)).containsExactly(10L)));
            active.close();
            process(10);
            assertCounts(2);
        }
        try (KafkaStreams early = start("early")) {
            process(10);
            assertCounts(3);
        }
        runKafkaStreams(10);
        assertCounts(4);
    }

    @Test
    void whatAnOperatorsRetentionKeepsStays() {
        scene.topics(1);
        createChangelog("windows", 30 * DAY_MS);
        createChangelog("sessions", -1);
        start("a");
        process(100, 40, 20, 5, 0);
        eventually(() -> assertThat(daysIn("windows")).containsExactly(20L, 5L, 0L));
        assertThat(daysIn("sessions")).containsExactly(100L, 40L, 20L, 5L, 0L);
    }

    @Test
    void whatTheStoreNeedsStaysThoughTheRetentionCannotBeRaised() {
        Rights rights = Rights.onOwnBrokerOf(scene);
        scene.topics(1);
        rights.deny(AclOperation.ALTER_CONFIGS, ResourceType.TOPIC, scene.id + "-");
        try (KafkaStreams first = start("a")) {
            process(100, 90, 80);
            STORES.forEach(store -> eventually(() -> assertThat(startOf(store)).isPositive()));
        }
        start("empty");
        process(80);
        assertCounts(2);
    }

    @Test
    void withOnlyTheRightsToCreateReadAndWriteTheBrokersTrimOnceTheMarkersHaveExpired() {
        Rights rights = Rights.onOwnBrokerOf(
                scene, Map.of("log.retention.check.interval.ms", "100", "log.cleaner.backoff.ms", "100"));
        scene.topics(1);
        List.of(AclOperation.DELETE, AclOperation.ALTER, AclOperation.ALTER_CONFIGS, AclOperation.DESCRIBE_CONFIGS)
                .forEach(operation -> rights.deny(operation, ResourceType.TOPIC, scene.id + "-"));
        scene.settings.put("windowstore.changelog.additional.retention.ms", 1_000);
        start("a");
        process(100, 90, 80);
        for (String store : STORES) {
            long end = offset(store, OffsetSpec.latest());
            assertThat(end).isGreaterThan(3);
            eventually(() -> assertThat(startOf(store)).isGreaterThanOrEqualTo(end));
        }
        assertThat(log.warningsAbout("Could not")).isEmpty();
    }

    private KafkaStreams start(String disk) {
        return scene.start(WindowCounter.topology(scene.in, scene.out), disk);
    }

    private void process(int... daysAgo) {
        scene.feed(IntStream.of(daysAgo)
                .mapToObj(days -> new ProducerRecord<>(scene.in, 0, nowMs - days * DAY_MS, "k", "v"))
                .toList());
        scene.awaitDrained();
    }

    private void assertCounts(int count) {
        STORES.forEach(store -> assertThat(scene.latest()).containsEntry(store, Integer.toString(count)));
    }

    private String changelog(String store) {
        return scene.id + "-" + store + "-changelog";
    }

    private void createChangelog(String store, long retentionMs) {
        scene.broker()
                .createTopic(
                        changelog(store),
                        1,
                        Map.of("cleanup.policy", "compact,delete", "retention.ms", Long.toString(retentionMs)));
    }

    /** The ages of the changelog's records. */
    private List<Long> daysIn(String store) {
        return Scene.read(changelog(store)).stream()
                .map(ConsumerRecord::timestamp)
                .map(timestampMs -> (nowMs - timestampMs) / DAY_MS)
                .toList();
    }

    private long startOf(String store) {
        return offset(store, OffsetSpec.earliest());
    }

    private long offset(String store, OffsetSpec which) {
        TopicPartition partition = new TopicPartition(changelog(store), 0);
        return Topics.await(scene.broker()
                        .admin()
                        .listOffsets(Map.of(partition, which))
                        .partitionResult(partition))
                .offset();
    }

    private void runKafkaStreams(int daysAgo) throws Exception {
        ClassLoader peer = new EngineLoader(List.of(
                Path.of(System.getProperty("peer.directory"), "kafka-streams.jar"),
                Path.of(WindowCounter.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())));
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(peer);
        try (AutoCloseable streams = (AutoCloseable) peer.loadClass(WindowCounter.class.getName())
                .getMethod("start", String.class, String.class, Properties.class)
                .invoke(null, scene.in, scene.out, scene.properties("peer"))) {
            thread.setContextClassLoader(outer);
            process(daysAgo);
        } finally {
            thread.setContextClassLoader(outer);
        }
    }
}
