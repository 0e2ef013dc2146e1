package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.Topics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Replays old data on a broker that really deletes and compacts. */
class OldDataTest {
    private static final long MINUTE_MS = 60_000;
    private static final long DAY_MS = ofDays(1).toMillis();

    @AutoClose
    static final LocalBroker BROKER =
            LocalBroker.start(Map.of("log.retention.check.interval.ms", "100", "log.cleaner.backoff.ms", "100"));

    @RegisterExtension
    final Scene scene = new Scene();

    @AutoClose
    private final Producer<String, String> producer = new KafkaProducer<>(
            Map.of("bootstrap.servers", BROKER.bootstrapServers()), new StringSerializer(), new StringSerializer());

    private final long lastYearMs = (System.currentTimeMillis() / DAY_MS - 365) * DAY_MS;
    private final List<String> results = new CopyOnWriteArrayList<>();

    private Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> in = builder.stream(scene.in);
        KStream<String, String> events = starting(in, "event");
        events.groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(ofMinutes(10)))
                .count(Materialized.as("windows"))
                .toStream()
                .foreach((window, count) -> results.add("window " + count));
        events.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ofMinutes(10)))
                .count(Materialized.as("sessions"))
                .toStream()
                .foreach((session, count) -> results.add("session " + count));
        KStream<String, String> questions = starting(in, "question");
        events.join(
                        questions,
                        (event, question) -> event,
                        JoinWindows.ofTimeDifferenceWithNoGrace(ofMinutes(10)),
                        StreamJoined.as("pairs"))
                .foreach((key, event) -> results.add("joined " + event));
        questions
                .leftJoin(
                        starting(in, "rate")
                                .toTable(Materialized.as(
                                        Stores.persistentVersionedKeyValueStore("rates", ofMinutes(10)))),
                        (question, rate) -> rate)
                .foreach((key, rate) -> results.add("found " + rate));
        return builder.build();
    }

    private static KStream<String, String> starting(KStream<String, String> in, String prefix) {
        return in.filter((key, value) -> value.startsWith(prefix));
    }

    @Test
    void openWindowsAndVersionsSurviveAndTheTopicsGetTheirSettingsBack() {
        Map<String, String> eager = Map.of("segment.ms", "1000", "min.cleanable.dirty.ratio", "0");
        eager.forEach((name, value) -> scene.settings.put("topic." + name, value));
        scene.settings.putAll(Map.of(
                "bootstrap.servers", BROKER.bootstrapServers(),
                "repartition.purge.interval.ms", 100,
                "commit.interval.ms", 50));
        BROKER.createTopic(scene.in, 1);
        // As Kafka Streams leaves them. Each has a twin that shows what the broker does to such a topic.
        Map<String, String> ofWindows = Map.of("cleanup.policy", "compact,delete", "retention.ms", "87000000");
        Map<String, String> ofVersions = Map.of(
                "cleanup.policy", "compact",
                "min.compaction.lag.ms", "87000000",
                "segment.ms", "1000",
                "min.cleanable.dirty.ratio", "0");
        List.of(log("windows"), "deleted").forEach(topic -> BROKER.createTopic(topic, 1, ofWindows));
        List.of(log("rates"), "compacted").forEach(topic -> BROKER.createTopic(topic, 1, ofVersions));

        try (KafkaStreams first = scene.start(topology(), "a")) {
            send(scene.in, "event1", 1);
            // A commit for each, so that the versions lie in several segments.
            for (int minute = 1; minute <= 3; minute++) {
                send(scene.in, "rate" + minute, minute);
                long versionsAndMarkers = 2L * minute;
                eventually(() ->
                        assertThat(offset(log("rates"), OffsetSpec.latest())).isEqualTo(versionsAndMarkers));
            }
        }
        for (int minute = 1; minute <= 3; minute++) {
            send("deleted", "twin", minute);
            send("compacted", "twin", minute);
        }
        eventually(() -> assertThat(offset("deleted", OffsetSpec.earliest())).isEqualTo(3));
        eventually(() -> assertThat(firstRecordOf("compacted")).isPositive());

        results.clear();
        send(scene.in, "question", 1);
        send(scene.in, "event2", 4);
        scene.start(topology(), "empty");
        eventually(() -> assertThat(results).contains("window 2", "session 2", "joined event1", "found rate1"));

        Map<String, Long> usualMs =
                Map.of("windows", 87_000_000L, "sessions", 87_000_000L, "pairs-this-join-store", 87_600_000L);
        usualMs.keySet()
                .forEach(store -> assertThat(setting(store, "retention.ms")).isBetween(365 * DAY_MS, 369 * DAY_MS));
        assertThat(setting("rates", "min.compaction.lag.ms")).isBetween(365 * DAY_MS, 369 * DAY_MS);

        long present = (System.currentTimeMillis() - lastYearMs) / MINUTE_MS;
        List.of("event3", "rate4").forEach(value -> send(scene.in, value, present));
        usualMs.forEach((store, ms) ->
                eventually(() -> assertThat(setting(store, "retention.ms")).isEqualTo(ms)));
        eventually(() -> assertThat(setting("rates", "min.compaction.lag.ms")).isEqualTo(87_000_000));
    }

    private String log(String store) {
        return scene.id + "-" + store + "-changelog";
    }

    private void send(String topic, String value, long minute) {
        var sent = producer.send(new ProducerRecord<>(topic, 0, lastYearMs + minute * MINUTE_MS, "k", value));
        producer.flush();
        assertThat(sent).succeedsWithin(ofMinutes(1));
    }

    private static long offset(String topic, OffsetSpec which) {
        TopicPartition partition = new TopicPartition(topic, 0);
        return Topics.await(BROKER.admin().listOffsets(Map.of(partition, which)).partitionResult(partition))
                .offset();
    }

    private static long firstRecordOf(String topic) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                BROKER.bootstrapServers(),
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            return consumer.poll(ofMinutes(1)).iterator().next().offset();
        }
    }

    private long setting(String store, String name) {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, log(store));
        return Long.parseLong(Topics.await(
                        BROKER.admin().describeConfigs(List.of(topic)).values().get(topic))
                .get(name)
                .value());
    }
}
