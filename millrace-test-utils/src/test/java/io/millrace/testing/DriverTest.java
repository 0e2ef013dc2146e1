package io.millrace.testing;

import static io.millrace.testing.Rig.STORE;
import static io.millrace.testing.Rig.TEXT;
import static io.millrace.testing.Rig.driver;
import static io.millrace.testing.Rig.input;
import static io.millrace.testing.Rig.output;
import static io.millrace.testing.Rig.restarting;
import static io.millrace.testing.Rig.withStore;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.config.MillraceSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriverTest {
    @TempDir
    Path stateDir;

    private static Topology keysByValue() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream("in")
                .map((key, value) -> KeyValue.pair(value, key))
                .groupByKey()
                .reduce(String::concat, Materialized.as(STORE))
                .toStream()
                .to("out");
        return builder.build();
    }

    @Test
    void feedsRepartitionTopicsBackAndShowsInternalTopics() {
        try (var driver = driver(keysByValue(), stateDir)) {
            input(driver).pipeInput("a", "k");
            input(driver).pipeInput("b", "k");

            assertThat(output(driver, "out").readValuesToList()).containsExactly("a", "ab");
            assertThat(output(driver, "app-store-repartition").readValuesToList())
                    .containsExactly("a", "b");
            assertThat(output(driver, "app-store-changelog").readValuesToList()).containsExactly("a", "ab");
        }
    }

    @Test
    void restartRebuildsStoresAndRepeatsNoRecord() {
        try (var driver = restarting(keysByValue(), stateDir)) {
            StateStore first = driver.getAllStateStores().get(STORE);
            KeyValueStore<String, String> held = driver.getKeyValueStore(STORE);
            List.of("a", "b", "c").forEach(key -> input(driver).pipeInput(key, "k"));

            assertThat(first.isOpen()).isFalse();
            assertThat(held.get("k")).isEqualTo("abc");
            assertThat(output(driver, "out").readValuesToList()).containsExactly("a", "ab", "abc");
        }
    }

    @Test
    void restartLosesAStoreWithoutAChangelog() {
        var unlogged = Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), TEXT, TEXT)
                .withLoggingDisabled();
        try (var driver =
                restarting(withStore(unlogged, (store, record) -> store.put(record.key(), record.value())), stateDir)) {
            input(driver).pipeInput("k", "v");

            assertThat(driver.getKeyValueStore(STORE).get("k")).isNull();
        }
    }

    @Test
    void restartRebuildsGlobalStoresAndSourceTables() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.table("in", Materialized.as(STORE));
        builder.globalTable("everywhere", Materialized.as("global"));
        Properties reuse = new Properties();
        reuse.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.REUSE_KTABLE_SOURCE_TOPICS);
        try (var driver = restarting(builder.build(reuse), stateDir)) {
            driver.createInputTopic("everywhere", TEXT.serializer(), TEXT.serializer())
                    .pipeInput("g", "1");
            input(driver).pipeInput("k", "2");

            assertThat(driver.producedTopicNames()).isEmpty();
            assertThat(driver.getKeyValueStore("global").get("g")).isEqualTo("1");
            assertThat(driver.getKeyValueStore(STORE).get("k")).isEqualTo("2");
        }
    }

    @Test
    void goesOnAfterARecordThatCannotBeReadOrProcessed() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream("in", Consumed.with(TEXT, Serdes.Integer()))
                .mapValues(value -> "" + 6 / value)
                .to("out");
        try (var driver = driver(builder.build(), stateDir)) {
            var numbers = driver.createInputTopic(
                    "in", TEXT.serializer(), Serdes.Integer().serializer());

            assertThatThrownBy(() -> input(driver).pipeInput("k", "no number")).hasMessageContaining("offset 0");
            assertThatThrownBy(() -> numbers.pipeInput("k", 0)).hasRootCauseInstanceOf(ArithmeticException.class);
            driver.advanceWallClockTime(Duration.ofSeconds(1));
            numbers.pipeInput("k", 2);

            assertThat(output(driver, "out").readValuesToList()).containsExactly("3");
        }
    }

    @Test
    void driversOfOneApplicationKeepApartAndLeaveNothing() {
        try (var one = driver(keysByValue(), stateDir, MillraceSettings.HEAP_BYTES, 0);
                var other = driver(keysByValue(), stateDir, MillraceSettings.HEAP_BYTES, 0)) {
            input(one).pipeInput("a", "k");
            input(other).pipeInput("b", "k");

            assertThat(one.getKeyValueStore(STORE).get("k")).isEqualTo("a");
            assertThat(other.getKeyValueStore(STORE).get("k")).isEqualTo("b");
        }
        assertThat(stateDir).isEmptyDirectory();
    }

    @Test
    void leavesTheStateOfARealInstanceAlone() throws IOException {
        Path theirs = Files.createDirectories(stateDir.resolve("app/0_0"));

        driver(keysByValue(), stateDir).close();

        assertThat(theirs).exists();
    }

    @Test
    void aDeletionDoesNotOvertakeALaterPutOfAnExpiredWindow() {
        Duration size = Duration.ofMillis(10);
        var windows = Stores.windowStoreBuilder(Stores.inMemoryWindowStore(STORE, size, size, false), TEXT, TEXT);
        Topology topology = withStore(windows, (store, record) -> {
            store.put("k", "live", 100);
            store.put("k", null, 0);
            store.put("k", "expired", 0);
        });
        try (var driver = driver(topology, stateDir)) {
            input(driver).pipeInput("k", "v");

            assertThat(output(driver, "app-store-changelog").readValuesToList()).containsExactly("live", "expired");
        }
    }

    @Test
    void storesWorkUnderAMockContext() {
        var context = new MockProcessorContext<Void, Void>();
        var store = Stores.timestampedWindowStoreBuilder(
                        Stores.persistentTimestampedWindowStore(
                                STORE, Duration.ofSeconds(1), Duration.ofMillis(10), false),
                        TEXT,
                        TEXT)
                .withCachingEnabled()
                .build();
        store.init(context.getStateStoreContext(), store);

        store.put("k", ValueAndTimestamp.make("v", 7), 5);

        assertThat(context.<StateStore>getStateStore(STORE)).isSameAs(store);
        assertThat(store.fetch("k", 5)).isEqualTo(ValueAndTimestamp.make("v", 7));
        store.close();
        assertThat(store.isOpen()).isFalse();
    }
}
