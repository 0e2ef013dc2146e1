package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.ConnectException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.LogAndContinueExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A table that is restored from its source topic, in which there are records that the handler has skipped. */
class SkippedRecordTest {
    private static final Map<String, Integer> PROCESSED = Map.of("a", 1, "c", 3);

    @RegisterExtension
    final Scene scene = new Scene();

    private final Set<String> readers = ConcurrentHashMap.newKeySet();
    private volatile boolean registryIsAway;

    @BeforeEach
    void setUp() {
        scene.topics(1);
        scene.settings.putAll(Map.of(
                "topology.optimization", "all",
                "deserialization.exception.handler", LogAndContinueExceptionHandler.class,
                "errors.dead.letter.queue.topic.name", scene.out));
    }

    private void send(String... pairs) {
        scene.feed(List.of(pairs).stream()
                .map(pair -> new ProducerRecord<>(scene.in, pair.substring(0, 1), pair.substring(2)))
                .toList());
    }

    private Topology table(boolean global) {
        Serde<Integer> numbers =
                Serdes.serdeFrom((topic, number) -> number.toString().getBytes(UTF_8), (topic, bytes) -> {
                    readers.add(Thread.currentThread().getName());
                    if (registryIsAway) {
                        throw new SerializationException(new ConnectException());
                    }
                    return Integer.valueOf(new String(bytes, UTF_8));
                });
        StreamsBuilder builder = new StreamsBuilder();
        if (global) {
            builder.globalTable(scene.in, Consumed.with(Serdes.String(), numbers), Materialized.as("table"));
        } else {
            builder.table(scene.in, Consumed.with(Serdes.String(), numbers), Materialized.as("table"));
        }
        return builder.build(scene.properties("a"));
    }

    private static Map<String, Integer> rows(KafkaStreams streams) {
        Map<String, Integer> rows = new TreeMap<>();
        try (var all = streams.store(StoreQueryParameters.fromNameAndType(
                                "table", QueryableStoreTypes.<String, Integer>keyValueStore())
                        .enableStaleStores())
                .all()) {
            all.forEachRemaining(row -> rows.put(row.key, row.value));
        }
        return rows;
    }

    private void process(String... pairs) {
        send(pairs);
        try (KafkaStreams first = scene.start(table(false), "a")) {
            scene.awaitDrained();
        }
        readers.clear();
    }

    @Test
    void aNewDiskGetsTheTableAsItWasProcessed() {
        process("a=1", "a=bad", "b=bad", "c=3");

        KafkaStreams second = scene.start(table(false), "b");
        Scene.awaitTasks(second, 1);

        assertThat(readers).singleElement().asString().contains("-StreamThread-");
        assertThat(rows(second)).isEqualTo(PROCESSED);
        assertThat(Scene.values(scene.out)).as("dead letters").hasSize(2);
    }

    @Test
    void soDoesAStandby() {
        scene.settings.put("num.standby.replicas", 1);
        KafkaStreams active = scene.start(table(false), "a");
        Scene.awaitTasks(active, 1);
        KafkaStreams standby = scene.start(table(false), "b");

        send("a=1", "a=bad", "b=bad", "c=3");

        eventually(() -> assertThat(rows(standby)).isEqualTo(PROCESSED));
        assertThat(Scene.tasksOf(standby)).isEmpty();
        assertThat(Scene.values(scene.out)).as("dead letters").hasSize(2);
    }

    @Test
    void soDoesAGlobalTable() {
        send("a=1", "a=bad", "b=bad", "c=3");
        for (String disk : List.of("a", "a", "b")) {
            try (KafkaStreams streams = scene.start(table(true), disk)) {
                assertThat(rows(streams)).isEqualTo(PROCESSED);
            }
        }
        assertThat(Scene.values(scene.out)).as("dead letters").isEmpty();
    }

    @Test
    void anOutageDuringTheRestoreCostsNoRow() {
        process("a=1", "c=3");
        registryIsAway = true;
        KafkaStreams second = scene.start(table(false), "b");
        Scene.awaitTasks(second, 1);
        registryIsAway = false;

        assertThat(rows(second)).isEqualTo(PROCESSED);
    }

    @Test
    void nothingIsDeserializedIfTheHandlerCannotSkip() {
        scene.settings.remove("deserialization.exception.handler");
        process("a=1", "c=3");

        Scene.awaitTasks(scene.start(table(false), "b"), 1);

        assertThat(readers).isEmpty();
    }

    @Test
    void aGlobalTableStartsDespiteRowsThatCannotBeRead() {
        scene.settings.remove("deserialization.exception.handler");
        send("a=bad", "a=1", "b=bad", "c=3");

        KafkaStreams streams = scene.start(table(true), "a");

        assertThat(readers).isEmpty();
        var table = streams.store(
                StoreQueryParameters.fromNameAndType("table", QueryableStoreTypes.<String, Integer>keyValueStore()));
        assertThat(List.of(table.get("a"), table.get("c"))).containsExactly(1, 3);
        assertThatThrownBy(() -> table.get("b")).isInstanceOf(NumberFormatException.class);
    }

    @Test
    void aGlobalTableKnowsItsPositionAndGoesOnFromIt() {
        scene.settings.remove("deserialization.exception.handler");
        send("a=bad", "c=3");
        try (KafkaStreams first = scene.start(table(true), "a")) {
            assertThat(positionOf(first)).isEqualTo(Map.of(0, 1L));
        }
        send("a=1");

        KafkaStreams second = scene.start(table(true), "a");
        assertThat(rows(second)).isEqualTo(PROCESSED);
        send("c=4");

        await().untilAsserted(() -> assertThat(rows(second)).isEqualTo(Map.of("a", 1, "c", 4)));
        assertThat(positionOf(second)).isEqualTo(Map.of(0, 3L));
    }

    private Map<Integer, Long> positionOf(KafkaStreams streams) {
        return streams.query(StateQueryRequest.inStore("table").withQuery(KeyQuery.withKey("c")))
                .getPosition()
                .getPartitionPositions(scene.in);
    }
}
