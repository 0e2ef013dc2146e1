package io.millrace.dsl;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KGroupedTable;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest {
    @AutoClose
    private final App app = new App();

    @ParameterizedTest
    @ValueSource(strings = {"DEFAULT", "HEADERS"})
    void anAggregateCarriesItsHighestTimestampAndSkipsNulls(String format) {
        app.settings.put(StreamsConfig.DSL_STORE_FORMAT_CONFIG, format);
        app.stream("in").groupByKey().reduce(String::concat).toStream().to("out");

        app.send("in", "k", "a", 20)
                .send("in", "k", null, 30)
                .send("in", null, "b", 30)
                .send("in", "k", "c", 10);

        assertThat(app.driver()
                        .createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
                        .readRecordsToList())
                .map(record -> record.value() + "@" + record.timestamp())
                .containsExactly("a@20", "ac@20");
    }

    @Test
    void aFilterDeletesOnlyRowsThatItLetThrough() {
        app.settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        app.watch(app.stream("in")
                .groupByKey()
                .aggregate(
                        () -> 0,
                        (key, value, sum) -> sum + Integer.parseInt(value),
                        Materialized.with(null, Serdes.Integer()))
                .filter((key, sum) -> sum > 0));

        app.send("k", "-5").send("k", "6").send("k", "-2").send("k", "-1");

        assertThat(app.seen).containsExactly("k=1", "k=null");
    }

    @ParameterizedTest
    @CsvSource({"none,2,3", "tumbling,2,3", "sliding,4,5"})
    void withoutACacheARegroupingSubtractsOnlyWhatItWasGiven(String windows, long rows, long total) {
        app.settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        KGroupedStream<String, String> groups = app.stream("in").groupByKey();
        Duration ten = Duration.ofMillis(10);
        KTable<?, Long> counts = switch (windows) {
            case "none" -> groups.count();
            case "tumbling" ->
                groups.windowedBy(TimeWindows.ofSizeWithNoGrace(ten)).count();
            default ->
                groups.windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(ten))
                        .count();
        };
        KGroupedTable<String, Long> all =
                counts.groupBy((key, count) -> KeyValue.pair("all", count), Grouped.with(null, Serdes.Long()));
        all.count(Materialized.as("rows"));
        all.reduce(Long::sum, (sum, count) -> sum - count, Materialized.as("total"));

        app.send("in", "a", "v", 20).send("in", "b", "v", 21).send("in", "a", "v", 25);

        assertThat(app.driver().getKeyValueStore("rows").get("all")).isEqualTo(rows);
        assertThat(app.driver().getKeyValueStore("total").get("all")).isEqualTo(total);
    }

    @Test
    @SuppressWarnings("unchecked") // The class of a list has no type argument.
    void theOldValueOfAnAggregateThatIsChangedInPlaceIsTheOneBeforeTheChange() {
        app.settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        Serde<List<String>> lists = Serdes.ListSerde(ArrayList.class, Serdes.String());
        app.watch(app.stream("in")
                .groupByKey()
                .<List<String>>aggregate(
                        ArrayList::new,
                        (key, value, list) -> {
                            list.add(value);
                            return list;
                        },
                        Materialized.with(null, lists))
                .groupBy((key, list) -> KeyValue.pair("all", list.size()), Grouped.with(null, Serdes.Integer()))
                .reduce(Integer::sum, (sum, size) -> sum - size));

        app.send("a", "x").send("a", "y").send("b", "z");

        assertThat(app.seen).containsExactly("all=1", "all=2", "all=3");
    }

    @Test
    void aRowThatStaysInItsGroupIsReplacedInOneStep() {
        app.settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        app.watch(app.table("in")
                .groupBy(
                        (key, value) -> KeyValue.pair("g", Integer.valueOf(value)),
                        Grouped.with(null, Serdes.Integer()))
                .reduce(Integer::sum, (sum, value) -> sum - value));

        app.send("a", "1").send("a", "2");

        assertThat(app.seen).containsExactly("g=1", "g=2");
    }

    @Test
    void regroupedChangesHaveTheBytesOfKafkaStreams() {
        app.watch(app.table("in")
                .groupBy((key, value) -> KeyValue.pair("g", value), Grouped.as("by-g"))
                .count());

        app.send("k", "v").send("k", "w").send("k", null);

        assertThat(app.driver()
                        .createOutputTopic(
                                "app-by-g-repartition", new StringDeserializer(), new ByteArrayDeserializer())
                        .readValuesToList())
                .map(HexFormat.of()::formatHex)
                .containsExactly("7601", "02777602", "7700");
        assertThat(app.seen).containsExactly("g=1", "g=1", "g=0");
    }

    @Test
    void aVersionedTableDoesNotRegroupAnOutdatedUpdate() {
        app.watch(app.builder
                .table(
                        "in",
                        Materialized.<String, String>as(
                                Stores.persistentVersionedKeyValueStore("rows", Duration.ofDays(1))))
                .mapValues(value -> value)
                .groupBy((key, value) -> KeyValue.pair(value, key))
                .count());

        app.send("in", "k", "new", 20).send("in", "k", "old", 10);

        assertThat(app.seen).containsExactly("new=1");
    }

    @Test
    void aWindowTakesRecordsUntilItsGraceHasPassed() {
        app.watch(app.stream("in")
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMillis(10), Duration.ofMillis(5)))
                .count());

        app.send("in", "k", "v", 1).send("in", "k", "v", 14).send("in", "k", "v", 2);
        app.send("in", "k", "v", 15).send("in", "k", "v", 3);

        assertThat(app.seen).containsExactly("[k@0/10]=1", "[k@10/20]=1", "[k@0/10]=2", "[k@10/20]=2");
    }

    @Test
    void aRecordEntersEveryHoppingWindowThatHoldsIt() {
        app.watch(app.stream("in")
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(10)).advanceBy(Duration.ofMillis(5)))
                .reduce(String::concat));

        app.send("in", "k", "a", 4).send("in", "k", "b", 5).send("in", "k", "c", 10);

        assertThat(app.seen).containsExactly("[k@0/10]=a", "[k@0/10]=ab", "[k@5/15]=b", "[k@5/15]=bc", "[k@10/20]=c");
    }

    @Test
    void cogroupedStreamsShareOneAggregate() {
        app.watch(app.stream("in")
                .groupByKey()
                .<String>cogroup((key, value, all) -> all + "+" + value)
                .cogroup(app.stream("other").groupBy((key, value) -> "k"), (key, value, all) -> all + "-" + value)
                .aggregate(() -> "0"));

        app.send("k", "1").send("other", "x", "2", 0);

        assertThat(app.seen).containsExactly("k=0+1", "k=0+1-2");
    }
}
