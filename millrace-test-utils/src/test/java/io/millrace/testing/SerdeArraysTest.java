package io.millrace.testing;

import static io.millrace.testing.Rig.STORE;
import static io.millrace.testing.Rig.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Serdes that keep, change or reuse their arrays must not reach the stored rows. */
class SerdeArraysTest {
    /** Over 8 bytes, since shorter values are stored without an array. */
    private static final int BYTES = 16;

    @TempDir
    Path stateDir;

    @Test
    void anAggregateThatIsAViewOfItsBytesLeavesTheOldValueAlone() {
        Serde<ByteBuffer[]> views = Serdes.serdeFrom(
                (topic, view) -> view[0].array(), (topic, bytes) -> new ByteBuffer[] {ByteBuffer.wrap(bytes)});
        StreamsBuilder builder = new StreamsBuilder();
        sum(
                builder.<String, String>stream("in")
                        .groupByKey()
                        .aggregate(
                                () -> new ByteBuffer[] {ByteBuffer.allocate(BYTES)},
                                (key, value, view) -> {
                                    view[0].putLong(0, view[0].getLong(0) + 1);
                                    return view;
                                },
                                Materialized.with(TEXT, views))
                        .mapValues(view -> view[0].getLong(0)),
                Serdes.Long());

        assertThat(totalAfterFiveRecords(builder)).isEqualTo(5);
    }

    @Test
    void aRegroupedChangeKeepsBothValuesOfASerializerWithOneArray() {
        StreamsBuilder builder = new StreamsBuilder();
        sum(builder.<String, String>stream("in").groupByKey().count(), reusing());

        assertThat(totalAfterFiveRecords(builder)).isEqualTo(5);
    }

    @Test
    void rowsSurviveSerializersWithOneArray() {
        var store = Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), reusing(), reusing());
        try (TopologyTestDriver driver = Rig.driver(
                Rig.withStore(
                        store, (rows, record) -> rows.put(Long.valueOf(record.key()), Long.valueOf(record.value()))),
                stateDir)) {
            Stream.of("1", "2", "3").forEach(key -> Rig.input(driver).pipeInput(key, key + "0"));

            KeyValueStore<Long, Long> rows = driver.getKeyValueStore(STORE);
            assertThat(Stream.of(1L, 2L, 3L).map(rows::get)).containsExactly(10L, 20L, 30L);
        }
    }

    @Test
    void aSinkWhoseKeysAndValuesShareOneArrayWritesEachRecordAsItWas() {
        Serde<Long> shared = reusing();
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream("in")
                .flatMap((key, value) -> List.of(KeyValue.pair(1L, 10L), KeyValue.pair(2L, 20L)))
                .to("out", Produced.with(shared, shared));
        try (TopologyTestDriver driver = Rig.driver(builder.build(), stateDir)) {
            Rig.input(driver).pipeInput("k", "v");

            assertThat(driver.createOutputTopic("out", shared.deserializer(), shared.deserializer())
                            .readKeyValuesToList())
                    .containsExactly(KeyValue.pair(1L, 10L), KeyValue.pair(2L, 20L));
        }
    }

    @Test
    void aPrefixScanOutlivesTheArrayOfItsPrefix() {
        byte[] scratch = new byte[1];
        Serializer<Character> initials = (topic, initial) -> {
            scratch[0] = (byte) initial.charValue();
            return scratch;
        };
        var store = Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), TEXT, TEXT);
        try (TopologyTestDriver driver = Rig.driver(Rig.withStore(store, (rows, record) -> {}), stateDir)) {
            KeyValueStore<String, String> rows = driver.getKeyValueStore(STORE);
            IntStream.range(0, 2000).forEach(i -> rows.put((i % 2 == 0 ? "a" : "b") + i, "v"));

            try (var first = rows.prefixScan('a', initials);
                    var second = rows.prefixScan('b', initials)) {
                assertThat(first).toIterable().hasSize(1000).allMatch(row -> row.key.startsWith("a"));
                assertThat(second).toIterable().hasSize(1000).allMatch(row -> row.key.startsWith("b"));
            }
        }
    }

    private static Serde<Long> reusing() {
        ByteBuffer scratch = ByteBuffer.allocate(BYTES);
        return Serdes.serdeFrom(
                (topic, number) -> scratch.putLong(0, number).array(),
                (topic, bytes) -> ByteBuffer.wrap(bytes).getLong());
    }

    private static void sum(KTable<String, Long> counts, Serde<Long> regrouped) {
        counts.groupBy((key, count) -> KeyValue.pair("all", count), Grouped.with(TEXT, regrouped))
                .reduce(Long::sum, (total, count) -> total - count, Materialized.as(STORE));
    }

    private long totalAfterFiveRecords(StreamsBuilder builder) {
        try (TopologyTestDriver driver = Rig.driver(builder.build(), stateDir)) {
            Stream.of("a", "b", "c", "d", "e")
                    .forEach(value -> Rig.input(driver).pipeInput("k", value));
            return driver.<String, Long>getKeyValueStore(STORE).get("all");
        }
    }
}
