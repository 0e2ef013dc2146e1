package io.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
    private static final Duration AGE = Duration.ofMillis(100);
    private static final Named NAME = Named.as("old");

    private final StreamsBuilder builder = new StreamsBuilder();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRowLeavesTheStoreAndItsChangelog(boolean restarts) {
        Expiry.after(builder.table("in", Rig.STRINGS, Materialized.as("rows")), AGE, NAME)
                .toStream()
                .to("out");
        try (Rig rig = new Rig(builder, restarts)) {
            rig.pipe("a", "1", 0);
            rig.pipe("b", "1", 10);
            rig.pipe("a", "2", 50);
            rig.pipe("a", "3", 5);
            rig.pipe("c", "1", 109);
            assertThat(rig.out()).hasSize(5);
            rig.pipe("c", null, 149);
            assertThat(rig.out()).containsExactly("b=null@110", "c=null@149");
            rig.pipe("d", "1", 500);
            assertThat(rig.out()).containsExactly("a=null@150", "d=1@500");
            assertThat(rig.driver.getKeyValueStore("rows").get("a")).isNull();
            assertThat(rig.records("app-rows-changelog"))
                    .filteredOn(record -> record.value() == null)
                    .extracting(TestRecord::key)
                    .containsExactly("b", "c", "a");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1 << 20})
    void anAggregateStartsAgainAndARegroupedSumFollows(int cacheBytes) {
        Expiry.after(builder.stream("in", Rig.STRINGS).groupByKey().count(), AGE, NAME)
                .groupBy((key, count) -> KeyValue.pair("all", count), Grouped.with(Serdes.String(), Serdes.Long()))
                .reduce(Long::sum, (sum, count) -> sum - count, Materialized.as("sums"));
        try (Rig rig = new Rig(builder, false, "statestore.cache.max.bytes", cacheBytes)) {
            rig.pipe("a", "x", 0);
            rig.pipe("a", "x", 1);
            rig.pipe("b", "x", 90);
            assertThat(rig.driver.getKeyValueStore("sums").get("all")).isEqualTo(3L);
            rig.pipe("a", "x", 101);
            assertThat(rig.driver.getKeyValueStore("sums").get("all")).isEqualTo(2L);
            assertThat(rig.metric("expired-rows-total")).isEqualTo(1);
        }
    }

    @Test
    void aStreamMissesTheRowOfAQuietTable() {
        KTable<String, String> prices =
                Expiry.after(builder.table("prices", Rig.STRINGS).filter((key, price) -> true), AGE, NAME);
        builder.stream("in", Rig.STRINGS)
                .leftJoin(prices, (order, price) -> String.valueOf(price))
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false)) {
            // Tests often begin at the present, and so go on in the future.
            long nowMs = System.currentTimeMillis() + Duration.ofDays(2).toMillis();
            rig.topic("prices").pipeInput("a", "5", nowMs);
            rig.pipe("a", "x", nowMs + 99);
            rig.pipe("a", "x", nowMs + 100);
            assertThat(rig.records("out")).extracting(TestRecord::value).containsExactly("5", "null");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theWallClockNeedsNoInput(boolean restarts) {
        Expiry.afterWallClock(builder.table("in", Rig.STRINGS), AGE, NAME)
                .toStream()
                .to("out");
        try (Rig rig = new Rig(builder, restarts)) {
            rig.pipe("a", "1", 7);
            rig.advance(60);
            rig.pipe("a", "2", 8);
            rig.advance(99);
            assertThat(rig.out()).hasSize(2);
            rig.advance(1);
            assertThat(rig.out()).containsExactly("a=null@8");
            assertThat(rig.driver.getKeyValueStore("old-times").approximateNumEntries())
                    .isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProcessorsStoreLosesItsOldRows(boolean restarts) {
        builder.addStateStore(Expiry.after(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("last"), Serdes.String(), Serdes.String()),
                AGE));
        builder.stream("in", Rig.STRINGS).process(Previous::new, "last").to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, restarts)) {
            rig.pipe("a", "1", 0);
            rig.pipe("a", "2", 99);
            rig.pipe("a", "3", 198);
            rig.pipe("a", "4", 298);
            assertThat(rig.out()).containsExactly("a=null@0", "a=1@99", "a=2@198", "a=null@298");
        }
    }

    private static final class Previous extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            KeyValueStore<String, String> last = context().getStateStore("last");
            context().forward(record.withValue(last.get(record.key())));
            last.put(record.key(), record.value());
        }
    }

    @Test
    void rowsThatAreDeletedLongBeforeTheirAgeLeaveLittleBehind() {
        Duration month = Duration.ofDays(30);
        Expiry.after(builder.table("in", Rig.STRINGS, Materialized.as("rows")), month, NAME);
        try (Rig rig = new Rig(builder, false)) {
            rig.pipe("kept", "1", 0);
            for (int i = 0; i < 20_000; i++) {
                rig.pipe("order-" + i, "open", i);
                rig.pipe("order-" + i, null, i);
            }
            // All of them would take 470 kB.
            assertThat(rig.bytesIn("old-schedule")).isLessThan(100_000);
            rig.pipe("other", null, month.toMillis());
            assertThat(rig.metric("expired-rows-total")).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, false, 30000", "2, false, 300", "3, true, 300"})
    void rowsOfRandomLivesExpireAsAPlainMapSays(long seed, boolean restarts, int keys) {
        long ageMs = keys / 2;
        Random random = new Random(seed);
        Map<String, Long> writtenMs = new HashMap<>();
        NavigableSet<Map.Entry<Long, String>> byTime =
                new TreeSet<>(Map.Entry.<Long, String>comparingByKey().thenComparing(Map.Entry.comparingByValue()));
        Expiry.after(builder.table("in", Rig.STRINGS), Duration.ofMillis(ageMs), NAME)
                .toStream()
                .to("out");
        try (Rig rig =
                new Rig(builder, restarts, "millrace.state.heap.bytes", 1 << 20, "statestore.cache.max.bytes", 0)) {
            long nowMs = 0;
            for (int step = 0; step < (restarts ? 400 : Math.max(5_000, keys)); step++) {
                long timeMs = Math.max(0, nowMs + random.nextInt(12) - 7);
                nowMs = Math.max(nowMs, timeMs);
                List<String> expected = new ArrayList<>();
                while (!byTime.isEmpty() && byTime.first().getKey() + ageMs <= nowMs) {
                    Map.Entry<Long, String> old = byTime.pollFirst();
                    writtenMs.remove(old.getValue());
                    expected.add(old.getValue() + "=null@" + (old.getKey() + ageMs));
                }
                String key = "k" + random.nextInt(keys);
                String value = random.nextInt(5) == 0 ? null : "v";
                long beforeMs = Objects.requireNonNullElse(writtenMs.remove(key), -1L);
                byTime.remove(Map.entry(beforeMs, key));
                if (value != null) {
                    writtenMs.put(key, Math.max(beforeMs, timeMs));
                    byTime.add(Map.entry(writtenMs.get(key), key));
                }
                expected.add(key + "=" + value + "@" + timeMs);
                rig.pipe(key, value, timeMs);
                assertThat(rig.out()).containsExactlyInAnyOrderElementsOf(expected);
            }
        }
    }

    @Test
    void aStoreThatDropsRowsByItselfKeepsARowThatComesBack() {
        builder.addStateStore(Expiry.after(
                Stores.keyValueStoreBuilder(Stores.lruMap("last", 2), Serdes.String(), Serdes.String()), AGE));
        builder.stream("in", Rig.STRINGS).process(Previous::new, "last").to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false)) {
            List.of("a", "b", "c").forEach(key -> rig.pipe(key, "1", 0));
            rig.pipe("a", "2", 50);
            rig.pipe("a", "3", 120);
            assertThat(rig.out()).endsWith("a=null@50", "a=2@120");
        }
    }

    @Test
    void aForeignKeyJoinFollowsBothSides() {
        KTable<String, String> orders = Expiry.after(builder.table("in", Rig.STRINGS), AGE, NAME);
        KTable<String, String> customers =
                Expiry.after(builder.table("customers", Rig.STRINGS), AGE.multipliedBy(2), Named.as("gone"));
        orders.leftJoin(customers, (String customer) -> customer, (order, name) -> String.valueOf(name))
                .toStream()
                .to("out", Rig.TEXT);
        try (Rig rig = new Rig(builder, false)) {
            rig.topic("customers").pipeInput("c", "known", 0L);
            rig.pipe("o", "c", 150);
            rig.topic("customers").pipeInput("other", "known", 200L);
            rig.pipe("none", null, 250);
            assertThat(rig.out()).startsWith("o=known@150", "o=null@200", "o=null@250");
        }
    }

    @Test
    void addingItRenamesNothing() {
        Expiry.after(builder.table("in", Rig.STRINGS), AGE, NAME).toStream();
        assertThat(builder.build().describe().toString())
                .contains("KTABLE-TOSTREAM-0000000003", "Processor: old", "old-schedule");
    }

    @Test
    void windowsAndVersionsAreRefused() {
        KTable<Windowed<String>, Long> counts = builder.stream("in", Rig.STRINGS)
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(AGE))
                .count();
        KTable<String, String> versions =
                builder.table("prices", Materialized.as(Stores.persistentVersionedKeyValueStore("v", AGE)));
        assertThatThrownBy(() -> Expiry.after(counts, AGE, NAME)).hasMessageContaining("withRetention");
        assertThatThrownBy(() -> Expiry.after(versions, AGE, NAME)).hasMessageContaining("versioned");
    }
}
