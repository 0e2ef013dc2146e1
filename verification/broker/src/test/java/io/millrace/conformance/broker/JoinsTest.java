package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every kind of join over several partitions and two instances. */
class JoinsTest {
    private static final int KEYS = 60;
    private static final ValueJoiner<String, String, String> PLUS = (left, right) -> left + "+" + right;

    @RegisterExtension
    final Scene scene = new Scene();

    private final long nowMs = System.currentTimeMillis();
    private final String other = scene.id + ".other";
    private final StreamsBuilder builder = new StreamsBuilder();

    @Test
    void streamsAreJoinedAndUnmatchedRecordsLeaveWhenTheirWindowsClose() {
        topics(3, 3);
        send(scene.in, i -> "k" + i, i -> i % 3 == 0 ? null : "l", 0);
        send(other, i -> "k" + i, i -> i % 3 == 1 ? null : "r", 5);
        send(other, i -> "closing" + i, i -> "r", 1000);
        start(builder.<String, String>stream(scene.in)
                .outerJoin(
                        builder.<String, String>stream(other),
                        PLUS,
                        JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofMillis(10))));
        awaitResults(i -> List.of("null+r", "l+null", "l+r").get(i % 3));
        assertThat(Scene.read(scene.out)).hasSize(KEYS);
    }

    @Test
    void streamMeetsTheTableAsItWasAtTheRecordsTime() {
        topics(3, 3);
        send(other, i -> "k" + i, i -> "row", 0);
        send(other, i -> "k" + i, i -> "later row", 20);
        send(scene.in, i -> "k" + i, i -> "l", 10);
        start(builder.<String, String>stream(scene.in).leftJoin(builder.<String, String>table(other), PLUS));
        awaitResults(i -> "l+row");
    }

    @Test
    void streamDoesNotMeetARowFromItsFuture() {
        topics(3, 3);
        send(other, i -> "k" + i, i -> "row", 300);
        send(scene.in, i -> "k" + i, i -> "l", 200);
        start(builder.<String, String>stream(scene.in).leftJoin(builder.<String, String>table(other), PLUS));
        awaitResults(i -> "l+null");
    }

    @Test
    void rekeyedStreamWaitsForAVersionedTable() {
        topics(2, 3);
        send(other, i -> "k" + i, i -> "row", 0);
        send(other, i -> "k" + i, i -> "later row", 20);
        send(scene.in, i -> "x" + i, i -> "k" + i, 10);
        var versions = Materialized.<String, String>as(
                Stores.persistentVersionedKeyValueStore("versions", Duration.ofHours(1)));
        start(builder.<String, String>stream(scene.in)
                .selectKey((key, value) -> value)
                .join(
                        builder.table(other, versions),
                        PLUS,
                        Joined.<String, String, String>as("wait").withGracePeriod(Duration.ofMillis(100))));
        eventually(() -> assertThat(scene.committed(other)).isEqualTo(2 * KEYS));
        assertThat(scene.latest()).isEmpty();

        send(scene.in, i -> "x" + i, i -> "closing" + i, 1000);
        awaitResults(i -> "k" + i + "+row");
    }

    @Test
    void globalTableNeedsNoCommonPartitioning() {
        topics(3, 2);
        send(other, i -> "g" + i, i -> "row" + i, 0);
        send(scene.in, i -> "k" + i, i -> "g" + i % 7, 0);
        start(builder.<String, String>stream(scene.in)
                .join(builder.<String, String>globalTable(other), (key, value) -> value, PLUS));
        awaitResults(i -> "g" + i % 7 + "+row" + i % 7);
    }

    @Test
    void tablesAreJoinedOnTheirKey() {
        topics(3, 3);
        send(scene.in, i -> "k" + i, i -> "l", 0);
        send(other, i -> "k" + i, i -> i % 2 == 0 ? "r" : null, 0);
        start(builder.<String, String>table(scene.in)
                .leftJoin(builder.<String, String>table(other), PLUS)
                .toStream());
        awaitResults(i -> i % 2 == 0 ? "l+r" : "l+null");
    }

    @Test
    void foreignKeysAreFollowedAcrossPartitionCountsWhileTheyChange() {
        topics(3, 4);
        scene.settings.put("statestore.cache.max.bytes", 0);
        send(other, i -> "f" + i, i -> "row" + i, 0);
        send(scene.in, i -> "k" + i, i -> "f" + i % 7, 0);
        start(builder.<String, String>table(scene.in)
                .join(builder.<String, String>table(other), value -> value.split(" ", -1)[0], PLUS)
                .toStream());
        awaitResults(i -> "f" + i % 7 + "+row" + i % 7);

        // Sent together, so that rows change again before the response to their first change.
        List<ProducerRecord<String, String>> changes =
                new ArrayList<>(records(scene.in, i -> "k" + i, i -> "absent", 1));
        changes.addAll(records(scene.in, i -> "k" + i, i -> i % 2 == 0 ? "absent still" : "f" + i, 2));
        Scene.send(changes);
        awaitResults(i -> i % 2 == 0 ? null : "f" + i + "+row" + i);
    }

    private void topics(int inPartitions, int otherPartitions) {
        scene.topics(inPartitions);
        BROKER.createTopic(other, otherPartitions);
    }

    private void send(String topic, IntFunction<String> keys, IntFunction<String> values, long atMs) {
        Scene.send(records(topic, keys, values, atMs));
    }

    private List<ProducerRecord<String, String>> records(
            String topic, IntFunction<String> keys, IntFunction<String> values, long atMs) {
        return IntStream.range(0, KEYS)
                .mapToObj(i -> new ProducerRecord<>(topic, null, nowMs + atMs, keys.apply(i), values.apply(i)))
                .toList();
    }

    private void start(KStream<String, String> joined) {
        joined.to(scene.out);
        // A task that moves must not repeat its results.
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        Topology topology = builder.build();
        List<KafkaStreams> instances = List.of(scene.start(topology, "a"), scene.start(topology, "b"));
        eventually(() -> assertThat(instances)
                .allSatisfy(instance -> assertThat(Scene.tasksOf(instance)).isNotEmpty()));
    }

    private void awaitResults(IntFunction<String> values) {
        Map<String, String> expected = new HashMap<>();
        IntStream.range(0, KEYS).forEach(i -> expected.put("k" + i, values.apply(i)));
        eventually(() -> assertThat(scene.latest()).isEqualTo(expected));
    }
}
