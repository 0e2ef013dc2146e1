package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Changelogs of windows keep the retention that they were given, but for as long as old data is replayed. */
class RetentionTest {
    private static final long DAY_MS = ofDays(1).toMillis();
    private static final long USUAL_MS = DAY_MS + ofMinutes(1).toMillis();

    @RegisterExtension
    final ErrorLog log = new ErrorLog();

    @RegisterExtension
    final Scene scene = new Scene();

    @BeforeEach
    void lookOften() {
        scene.settings.putAll(Map.of("repartition.purge.interval.ms", 100, "commit.interval.ms", 50));
    }

    @Test
    void whatNeedsNoRaisingStaysAsItWasGiven() {
        scene.topics(1);
        createChangelog("month", Map.of("retention.ms", Long.toString(30 * DAY_MS)));
        createChangelog("endless", Map.of("retention.ms", "-1"));
        try (KafkaStreams streams = scene.start(counting("usual", "month", "endless"), "a")) {
            process(0, 0);
            assertThat(retentionMs("usual")).isEqualTo(USUAL_MS);
        }

        // The operator's -1 is not taken for that of the first release at a later start either.
        setRetention("usual", -1);
        scene.start(counting("usual", "month", "endless"), "a");
        process(0, 0);

        assertThat(retentionMs("usual")).isEqualTo(-1);
        assertThat(retentionMs("month")).isEqualTo(30 * DAY_MS);
        assertThat(retentionMs("endless")).isEqualTo(-1);
        assertThat(scene.broker().topics().startingWith(scene.id + "-millrace-retention"))
                .isEmpty();
    }

    @Test
    void anotherInstancePutsBackWhatTheOperatorSetLast() {
        scene.topics(1);
        long oddMs = 30 * DAY_MS + 7;
        List.of("kept", "changed", "late")
                .forEach(store -> createChangelog(store, Map.of("retention.ms", Long.toString(oddMs))));
        Topology topology = counting("usual", "kept", "changed", "late");
        try (KafkaStreams first = scene.start(topology, "a")) {
            process(0, 100);
            List.of("usual", "kept", "changed", "late")
                    .forEach(store -> assertThat(retentionMs(store)).isBetween(101 * DAY_MS, 103 * DAY_MS));

            setRetention("changed", 40 * DAY_MS);
            eventually(() -> {
                process(0, 60);
                assertThat(retentionMs("changed")).isBetween(61 * DAY_MS, 63 * DAY_MS);
            });
            eventually(() -> assertThat(retentionMs("kept")).isBetween(61 * DAY_MS, 63 * DAY_MS));
        }
        // A close puts nothing back, so the next instance finds what it would after a crash.
        assertThat(retentionMs("kept")).isGreaterThan(61 * DAY_MS);
        setRetention("late", 500 * DAY_MS);

        scene.start(topology, "b");
        process(0, 10);
        eventually(() -> assertThat(retentionMs("kept")).isEqualTo(oddMs));
        eventually(() -> assertThat(retentionMs("changed")).isEqualTo(40 * DAY_MS));
        eventually(() -> assertThat(retentionMs("usual")).isBetween(11 * DAY_MS, 13 * DAY_MS));
        process(0, 0);
        eventually(() -> assertThat(retentionMs("usual")).isEqualTo(USUAL_MS));
        assertThat(retentionMs("late")).isEqualTo(500 * DAY_MS);
        assertThat(log.warningsAbout("retention.ms")).isEmpty();
    }

    @Test
    void twoInstancesGoByTheSlowestTaskUntilItFallsSilentInALiveApplication() {
        scene.topics(2);
        List<KafkaStreams> both = List.of(scene.start(counting("usual"), "a"), scene.start(counting("usual"), "b"));
        both.forEach(streams -> Scene.awaitTasks(streams, 1));

        process(0, 50);
        process(1, 100);
        eventually(() -> assertThat(retentionMs("usual")).isBetween(101 * DAY_MS, 103 * DAY_MS));
        process(1, 20);
        eventually(() -> assertThat(retentionMs("usual")).isBetween(51 * DAY_MS, 53 * DAY_MS));
        process(0, 0);
        eventually(() -> assertThat(retentionMs("usual")).isEqualTo(USUAL_MS));
    }

    @Test
    void theCommitOfACloseRaisesToo() {
        scene.topics(1);
        scene.settings.putAll(Map.of("commit.interval.ms", 600_000, "statestore.cache.max.bytes", 0));
        try (KafkaStreams streams = scene.start(counting("usual"), "a")) {
            send(0, 100);
            eventually(() -> assertThat(scene.output()).isNotEmpty());
        }

        assertThat(retentionMs("usual")).isBetween(101 * DAY_MS, 103 * DAY_MS);
    }

    @Test
    void underACapItStartsWarnsOnceAndRaisesWhatItMay() {
        scene.startOwnBroker(Map.of(
                "create.topic.policy.class.name", Cap.class.getName(),
                "alter.config.policy.class.name", Cap.class.getName(),
                "log.retention.ms", Long.toString(3 * DAY_MS)));
        scene.topics(1);
        createChangelog("default", Map.of());
        scene.start(counting("usual", "default"), "a");

        List.of(100, 99, 98).forEach(daysAgo -> process(0, daysAgo));
        assertThat(retentionMs("usual")).isEqualTo(USUAL_MS);
        eventually(() -> {
            process(0, 10);
            assertThat(retentionMs("usual")).isBetween(11 * DAY_MS, 13 * DAY_MS);
            assertThat(retentionMs("default")).isBetween(11 * DAY_MS, 13 * DAY_MS);
        });
        process(0, 0);

        eventually(() -> assertThat(retentionMs("usual")).isEqualTo(USUAL_MS));
        eventually(() -> assertThat(retentionMs("default")).isEqualTo(3 * DAY_MS));
        assertThat(retention("default").source()).isNotEqualTo(ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG);
        assertThat(log.warningsAbout(changelog("usual")))
                .singleElement()
                .asString()
                .contains("Set it to " + 102 * DAY_MS, "at most 30 days");
    }

    @Test
    void withOnlyTheRightsToCreateReadAndWriteItWarnsOnceAndTheChangelogIsBounded() {
        Rights rights = Rights.onOwnBrokerOf(scene);
        scene.topics(1);
        List.of(AclOperation.DELETE, AclOperation.ALTER, AclOperation.ALTER_CONFIGS, AclOperation.DESCRIBE_CONFIGS)
                .forEach(operation -> rights.deny(operation, ResourceType.TOPIC, scene.id + "-"));
        try (KafkaStreams streams = scene.start(counting("usual"), "a")) {
            List.of(100, 99, 98, 0).forEach(daysAgo -> process(0, daysAgo));
        }

        assertThat(log.warningsAbout(changelog("usual")))
                .singleElement()
                .asString()
                .contains("Set it to " + 102 * DAY_MS, "AlterConfigs");
        rights.giveAllBack();
        assertThat(retentionMs("usual")).isEqualTo(USUAL_MS);
    }

    private Topology counting(String... stores) {
        StreamsBuilder builder = new StreamsBuilder();
        KGroupedStream<String, String> events =
                builder.<String, String>stream(scene.in).groupByKey();
        for (String store : stores) {
            events.windowedBy(TimeWindows.ofSizeWithNoGrace(ofMinutes(1)))
                    .count(Materialized.as(store))
                    .toStream((window, count) -> store)
                    .mapValues(Object::toString)
                    .to(scene.out);
        }
        return builder.build();
    }

    private void send(int partition, int daysAgo) {
        scene.feed(List.of(
                new ProducerRecord<>(scene.in, partition, System.currentTimeMillis() - daysAgo * DAY_MS, "k", "v")));
    }

    private void process(int partition, int daysAgo) {
        send(partition, daysAgo);
        scene.awaitDrained();
    }

    private String changelog(String store) {
        return scene.id + "-" + store + "-changelog";
    }

    private void createChangelog(String store, Map<String, String> settings) {
        scene.broker().createTopic(changelog(store), 1, settings);
    }

    private ConfigResource resource(String store) {
        return new ConfigResource(ConfigResource.Type.TOPIC, changelog(store));
    }

    private ConfigEntry retention(String store) {
        return Topics.await(scene.broker()
                        .admin()
                        .describeConfigs(List.of(resource(store)))
                        .all())
                .get(resource(store))
                .get("retention.ms");
    }

    private long retentionMs(String store) {
        return Long.parseLong(retention(store).value());
    }

    private void setRetention(String store, long valueMs) {
        var change =
                new AlterConfigOp(new ConfigEntry("retention.ms", Long.toString(valueMs)), AlterConfigOp.OpType.SET);
        Topics.await(scene.broker()
                .admin()
                .incrementalAlterConfigs(Map.of(resource(store), List.of(change)))
                .all());
    }

    /** The policy of a shared cluster. */
    public static final class Cap implements CreateTopicPolicy, AlterConfigPolicy {
        @Override
        public void validate(CreateTopicPolicy.RequestMetadata request) {
            check(request.configs().get("retention.ms"));
        }

        @Override
        public void validate(AlterConfigPolicy.RequestMetadata request) {
            check(request.configs().get("retention.ms"));
        }

        private static void check(@Nullable String value) {
            if (value != null && (Long.parseLong(value) < 0 || Long.parseLong(value) > 30 * DAY_MS)) {
                throw new PolicyViolationException("Topics may keep records for at most 30 days.");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }
}
