package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.awaitState;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Redeploys an application with other serdes. */
class SerdeChangeTest {
    private static final String ACCEPT = "millrace.accept.state.loss";

    @RegisterExtension
    final Scene scene = new Scene();

    private final AtomicInteger calls = new AtomicInteger();

    @BeforeEach
    void createTopics() {
        scene.topics(1);
    }

    @Test
    void aSumThatBecomesADoubleIsRefusedUntilItsLossIsAccepted() {
        assertThat(run(longSum(Serdes.Long()), "500")).isEqualTo("500");

        assertThat(scene.failureOf(doubleSum(Serdes.Double())))
                .hasMessageContaining(
                        "store 'sum' holds values that were written with Long, which Double would misread")
                .hasMessageEndingWith(ACCEPT + "=sum");
        assertThat(run(longSum(Serdes.Long()), "5")).isEqualTo("505");

        scene.settings.put(ACCEPT, "sum");
        assertThat(run(doubleSum(Serdes.Double()), "5")).isEqualTo("5.0");
        assertThat(run(doubleSum(Serdes.Double()), "5")).isEqualTo("10.0");
    }

    @Test
    void aStoreMayChangeItsSerdeOnceAllItsRowsAreDeleted() {
        Topology doubles = table(Serdes.Double(), Double::valueOf);
        List<String> others = IntStream.range(0, 100).mapToObj(key -> "k" + key).toList();
        Scene.send(List.of(new ProducerRecord<>(scene.in, "first", "1")));
        Scene.send(others.stream()
                .map(key -> new ProducerRecord<>(scene.in, key, "2"))
                .toList());
        run(table(Serdes.Long(), Long::valueOf), "3");
        Scene.send(others.stream()
                .map(key -> new ProducerRecord<>(scene.in, key, "delete"))
                .toList());
        run(table(Serdes.Long(), Long::valueOf), "delete");
        assertThat(scene.failureOf(doubles)).hasMessageEndingWith(ACCEPT + "=rows");

        Scene.send(List.of(new ProducerRecord<>(scene.in, "first", "delete")));
        run(table(Serdes.Long(), Long::valueOf), "delete");
        assertThat(run(doubles, "5")).isEqualTo("5.0");
        assertThat(run(doubles, "6")).isEqualTo("6.0");
    }

    @Test
    void aDefaultSerdeCountsOnceItHasWrittenSomething() {
        Scene.send(List.of(new ProducerRecord<>(scene.in, "key", "500")));
        assertThat(scene.failureOf(longSum(null))).hasStackTraceContaining("Store 'sum' cannot write a value");
        scene.settings.put("default.value.serde", Serdes.LongSerde.class);
        assertThat(run(longSum(null), "5")).isEqualTo("505");

        scene.settings.put("default.value.serde", Serdes.DoubleSerde.class);
        assertThat(scene.failureOf(doubleSum(null))).hasMessageEndingWith(ACCEPT + "=sum");
    }

    @Test
    void theApplicationsOwnSerdeIsJudgedByTheRowsAndOnlyWhenItHasChanged() {
        run(longSum(Serdes.Long()), "500");
        assertThat(run(longSum(ownLongs()), "5")).isEqualTo("505");
        calls.set(0);
        try (KafkaStreams unchanged = scene.start(longSum(ownLongs()), "a")) {
            awaitState(unchanged, State.RUNNING);
        }
        assertThat(calls).hasValue(0);

        Serde<Double> ownDoubles = Serdes.serdeFrom(
                (topic, value) -> {
                    calls.incrementAndGet();
                    return ByteBuffer.allocate(Double.BYTES).putDouble(value).array();
                },
                (topic, bytes) -> ByteBuffer.wrap(bytes).getDouble());
        // Two lambdas of one class look alike, so the change shows by the step between them.
        assertThat(run(longSum(Serdes.Long()), "5")).isEqualTo("510");
        assertThat(scene.failureOf(doubleSum(ownDoubles))).hasMessageEndingWith(ACCEPT + "=sum");
        assertThat(calls).as("calls of a serializer").hasValue(0);
    }

    @Test
    void withoutADescriptionTheRowsOfEveryKindOfStoreTell() {
        assertThat(run(countsBy(Serdes.Integer(), key -> key), "7")).isEqualTo("1");
        forgetDescription();
        assertThat(run(countsBy(Serdes.Integer(), key -> key), "7")).isEqualTo("2");

        Topology widened = countsBy(Serdes.Long(), key -> (long) key);
        assertThat(scene.failureOf(widened))
                .hasMessageContaining("keys that were written with Integer, which Long would misread")
                .hasMessageEndingWith(ACCEPT + "=plain,sessions,unlogged,windows");
        forgetDescription();
        assertThat(scene.failureOf(widened)).hasMessageEndingWith(ACCEPT + "=plain,sessions,windows");
    }

    @Test
    void aRepartitionTopicMayChangeItsSerdeOnceItHasBeenRead() {
        String hop = scene.id + "-hop-repartition";
        run(hopping(Serdes.String(), value -> value), "1");
        Scene.send(hop, "2");

        assertThat(scene.failureOf(hopping(Serdes.Long(), Long::valueOf)))
                .hasMessageContaining("'" + hop + "' has unread records with values that were written with String");

        run(hopping(Serdes.String(), value -> value), "3");
        assertThat(run(hopping(Serdes.Long(), Long::valueOf), "4")).isEqualTo("4");
    }

    @Test
    void noOperatorsRowsAreTakenForAMisreading() {
        scene.settings.put("statestore.cache.max.bytes", 0);
        run(everyOperator(Serdes.Long()), "7");
        forgetDescription();
        run(everyOperator(Serdes.Long()), "7");
        Serde<Long> wrapped = Serdes.serdeFrom(
                Serdes.Long().serializer(),
                (topic, bytes) -> Serdes.Long().deserializer().deserialize(topic, bytes));
        run(everyOperator(wrapped), "7");

        assertThat(run(everyOperator(Serdes.Long()), "7")).isEqualTo("28");
    }

    private Topology everyOperator(Serde<Long> longs) {
        return topology(in -> {
            Duration hour = Duration.ofHours(1);
            KStream<Long, Long> numbers = in.map(
                            (key, value) -> KeyValue.pair(Long.valueOf(value), Long.valueOf(value)))
                    .repartition(Repartitioned.with(longs, longs));
            KGroupedStream<Long, Long> grouped = numbers.groupByKey();
            grouped.windowedBy(TimeWindows.ofSizeWithNoGrace(hour))
                    .reduce(Long::sum)
                    .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()));
            grouped.windowedBy(TimeWindows.ofSizeWithNoGrace(hour))
                    .emitStrategy(EmitStrategy.onWindowClose())
                    .reduce(Long::sum)
                    .toStream()
                    .toTable();
            grouped.windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(hour)).reduce(Long::sum);
            grouped.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(hour)).reduce(Long::sum);
            numbers.outerJoin(
                    numbers.filter((key, value) -> false),
                    (left, right) -> left,
                    JoinWindows.ofTimeDifferenceWithNoGrace(hour),
                    StreamJoined.with(longs, longs, longs));
            KTable<Long, Long> versions = numbers.toTable(
                    Materialized.<Long, Long>as(Stores.persistentVersionedKeyValueStore("versions", hour.plus(hour)))
                            .withKeySerde(longs)
                            .withValueSerde(longs));
            numbers.join(versions, Long::sum, Joined.with(longs, longs, longs, "delayed", hour));
            KTable<Long, Long> sums = grouped.reduce(Long::sum);
            sums.suppress(Suppressed.untilTimeLimit(hour, Suppressed.BufferConfig.unbounded()));
            sums.groupBy(KeyValue::pair, Grouped.with(longs, longs)).reduce(Long::sum, (sum, old) -> sum - old);
            sums.join(grouped.count(), sum -> 7L, Long::sum, Materialized.with(longs, longs));
            return sums.toStream((key, sum) -> "key");
        });
    }

    private void forgetDescription() {
        String description = scene.id + "-millrace-guard-changelog";
        BROKER.topics().delete(List.of(description));
        eventually(() -> assertThat(BROKER.topics().startingWith(description)).isEmpty());
    }

    private Serde<Long> ownLongs() {
        return Serdes.serdeFrom(Serdes.Long().serializer(), (topic, bytes) -> {
            calls.incrementAndGet();
            return ByteBuffer.wrap(bytes).getLong();
        });
    }

    private Topology longSum(Serde<Long> serde) {
        return topology(in -> in.groupByKey()
                .aggregate(() -> 0L, (key, value, sum) -> sum + Long.parseLong(value), store("sum", serde))
                .toStream());
    }

    private Topology doubleSum(Serde<Double> serde) {
        return topology(in -> in.groupByKey()
                .aggregate(() -> 0.0, (key, value, sum) -> sum + Long.parseLong(value), store("sum", serde))
                .toStream());
    }

    private <V> Topology table(Serde<V> serde, Function<String, V> valueOf) {
        return topology(in -> in.<V>mapValues(value -> value.equals("delete") ? null : valueOf.apply(value))
                .toTable(store("rows", serde))
                .toStream()
                .filter((key, value) -> value != null));
    }

    private static <K, V> Materialized<K, V, KeyValueStore<Bytes, byte[]>> store(String name, Serde<V> values) {
        return Materialized.<K, V, KeyValueStore<Bytes, byte[]>>as(name).withValueSerde(values);
    }

    private <K> Topology countsBy(Serde<K> keys, IntFunction<K> keyOf) {
        return topology(in -> {
            KGroupedStream<K, String> grouped = in.groupBy(
                    (key, value) -> keyOf.apply(Integer.parseInt(value)), Grouped.with("keyed", keys, Serdes.String()));
            Duration hour = Duration.ofHours(1);
            grouped.windowedBy(TimeWindows.ofSizeWithNoGrace(hour)).count(Materialized.as("windows"));
            grouped.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(hour)).count(Materialized.as("sessions"));
            grouped.count(SerdeChangeTest.<K, Long>store("unlogged", null).withLoggingDisabled());
            KTable<K, Long> plain = grouped.count(Materialized.as("plain"));
            return plain.toStream((key, count) -> "key");
        });
    }

    private <V> Topology hopping(Serde<V> values, Function<String, V> valueOf) {
        return topology(in -> in.<V>mapValues(value -> valueOf.apply(value))
                .repartition(Repartitioned.<String, V>as("hop").withValueSerde(values)));
    }

    private Topology topology(Function<KStream<String, String>, KStream<String, ?>> steps) {
        StreamsBuilder builder = new StreamsBuilder();
        steps.apply(builder.stream(scene.in, Consumed.with(Serdes.String(), Serdes.String())))
                .mapValues(value -> value.toString())
                .to(scene.out, Produced.with(Serdes.String(), Serdes.String()));
        return builder.build();
    }

    /** Runs a version for one more record, and returns its last result. */
    private String run(Topology topology, String value) {
        scene.failures.clear();
        Scene.send(List.of(new ProducerRecord<>(scene.in, "key", value)));
        try (KafkaStreams streams = scene.start(topology, "a")) {
            scene.awaitDrained();
            awaitState(streams, State.RUNNING);
        }
        return scene.latest().get("key");
    }
}
