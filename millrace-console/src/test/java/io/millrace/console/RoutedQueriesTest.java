package io.millrace.console;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.console.query.Answer;
import io.millrace.console.query.QueryException;
import io.millrace.console.query.RoutedStore;
import java.lang.reflect.Proxy;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Four instances share three partitions, so one has none. The input is not partitioned as a producer does by default. */
class RoutedQueriesTest {
    private static final int PARTITIONS = 3;
    private static final List<String> KEYS =
            IntStream.range(0, 12).mapToObj("k%02d"::formatted).toList();
    private static final List<Long> TIMES = List.of(1_000L, 2_000L, 61_000L);
    private static final String ODD_KEY = "<b>a/b c+d?é&%</b>";
    private static final Duration DAY = Duration.ofDays(1);
    private static final String TOKEN = "a-token-for-the-tests";

    private static Rig rig;
    private static List<KafkaStreams> instances;

    @BeforeAll
    static void start() {
        rig = new Rig(PARTITIONS);
        String names = rig.id + "-names";
        Rig.BROKER.createTopic(names, 1);
        rig.send(new ProducerRecord<>(names, ODD_KEY, "<script>odd</script>"));
        for (long time : TIMES) {
            for (int key = 0; key < KEYS.size(); key++) {
                rig.send(new ProducerRecord<>(rig.input, key % PARTITIONS, time, KEYS.get(key), "at " + time));
            }
        }
        Map<String, ?> settings = Map.of("millrace.console.token", TOKEN, "application.server", "own-server:80");
        instances = Stream.generate(() -> rig.create(topology(names), settings))
                .limit(4)
                .toList();
        instances.parallelStream().forEach(KafkaStreams::start);
        eventually(() -> {
            assertThat(instances.stream().map(Rig::activeTasks)).containsExactlyInAnyOrder(0, 1, 1, 1);
            for (KafkaStreams instance : instances) {
                assertThat(get(instance, "by-partition/range").ok().findValuesAsText("value"))
                        .containsExactly("12", "12", "12");
                get(instance, "names/keys/" + encode(ODD_KEY)).ok();
            }
        });
    }

    private static Topology topology(String names) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable(names, Materialized.as("names"));
        KStream<String, String> input = builder.stream(rig.input);
        input.groupByKey()
                .count(Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("counts")
                        .withCachingDisabled())
                .suppress(Suppressed.untilTimeLimit(DAY, Suppressed.BufferConfig.unbounded())
                        .withName("held"));
        input.groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), DAY))
                .count(Materialized.as("minutes"));
        input.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(5), Duration.ofHours(1)))
                .count(Materialized.as("visits"));
        input.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(5), Duration.ofHours(1)))
                .count(Materialized.as(
                        own(SessionBytesStoreSupplier.class, Stores.persistentSessionStore("own-visits", DAY))));
        input.toTable(Materialized.as(Stores.persistentVersionedKeyValueStore("history", DAY)));
        builder.addStateStore(Stores.keyValueStoreBuilder(
                Stores.inMemoryKeyValueStore("by-partition"), Serdes.String(), Serdes.Long()));
        builder.addStateStore(Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore("by-number"), Serdes.Long(), Serdes.String()));
        builder.addStateStore(Stores.windowStoreBuilder(
                Stores.persistentWindowStore("duplicates", DAY, Duration.ofSeconds(1), true),
                Serdes.String(),
                Serdes.String()));
        builder.addStateStore(Stores.windowStoreBuilder(
                own(
                        WindowBytesStoreSupplier.class,
                        Stores.persistentWindowStore("own-duplicates", DAY, Duration.ofSeconds(1), true)),
                Serdes.String(),
                Serdes.String()));
        input.process(OwnKeys::new, "by-partition", "by-number", "duplicates", "own-duplicates");
        return builder.build();
    }

    /** Makes a supplier and its stores the application's own. They lack the optional search of sessions by time. */
    private static <T> T own(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            if (method.getName().equals("findSessions") && given.length == 2) {
                throw new UnsupportedOperationException();
            }
            Object result = method.invoke(target, given);
            if (target instanceof StoreSupplier<?> && result instanceof StateStore) {
                return result instanceof WindowStore<?, ?>
                        ? own(WindowStore.class, result)
                        : own(SessionStore.class, result);
            }
            return result;
        }));
    }

    private static final class OwnKeys extends ContextualProcessor<String, String, Void, Void> {
        @Override
        public void process(Record<String, String> record) {
            context()
                    .<KeyValueStore<Long, String>>getStateStore("by-number")
                    .put(Long.valueOf(record.key().substring(1)), record.key());
            context().<WindowStore<String, String>>getStateStore("duplicates").put(record.key(), record.value(), 0);
            context()
                    .<WindowStore<String, String>>getStateStore("own-duplicates")
                    .put(record.key(), record.value(), record.timestamp() / 60_000);
            KeyValueStore<String, Long> totals = context().getStateStore("by-partition");
            totals.put("total", Objects.requireNonNullElse(totals.get("total"), 0L) + 1);
        }
    }

    @AfterAll
    static void stop() {
        rig.close();
    }

    private static Reply get(KafkaStreams instance, String query) {
        return Reply.get(instance, "/api/stores/" + query, "Authorization", "Bearer " + TOKEN);
    }

    private static Reply get(String query) {
        return get(instances.get(0), query);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("%2B", "+");
    }

    /** Asks another instance for each page. */
    private static List<String> paged(String query, int limit, Function<JsonNode, String> line) {
        List<String> lines = new ArrayList<>();
        String cursor = "";
        for (int turn = 0; ; turn++) {
            JsonNode page = get(instances.get(turn % instances.size()), query + "limit=" + limit + cursor)
                    .ok();
            page.get("entries").forEach(entry -> lines.add(line.apply(entry)));
            if (page.get("next").isNull()) {
                return lines;
            }
            assertThat(page.get("entries")).hasSize(limit);
            cursor = "&cursor=" + page.get("next").asText();
        }
    }

    private static String keyOf(JsonNode entry) {
        return entry.get("key").asText();
    }

    private static String timed(JsonNode entry) {
        return "%s %s-%s %s"
                .formatted(
                        keyOf(entry),
                        entry.get("start"),
                        entry.get("end"),
                        entry.get("value").asText());
    }

    private static List<String> allKeysWith(String... suffixes) {
        return Stream.of(suffixes)
                .flatMap(suffix -> KEYS.stream().map(key -> key + suffix))
                .toList();
    }

    @Test
    void everyInstanceFindsEveryKeyWhateverPartitionedIt() {
        for (KafkaStreams instance : instances) {
            for (int key = 0; key < KEYS.size(); key++) {
                JsonNode found = get(instance, "counts/keys/" + KEYS.get(key)).ok();
                assertThat(found.get("value").longValue()).isEqualTo(3);
                assertThat(found.get("timestamp").longValue()).isEqualTo(61_000);
                assertThat(found.get("partition").intValue()).isEqualTo(key % PARTITIONS);
                assertThat(get(instance, "by-number/keys/" + key)
                                .ok()
                                .get("value")
                                .asText())
                        .isEqualTo(KEYS.get(key));
            }
        }
    }

    @Test
    void aKeyIsAbsentOnlyOnceEveryPartitionHasSaidSo() {
        Reply reply = get("counts/keys/nobody");

        reply.isRefused(404, "absent", "does not have");
        assertThat(reply.json().findValuesAsText("partition")).containsExactly("0", "1", "2");
    }

    @Test
    void aKeyThatSeveralPartitionsHoldHasNoOneValue() {
        get("by-partition/keys/total").isRefused(409, "ambiguous", "Name a partition");

        assertThat(get("by-partition/keys/total?partition=2").ok().get("value").longValue())
                .isEqualTo(12);
        assertThat(paged(
                        "by-partition/range?",
                        1,
                        entry -> entry.get("partition").asText()))
                .containsExactly("0", "1", "2");
    }

    @Test
    void rangesAreMergedInOrderAcrossPages() {
        assertThat(paged("counts/range?", 5, RoutedQueriesTest::keyOf)).isEqualTo(KEYS);
        assertThat(paged("counts/range?from=k03&to=k08&", 2, RoutedQueriesTest::keyOf))
                .isEqualTo(KEYS.subList(3, 9));
        assertThat(paged("by-number/range?from=9&", 2, RoutedQueriesTest::keyOf))
                .containsExactly("9", "10", "11");
        assertThat(paged("counts/prefix?prefix=k0&", 4, RoutedQueriesTest::keyOf))
                .isEqualTo(KEYS.subList(0, 10));
        assertThat(paged("counts/prefix?prefix=k04&", 4, RoutedQueriesTest::keyOf))
                .containsExactly("k04");
    }

    @Test
    void windowsComeByStartAndKey() {
        assertThat(paged("minutes/windows?", 5, RoutedQueriesTest::timed))
                .isEqualTo(allKeysWith(" 0-60000 2", " 60000-120000 1"));
        assertThat(paged("minutes/windows?key=k07&", 1, RoutedQueriesTest::timed))
                .containsExactly("k07 0-60000 2", "k07 60000-120000 1");
        assertThat(paged("minutes/windows?key=k07&from=1970-01-01T00:00:01Z&", 9, RoutedQueriesTest::timed))
                .containsExactly("k07 60000-120000 1");
    }

    @Test
    void duplicatesAreNeitherLostNorRepeatedBetweenPages() {
        assertThat(paged(
                        "duplicates/windows?",
                        5,
                        entry -> keyOf(entry) + entry.get("value").asText()))
                .isEqualTo(KEYS.stream()
                        .flatMap(key -> TIMES.stream().map(time -> key + "at " + time))
                        .toList());
    }

    @Test
    void sessionsComeByEndAndKey() {
        assertThat(paged("visits/sessions?", 5, RoutedQueriesTest::timed))
                .isEqualTo(allKeysWith(" 1000-2000 2", " 61000-61000 1"));
        assertThat(paged("visits/sessions?to=1500&", 20, RoutedQueriesTest::timed))
                .isEqualTo(allKeysWith(" 1000-2000 2"));
        assertThat(paged("visits/sessions?key=k05&from=1500&", 1, RoutedQueriesTest::timed))
                .containsExactly("k05 1000-2000 2", "k05 61000-61000 1");
    }

    @Test
    void theApplicationsOwnByteStoresArePagedInTheSameOrder() {
        assertThat(paged("own-visits/sessions?", 2, RoutedQueriesTest::timed))
                .isEqualTo(allKeysWith(" 1000-2000 2", " 61000-61000 1"));
        assertThat(paged(
                        "own-duplicates/windows?",
                        1,
                        entry -> keyOf(entry) + entry.get("value").asText()))
                .isEqualTo(Stream.concat(
                                KEYS.stream().flatMap(key -> Stream.of(key + "at 1000", key + "at 2000")),
                                allKeysWith("at 61000").stream())
                        .toList());
    }

    @Test
    void anOperatorsOwnRowsAreShownAsBytes() {
        assertThat(paged("held-store/range?", 20, RoutedQueriesTest::keyOf))
                .map(key -> new String(Base64.getDecoder().decode(key), StandardCharsets.UTF_8))
                .isEqualTo(KEYS);
    }

    @Test
    void aVersionedStoreAnswersAsOfATime() {
        assertThat(get("history/keys/k01").ok().get("value").asText()).isEqualTo("at 61000");
        assertThat(timed(get("history/keys/k01?asOf=1999").ok())).isEqualTo("k01 1000-2000 at 1000");
        get("history/keys/k01?asOf=999").isRefused(404, "absent", "");
        assertThat(paged("history/versions?key=k01&", 1, RoutedQueriesTest::timed))
                .containsExactly("k01 1000-2000 at 1000", "k01 2000-61000 at 2000", "k01 61000-null at 61000");
    }

    @Test
    void aGlobalStoreIsReadWhereItIsAskedAndMarkupStaysData() {
        Reply reply = get("names/keys/" + encode(ODD_KEY));

        assertThat(keyOf(reply.ok())).isEqualTo(ODD_KEY);
        assertThat(reply.ok().at("/sources/0/role").asText()).isEqualTo("global");
        assertThat(reply.ok().at("/sources/0/instance").asText())
                .isEqualTo(Console.of(instances.get(0)).address().toString());
        assertThat(reply.headers().allValues("Content-Type")).containsExactly("application/json");
        assertThat(reply.headers().allValues("X-Content-Type-Options")).containsExactly("nosniff");
        assertThat(get("names/keys/%s?encoding=base64"
                                .formatted(reply.ok().get("keyBytes").asText()))
                        .text())
                .isEqualTo(reply.text());
    }

    @Test
    void theStoresAreListedWithTheirTypes() {
        JsonNode stores = Reply.get(instances.get(1), "/api/stores", "Authorization", "Bearer " + TOKEN)
                .ok();

        assertThat(stores.findValuesAsText("name"))
                .containsExactly(
                        "by-number",
                        "by-partition",
                        "counts",
                        "duplicates",
                        "held-store",
                        "history",
                        "minutes",
                        "names",
                        "own-duplicates",
                        "own-visits",
                        "visits");
        assertThat(stores.at("/stores/0").toString().replace('"', '\''))
                .isEqualTo(
                        "{'name':'by-number','kind':'key-value','global':false,'partitions':3,'keyType':'java.lang.Long',"
                                + "'valueType':'java.lang.String','queries':['keys','range','prefix']}");
    }

    @Test
    void aBadRequestIsToldItsCause() {
        get("nothing/keys/a").isRefused(404, "unknown-store", "counts");
        get("by-number/keys/seven").isRefused(400, "bad-key", "java.lang.Long");
        get("by-number/prefix?prefix=1").isRefused(400, "bad-key", "base64");
        get("counts/keys/" + "k".repeat(9_000)).isRefused(400, "bad-key", "8192 bytes");
        get("counts/keys/!?encoding=base64").isRefused(400, "bad-key", "Base64");
        get("counts/keys/k01?asOf=5").isRefused(400, "unsupported", "keys or range or prefix");
        get("counts/windows").isRefused(400, "unsupported", "windows");
        get("history/keys/k01?asof=5").isRefused(400, "bad-request", "asOf");
        get("history/versions").isRefused(400, "bad-request", "'key'");
        get("minutes/windows?from=noon").isRefused(400, "bad-request", "'from'");
        get("by-number/range?from=-1&to=1").isRefused(400, "bad-request", "negative");
        get("counts/range?limit=1001").isRefused(400, "bad-request", "1000");
        get("counts/range?timeoutMs=60001").isRefused(400, "bad-request", "60000");
        get("counts/range?partition=3").isRefused(400, "bad-request", "0 to 2");
        get("counts/range?maxLag=3").isRefused(400, "bad-request", "standby=true");
        get("counts/range?cursor=abc").isRefused(400, "bad-request", "cursor");
        String cursor = get("counts/range?limit=1").ok().get("next").asText();
        get("counts/range?from=k05&cursor=" + cursor).isRefused(400, "bad-request", "cursor");
    }

    @Test
    void theJavaApiGivesTheSameAnswersInTheStoresTypes() {
        for (KafkaStreams instance : instances) {
            Console console = Console.of(instance);
            RoutedStore<String, Long> counts = console.store("counts");
            assertThat(counts.get("k04").value()).contains(3L);
            assertThat(counts.get("nobody").value()).isEmpty();
            assertThat(counts.inPartition(0).get("k04").value()).isEmpty();
            Answer<String, Long> first = counts.limit(2).range("k03", null);
            assertThat(counts.limit(2).after(first.next()).range("k03", null).entries())
                    .extracting(Answer.Entry::key)
                    .containsExactly("k05", "k06");
            assertThat(counts.descending().limit(1).range(null, "k03").entries())
                    .extracting(Answer.Entry::key)
                    .containsExactly("k03");
            assertThat(counts.prefix("k1", new StringSerializer()).entries()).hasSize(2);
            assertThat(console.<String, Long>store("minutes")
                            .windows("k02", null, Instant.EPOCH)
                            .entries())
                    .containsExactly(new Answer.Entry<>("k02", 2L, 2_000L, 0L, 60_000L, 2));
            assertThat(console.<String, Long>store("visits")
                            .sessions("k02", Instant.ofEpochSecond(3), null)
                            .entries())
                    .containsExactly(new Answer.Entry<>("k02", 1L, null, 61_000L, 61_000L, 2));
            RoutedStore<String, String> history = console.store("history");
            assertThat(history.get("k02", Instant.ofEpochSecond(2)).value()).contains("at 2000");
            assertThat(history.versions("k02", null, null).entries()).hasSize(3);
            assertThatThrownBy(() -> console.<Integer, Long>store("counts").get(7))
                    .isInstanceOfSatisfying(
                            QueryException.class, e -> assertThat(e.reason()).isEqualTo(QueryException.Reason.BAD_KEY));
        }
    }

    @Test
    void theApplicationsOwnServerIsLeftAsItIs() {
        assertThat(instances.get(0).metadataForAllStreamsClients())
                .singleElement()
                .satisfies(host -> assertThat(host.host()).isEqualTo("own-server"));
    }

    @Test
    void onlyProbesAndStaticFilesNeedNoToken() {
        KafkaStreams instance = instances.get(0);
        List<String> open = new ArrayList<>();
        ConsoleProvider.of(instance).routes.forEach(route -> {
            if (Reply.get(instance, route.path().replaceAll("[{}]", "")).status() != 401) {
                open.add(route.path());
            }
        });

        assertThat(open)
                .filteredOn(path -> !path.equals("/") && !path.startsWith("/assets/"))
                .containsExactlyInAnyOrder("/health/live", "/health/ready", "/api/openapi.json");
    }

    @Test
    void metricsComeInTheFormatOfPrometheus() {
        String text = Reply.get(instances.get(0), "/metrics", "Authorization", "Bearer " + TOKEN)
                .text();

        assertThat(text)
                .contains("# TYPE kafka_stream_thread_process_total counter\n", "millrace_state{state=\"ERROR\"} 0\n");
        assertThat(text.lines().filter(line -> !line.startsWith("# TYPE ")))
                .allMatch(line -> line.matches("\\w+(\\{(\\w+=\"[^\"]*\",?)+})? (-?\\d[\\d.E-]*|NaN|[+-]Inf)"));
    }

    @Test
    void theOpenApiDescriptionMatchesTheRoutesAndTheirAnswers() {
        OpenApi description =
                new OpenApi(Reply.get(instances.get(0), "/api/openapi.json").ok());

        description.assertDescribes(ConsoleProvider.of(instances.get(0)).routes);
        description.assertFits(
                "/api/stores", Reply.get(instances.get(0), "/api/stores", "Authorization", "Bearer " + TOKEN));
        description.assertFits("/api/stores/{store}/keys/{key}", get("counts/keys/k01"));
        description.assertFits("/api/stores/{store}/keys/{key}", get("counts/keys/nobody"));
        description.assertFits("/api/stores/{store}/range", get("names/range?count=true"));
        description.assertFits("/api/stores/{store}/keys", get("counts/keys"));
        description.assertFits("/api/stores/{store}/sessions", get("visits/sessions?limit=2"));
        description.assertFits("/api/stores/{store}/versions", get("history/versions"));
        description.assertFits("/health/live", Reply.get(instances.get(0), "/health/live"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "counts/range?",
                "counts/range?from=k03&to=k08&",
                "counts/prefix?prefix=k0&",
                "minutes/windows?",
                "minutes/windows?key=k07&",
                "minutes/windows?from=1&",
                "minutes/windows?to=59999&",
                "minutes/windows?from=999999&",
                "visits/sessions?",
                "visits/sessions?to=1500&",
                "visits/sessions?key=k05&",
                "own-visits/sessions?",
                "own-visits/sessions?key=k05&",
                "history/versions?key=k02&",
                "history/versions?key=k02&from=1500&to=2500&"
            })
    void descendingPagesAndTheCountAgreeWithAscendingPages(String query) {
        List<String> expected = paged(query, 100, RoutedQueriesTest::timed);
        Collections.reverse(expected);

        assertThat(paged(query + "order=descending&", expected.size() > 3 ? 5 : 1, RoutedQueriesTest::timed))
                .isEqualTo(expected);
        assertThat(get(query + "limit=1&count=true").ok().get("count"))
                .hasToString("{\"rows\":%d,\"complete\":true}".formatted(expected.size()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"duplicates/windows?", "duplicates/windows?key=k03&", "own-duplicates/windows?"})
    void descendingPagesHaveEachDuplicateOnce(String query) {
        assertThat(paged(query + "order=descending&", 2, RoutedQueriesTest::timed))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(paged(query, 100, RoutedQueriesTest::timed));
    }

    @ParameterizedTest
    @CsvSource({
        "from, 1970-01-01 00:01:00, 1",
        "from, 1970-01-01 00:01:00.001, 0",
        "from, 1970-01-01 00:01 UTC, 1",
        "from, 1970-01-01T00:00:30-00:01, 0",
        "from, 1970-01-01, 2",
        "to, 1970-01-01, 2",
        "from, 1970-01-02, 0"
    })
    void timesAreReadAsPeopleWriteThem(String bound, String time, int windows) {
        assertThat(get("minutes/windows?key=k07&%s=%s".formatted(bound, encode(time)))
                        .ok()
                        .get("entries"))
                .hasSize(windows);
    }
}
