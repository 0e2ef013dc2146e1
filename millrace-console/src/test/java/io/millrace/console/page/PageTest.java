package io.millrace.console.page;

import static io.millrace.console.Rig.BROKER;
import static io.millrace.console.page.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.console.Console;
import io.millrace.console.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The page in Chromium, over applications on a real broker. */
@Timeout(300)
class PageTest {
    private static final String HEADLINE = "#diagnosis h2";
    private static final String TOKEN = "a-token-that-is-long-enough";
    private static final String MARKUP_KEY = "<script>alert(1)</script>";
    private static final String MARKUP_VALUE = "<img src=x onerror=alert(2)>&amp;";
    /** 2026-01-01 00:00 UTC. */
    private static final long START_MS = 1_767_225_600_000L;

    private static KafkaProducer<String, String> producer;
    private static Browser browser;

    @TempDir
    Path directory;

    private final List<KafkaStreams> instances = new ArrayList<>();

    @BeforeAll
    static void start() {
        assumeTrue(
                Browser.isInstalled() || System.getenv("CI") != null, "chromium and chromedriver are not on the PATH");
        browser = new Browser();
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", BROKER.bootstrapServers()), new StringSerializer(), new StringSerializer());
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
            producer.close();
        }
    }

    @AfterEach
    void thePageHasRunCleanly() {
        List<String> complaints = browser.complaints();
        instances.parallelStream().forEach(KafkaStreams::close);
        assertThat(complaints).isEmpty();
    }

    private KafkaStreams create(String id, Topology topology, Map<String, Object> more) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "application.id",
                id,
                "bootstrap.servers",
                BROKER.bootstrapServers(),
                "state.dir",
                directory.resolve("state-" + instances.size()).toString(),
                "default.key.serde",
                Serdes.StringSerde.class,
                "default.value.serde",
                Serdes.StringSerde.class,
                "commit.interval.ms",
                100,
                "millrace.console.port",
                0));
        settings.putAll(more);
        KafkaStreams streams = new KafkaStreams(topology, settings);
        instances.add(streams);
        return streams;
    }

    private static void open(KafkaStreams streams) {
        browser.open(Console.of(streams).address() + "/");
    }

    private static void send(String topic, String key, String value, long second) {
        var unused = producer.send(new ProducerRecord<>(topic, null, START_MS + second * 1000, key, value));
    }

    @Test
    void saysWhyThereIsNoOutputFromStartToFailure() throws IOException {
        BROKER.createTopic("orders", 1);
        BROKER.createTopic("paid-per-minute", 1);
        KafkaStreams streams = create("payments", Topologies.payments("orders", "paid-per-minute"), Map.of());
        streams.start();
        open(streams);
        browser.hurry();
        browser.sees(HEADLINE, "No input");

        send("orders", "ada", "browsing", 0);
        browser.sees(HEADLINE, "only-paid passes nothing");
        browser.press("#diagnosis [data-node]");
        browser.sees("#node h3", "only-paid");
        browser.sees(".node[data-level=WARNING] .label", "only-paid");

        send("orders", "ada", "paid", 1);
        browser.sees(HEADLINE, "Results are held until their window closes");

        send("orders", "ada", "paid", 61);
        eventually(() -> {
            send("orders", "ada", "paid", 2);
            assertThat(browser.texts(HEADLINE)).contains("Records are dropped as late");
        });
        browser.sees("#drops td", "late", "per-minute", "its window has closed");
        browser.resize(1366, 1100);
        browser.photograph("small");

        streams.pause();
        browser.sees(HEADLINE, "Paused");

        streams.resume();
        send("orders", "ada", "poison", 62);
        browser.sees(HEADLINE, "An error has stopped this instance");
        browser.seesPart("#diagnosis p", "java.lang.IllegalArgumentException");
        browser.seesPart("#diagnosis p", "processor=peek 1,");
        browser.seesExactly(".node[data-level=FAULT] .label", "peek 1");
        browser.press("#diagnosis [data-node]");
        browser.seesExactly(".node.chosen .label", "peek 1");
        assertThat(browser.texts("body").get(0)).doesNotContain("poison");

        browser.press("#tabs [href='#stores']");
        browser.sees("#store-name", "counts");
        browser.sees("#query-problem", "This instance is in state ERROR. Ask another.");

        streams.close();
        browser.sees("#gone h2", "The console does not answer");
    }

    @Test
    void browsesEveryKindOfStoreAcrossTwoInstancesWithATokenAndShowsMarkupAsText() {
        BROKER.createTopic("events", 2);
        for (int i = 0; i < 60; i++) {
            send("events", "user-%02d".formatted(i), "first", 0);
        }
        send("events", "user-07", "second", 30);
        send("events", MARKUP_KEY, MARKUP_VALUE, 30);
        producer.flush();
        Map<String, Object> settings = Map.of(
                "millrace.console.token",
                TOKEN,
                "num.standby.replicas",
                1,
                "ssl.key.password",
                "hunter2",
                "<b>odd</b>",
                "1");
        List<KafkaStreams> both = List.of(
                create("browse", Topologies.stores("events"), settings),
                create("browse", Topologies.stores("events"), settings));
        both.forEach(KafkaStreams::start);
        open(both.get(0));

        browser.type("#token", "“" + TOKEN + "”", Keys.ENTER);
        browser.sees("#refused", "That token was refused.");
        browser.reload();
        browser.type("#token", "wrong", Keys.ENTER);
        browser.sees("#refused", "That token was refused.");
        browser.type("#token", TOKEN, Keys.ENTER);
        browser.seesExactly("#instances .pill", "running", "running");
        browser.seesExactly("#tasks .pill", "running", "standby", "running", "standby");
        eventually(() -> assertThat(BROKER.topics().uncommitted("browse", List.of("events")))
                .isZero());
        browser.seesPart(".node .label", "onerror=alert(1)>");
        browser.type("#find", "<i>notes", Keys.ENTER);
        browser.sees("#node h3", Topologies.MARKUP_NODE);

        browser.press("#node a");
        browser.sees("#store-name", Topologies.MARKUP_STORE);
        browser.sees("#page-note", "Page 1");

        browseKeyValues();
        browseTimes();

        browser.press("#tabs [href='#settings']");
        browser.sees("#settings td", "application.id", "browse", "ssl.key.password", "hidden", "<b>odd</b>");
        assertThat(browser.texts("body").get(0)).doesNotContain("hunter2", TOKEN);
        assertThat(browser.evaluate("document.querySelectorAll('main img, main script, main i, td b').length"))
                .isEqualTo(0L);
    }

    private static void openStore(String name) {
        browser.press("#store-list [href='#stores/" + name + "']");
        browser.sees("#store-name", name);
    }

    private static void query(String kind, String... fieldsAndValues) {
        List<String> form = new ArrayList<>(List.of("#query-kind", kind));
        for (int i = 0; i < fieldsAndValues.length; i += 2) {
            form.addAll(List.of("#query [name=" + fieldsAndValues[i] + "]", fieldsAndValues[i + 1]));
        }
        browser.fill(form);
        browser.press("#query button");
    }

    private static void browseKeyValues() {
        openStore("latest");
        eventually(() -> assertThat(browser.texts("td.value")).hasSize(50).contains(MARKUP_VALUE, "second"));
        browser.press("#next");
        eventually(() -> assertThat(browser.texts("td.key")).hasSize(11).startsWith("user-49"));
        browser.press("#previous");
        browser.sees("td.key", MARKUP_KEY);

        query("range", "from", "user-10", "to", "user-12");
        browser.seesExactly("td.key", "user-10", "user-11", "user-12");
        query("prefix", "prefix", "<scr");
        browser.seesExactly("td.key", MARKUP_KEY);
        query("keys", "key", MARKUP_KEY);
        browser.seesExactly("td.value", MARKUP_VALUE);
        query("keys", "key", "nobody");
        eventually(() -> assertThat(browser.texts("#query-problem")).hasSize(1));
    }

    private static void browseTimes() {
        openStore("minutes");
        query("windows", "key", "user-07");
        browser.seesExactly(
                "#rows td:not(.number)",
                "user-07",
                "9223372036854775805",
                "2026-01-01 00:00:00",
                "2026-01-01 00:01:00");

        query("windows", "key", "user-07", "from", "2026-01-01 00:00:01");
        browser.sees("#rows p", "No entries.");
        query("windows", "from", "2026-01-01 00:00:00", "to", "2026-01-01");
        browser.sees("#row-count", "61 rows");

        openStore("visits");
        query("sessions", "key", "user-07");
        browser.seesExactly("#rows td:not(.number)", "user-07", "2", "2026-01-01 00:00:00", "2026-01-01 00:00:30");

        openStore("history");
        query("keys", "key", "user-07", "asOf", "2026-01-01T00:00:10Z");
        browser.seesExactly("td.value", "first");
        query("versions", "key", "user-07");
        eventually(() -> assertThat(browser.texts("td.value")).containsExactly("first", "second"));
        browser.sees("#order", " Newest first");
        browser.press("#order input");
        browser.seesExactly("td.value", "second", "first");
    }

    @Test
    void behindAProxyItFindsNodesAndKeepsQueriesInItsAddress() throws IOException {
        String json = "{\"balance\":12345678901234.5678,\"price\":19.90,\"10\":1,\"2\":2e0}";
        BROKER.createTopic("documents", 1);
        Map.of("account", json, "", "[0]", ".", "[1]", "..", "[2]", "a\nb", "[3]")
                .forEach((key, value) -> send("documents", key, value, 0));
        KafkaStreams streams = create("archive", Topologies.documents("documents"), Map.of());
        streams.start();
        try (Proxy proxy = new Proxy(Console.of(streams).address())) {
            browser.open(proxy.address());
            browser.seesPart(".node .label", "filter");
            findNodes();
            eventually(() -> assertThat(BROKER.topics().uncommitted("archive", List.of("documents")))
                    .isZero());

            browser.press("#tabs [href='#stores']");
            browser.seesExactly("td.value", "[0]", "[1]", "[2]", "[3]", json);
            browser.sees("#row-count", "5 rows");
            browser.resize(1366, 600);
            browser.photograph("stores");
            browser.press("tr:last-child td.key a");
            browser.seesExactly("td.value", json);
            assertThat(browser.evaluate("document.querySelector('#query [name=key]').value"))
                    .isEqualTo("account");
            browser.back();
            browser.seesExactly("td.key .quiet", "empty");
            browser.press("tr:nth-child(4) td.key a");
            browser.seesExactly("td.value", "[3]");
            browser.back();
            browser.sees("#row-count", "5 rows");
            query("keys", "key", ".");
            browser.seesExactly("td.value", "[1]");

            proxy.queriesMayPass = new CompletableFuture<>();
            query("keys", "key", "..");
            browser.sees("#query-busy", "Waiting for the answer…");
            assertThat(browser.texts("td.value")).isEmpty();
            proxy.queriesMayPass.complete(null);
            browser.seesExactly("td.value", "[2]");

            openStore("numbered");
            browser.back();
            browser.seesExactly("td.value", "[2]");
            browser.back();
            browser.seesExactly("td.value", "[1]");

            openStore("numbered");
            query("keys", "key", "seven");
            browser.sees(
                    "#query-problem",
                    "That is no key of store numbered, whose keys are of java.lang.Long. Write it as the entries show it, or click on one of their keys.");
            browser.open(proxy.address() + "#stores/nothing");
            browser.sees("#store-name", "No such store");
            assertThat(browser.texts("#rows td, #query")).isEmpty();
        }
    }

    private static void findNodes() {
        List<String> filters = browser.texts(".node .label").stream()
                .filter(label -> label.matches("filter \\d+"))
                .toList();
        browser.type("#find", filters.get(1), Keys.ENTER);
        browser.seesExactly(".node.chosen .label", filters.get(1));
        browser.type("#find", Keys.BACK_SPACE.toString().repeat(filters.get(1).length()), "filter ", Keys.ENTER);
        browser.seesExactly(".node.chosen .label", filters.get(0));
        browser.type("#find", Keys.ENTER);
        browser.seesExactly(".node.chosen .label", filters.get(1));
        browser.seesPart("#found", "2 of ");
        browser.type("#find", "nowhere", Keys.ENTER);
        browser.sees("#found", "No match");
    }

    @Test
    void namesASlowLambdaAndPlotsTheTimeBeforeItWasOpened() throws IOException {
        BROKER.createTopic("baskets", 2);
        BROKER.createTopic("priced", 1);
        for (int i = 0; i < 40_000; i++) {
            send("baskets", "basket-" + i, "milk", 0);
        }
        KafkaStreams streams = create("pricing", Topologies.slowLambda("baskets", "priced"), Map.of());
        streams.start();
        eventually(() -> assertThat(Reply.get(streams, "/api/history").ok().get("points"))
                .hasSizeGreaterThan(1));
        open(streams);

        // Only the history can reach further back than the page.
        eventually(() -> assertThat(browser.evaluate(
                        "document.getElementById('throughput-plot').dataset.seconds > performance.now() / 1000 + 5"))
                .isEqualTo(true));
        eventually(
                () -> assertThat(browser.texts("#speed-findings li"))
                        .singleElement(STRING)
                        .matches(
                                "price takes \\d+% of the threads' time\\. \\d+% of that is in your code, at Topologies.java:\\d+\\.Show"));
        browser.seesPart("#diagnosis p", "catches up");
        browser.seesExactly(".node[data-level=WARNING] .label", "price");
        browser.sees("#keys p", "No key stands out.");
        browser.resize(1366, 900);
        browser.photograph("slow-lambda");
    }

    @Test
    void namesAHotKeyAndASlowSerde() throws IOException {
        BROKER.createTopic("visits", 4);
        BROKER.createTopic("visits-per-customer", 1);
        for (int i = 0; i < 100_000; i++) {
            send("visits", i % 5 < 3 ? "anonymous" : "customer-" + i, "home", 0);
        }
        KafkaStreams streams = create("customers", Topologies.slowSerde("visits", "visits-per-customer"), Map.of());
        streams.start();
        open(streams);

        browser.sees("#speed-findings b", "The key anonymous is hot. ");
        browser.seesExactly("#keys td.data", "anonymous");
        browser.seesPart("#speed-findings li", "of that is in serdes");
        browser.resize(1366, 900);
        browser.photograph("hot-key");
    }

    @Test
    void drawsAHundredNodesWithRatesInBothThemesAndOnAPhone() throws IOException {
        BROKER.createTopic("readings", 1);
        BROKER.createTopic("alerts", 1);
        KafkaStreams streams = create("regions", Topologies.large("readings", "alerts"), Map.of());
        streams.start();
        open(streams);
        browser.sees("#topology-size", "100 nodes");
        eventually(() -> {
            send("readings", "meter", "north", 0);
            assertThat(browser.texts(HEADLINE)).contains("Output is flowing");
            assertThat(browser.texts(".node.output.busy")).hasSize(16);
            assertThat(browser.texts("#diagnosis li b")).containsExactly("region-6 passes nothing. ");
            assertThat(browser.texts("#output-rate").get(0)).matches(".*[1-9].*/s");
        });
        assertThat(browser.evaluate("""
                        [...document.querySelectorAll('.node rect')].map(e => e.getBoundingClientRect()).filter((a, i, all) =>
                          all.some(b => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length
                        """)).as("nodes that overlap").isEqualTo(0L);
        browser.resize(1366, 1600);
        browser.photograph("large");

        Object light = browser.evaluate("getComputedStyle(document.body).backgroundColor");
        browser.prefer("dark");
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isNotEqualTo(light);
        browser.press("#diagnosis [data-node]");
        browser.sees("#node h3", "region-6");
        browser.photograph("large-dark");

        browser.resize(380, 800);
        eventually(() -> assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true));
        browser.photograph("narrow");
    }

    @Test
    void showsARestoreWithItsTimeLeft() {
        BROKER.createTopic("accounts", 1);
        BROKER.createTopic("ledger-balances-changelog", 1, Map.of("cleanup.policy", "compact"));
        for (int i = 0; i < 1000; i++) {
            send("ledger-balances-changelog", "account-" + i, "12345678 and a balance", 0);
        }
        producer.flush();
        StreamsBuilder builder = new StreamsBuilder();
        builder.table("accounts", Materialized.as(Stores.inMemoryKeyValueStore("balances")));
        KafkaStreams streams = create("ledger", builder.build(), Map.of("restore.consumer.max.poll.records", 100));
        Gate gate = new Gate();
        streams.setGlobalStateRestoreListener(gate);
        streams.start();
        try {
            open(streams);
            gate.batches.release(2);
            browser.sees("#restores td", "20%", "800 records");

            gate.batches.release(2);
            browser.sees("#restores td", "40%", "600 records");
            browser.seesPart("#diagnosis", "Restoring 1 task, about ");
        } finally {
            gate.batches.release(1000);
        }
    }

    /** Lets a restore go on one batch at a time. */
    private static final class Gate implements StateRestoreListener {
        final Semaphore batches = new Semaphore(0);

        @Override
        public void onRestoreStart(TopicPartition log, String store, long start, long end) {}

        @Override
        public void onBatchRestored(TopicPartition log, String store, long offset, long records) {
            batches.acquireUninterruptibly();
        }

        @Override
        public void onRestoreEnd(TopicPartition log, String store, long records) {}
    }

    @Test
    void namesThePartitionThatHoldsAWatermark() {
        BROKER.createTopic("clicks", 2);
        BROKER.createTopic("clicks-per-page", 1);
        KafkaStreams streams = create(
                "pages", Topologies.pages("clicks", "clicks-per-page"), Map.of("isolation.level", "read_committed"));
        try (var undecided = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        BROKER.bootstrapServers(),
                        "transactional.id",
                        "undecided",
                        "transaction.timeout.ms",
                        300_000),
                new StringSerializer(),
                new StringSerializer())) {
            undecided.initTransactions();
            var unused = producer.send(new ProducerRecord<>("clicks", 1, START_MS, "ada", "home"));
            unused = producer.send(new ProducerRecord<>("clicks", 0, START_MS + 600_000, "bob", "home"));
            producer.flush();
            undecided.beginTransaction();
            unused = undecided.send(new ProducerRecord<>("clicks", 1, START_MS + 1_000, "ada", "home"));
            undecided.flush();
            streams.start();
            open(streams);

            browser.sees(HEADLINE, "Event time is held back by clicks-1");
            browser.sees("#watermarks td", "2026-01-01 00:00:00", "clicks-1");
            undecided.abortTransaction();
        }
    }

    @Test
    void saysSoWhenNoBrokerAnswers() throws IOException {
        try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            KafkaStreams streams = create(
                    "alone",
                    Topologies.payments("in", "out"),
                    Map.of("bootstrap.servers", "127.0.0.1:" + mute.getLocalPort()));
            streams.start();
            open(streams);

            browser.sees(HEADLINE, "No broker answers");
        }
    }
}
