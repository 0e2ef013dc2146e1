package io.millrace.examples.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the snippets of docs/manual/guide.md and README.md, and holds their text to this file's. */
class GuideTest {
    private static final Pattern SNIPPET = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);

    private final StreamsBuilder builder = new StreamsBuilder();
    private final Properties settings = new Properties();

    @BeforeEach
    void configure(@TempDir Path directory) {
        settings.put("state.dir", directory.toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
    }

    @Test
    void everySnippetIsCodeOfThisFile() throws IOException {
        String source = squeezed(Files.readString(Path.of("src/test/java/io/millrace/examples/guide/GuideTest.java")));
        StringBuilder pages = new StringBuilder(Files.readString(Path.of("../docs/manual/guide.md")));
        try (var topLevel = Files.newDirectoryStream(Path.of(".."), "*.md")) {
            for (Path page : topLevel) {
                pages.append(Files.readString(page));
            }
        }
        assertThat(SNIPPET.matcher(pages).results())
                .isNotEmpty()
                .allSatisfy(snippet -> assertThat(source).contains(squeezed(snippet.group(1))));
    }

    @Test
    void wordsAreCounted() {
        builder.stream("lines", Consumed.with(Serdes.String(), Serdes.String()))
                .flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
                .count(Materialized.as("counts"))
                .toStream()
                .to("word-counts", Produced.with(Serdes.String(), Serdes.Long()));

        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            var lines = driver.createInputTopic("lines", new StringSerializer(), new StringSerializer());
            lines.pipeInput("to be or not to be");

            assertThat(driver.<String, Long>getKeyValueStore("counts").get("be"))
                    .isEqualTo(2L);
        }
    }

    @Test
    void aUserWhoMovesLeavesTheOldCity() {
        KTable<String, String> cityByUser = builder.table("users");
        cityByUser
                .groupBy((user, city) -> KeyValue.pair(city, user))
                .count()
                .toStream()
                .to("residents", Produced.valueSerde(Serdes.Long()));

        assertThat(run("residents", new LongDeserializer(), "users ann Oslo 0", "users ann Rome 1"))
                .containsExactly("Oslo=1", "Oslo=0", "Rome=1");
    }

    @Test
    void aMinuteIsReportedOnceItsGraceHasPassed() {
        builder.<String, String>stream("clicks")
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofSeconds(10)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream(
                        (window, count) -> window.key() + "@" + window.window().startTime())
                .to("clicks-per-minute", Produced.valueSerde(Serdes.Long()));

        assertThat(run(
                        "clicks-per-minute",
                        new LongDeserializer(),
                        "clicks home x 1",
                        "clicks home x 65",
                        "clicks home x 2",
                        "clicks home x 71"))
                .containsExactly("home@1970-01-01T00:00:00Z=2");
    }

    @Test
    void anOrderIsUnpaidOnceItsWindowHasClosed() {
        KStream<String, String> orders = builder.stream("orders");
        KStream<String, String> payments = builder.stream("payments");
        orders.leftJoin(
                        payments,
                        (order, payment) -> order + (payment == null ? " is unpaid" : " is paid"),
                        JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofMinutes(5)))
                .to("order-status");

        assertThat(run(
                        "order-status",
                        new StringDeserializer(),
                        "orders 1 tea 0",
                        "orders 2 jam 0",
                        "payments 1 card 60",
                        "payments 3 card 400"))
                .containsExactly("1=tea is paid", "2=jam is unpaid");
    }

    @Test
    void onlyTheFirstRecordOfAKeyPasses() {
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("seen"), Serdes.String(), Serdes.String()));
        builder.<String, String>stream("events").process(FirstOnly::new, "seen").to("first-events");

        assertThat(run("first-events", new StringDeserializer(), "events a 1 0", "events a 2 1", "events b 3 2"))
                .containsExactly("a=1", "b=3");
    }

    static final class FirstOnly extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            KeyValueStore<String, String> seen = context().getStateStore("seen");
            if (seen.putIfAbsent(record.key(), record.value()) == null) {
                context().forward(record);
            }
        }
    }

    /** Each input is a topic, a key, a value and a time in seconds. */
    private <V> List<String> run(String output, Deserializer<V> values, String... inputs) {
        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            for (String input : inputs) {
                String[] parts = input.split(" ", -1);
                driver.createInputTopic(parts[0], new StringSerializer(), new StringSerializer())
                        .pipeInput(parts[1], parts[2], Long.parseLong(parts[3]) * 1_000);
            }
            return driver.createOutputTopic(output, new StringDeserializer(), values).readKeyValuesToList().stream()
                    .map(record -> record.key + "=" + record.value)
                    .toList();
        }
    }

    /** The formatter and a page break lines in different places. */
    private static String squeezed(String code) {
        return code.replaceAll("\\s", "");
    }
}
