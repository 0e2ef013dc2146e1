package io.millrace.dsl;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys of windowed results where no key serde is named. */
class DefaultSerdesTest {
    private static final Duration TEN = Duration.ofMillis(10);

    @AutoClose
    private final App app = new App();

    /** Writes any object as its text. */
    public static final class AnySerde extends Serdes.WrapperSerde<Object> {
        public AnySerde() {
            super(new AnySerializer<>(), (topic, bytes) -> new String(bytes, StandardCharsets.UTF_8));
        }
    }

    private static final class AnySerializer<T> implements Serializer<T> {
        @Override
        public byte[] serialize(String topic, T data) {
            return data.toString().getBytes(StandardCharsets.UTF_8);
        }
    }

    private static KTable<Windowed<String>, Long> finalCounts(KGroupedStream<String, String> groups, String windows) {
        KTable<Windowed<String>, Long> counts = switch (windows) {
            case "tumbling" ->
                groups.windowedBy(TimeWindows.ofSizeWithNoGrace(TEN)).count();
            case "sliding" ->
                groups.windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(TEN))
                        .count();
            default ->
                groups.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(TEN))
                        .count();
        };
        return counts.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())
                .withName("held"));
    }

    private static List<String> keysIn(App app, String topic) {
        return app
                .driver()
                .createOutputTopic(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
                .readKeyValuesToList()
                .stream()
                .map(record -> HexFormat.of().formatHex(record.key))
                .toList();
    }

    private static void play(App app) {
        app.send("in", "a", "v", 20).send("in", "a", "v", 20).send("in", "z", "v", 99);
    }

    @ParameterizedTest
    @CsvSource({"tumbling,[a@20/30]=2", "sliding,[a@10/20]=2", "session,[a@20/20]=2"})
    void finalResultsNeedNoSerdes(String windows, String result) {
        app.settings.put("millrace.test.restart.after.each.record", "true");
        app.watch(finalCounts(app.stream("in").groupByKey(), windows));

        play(app);

        assertThat(app.seen).containsExactly(result);
    }

    @ParameterizedTest
    @CsvSource({"out", "app-held-store-changelog", "app-hop-repartition"})
    void topicsHaveTheBytesThatANamedSerdeGives(String topic) {
        try (App named = new App()) {
            for (App each : List.of(app, named)) {
                Serde<String> keys = each == named ? Serdes.String() : null;
                finalCounts(each.stream("in").groupByKey(Grouped.with(keys, null)), "tumbling")
                        .toStream()
                        .repartition(Repartitioned.<Windowed<String>, Long>as("hop")
                                .withKeySerde(
                                        keys == null ? null : WindowedSerdes.timeWindowedSerdeFrom(String.class, 10)))
                        .to("out");
                play(each);
            }

            assertThat(keysIn(app, topic)).contains("610000000000000014").isEqualTo(keysIn(named, topic));
        }
    }

    @Test
    void aDefaultSerdeThatTakesWindowedKeysGetsThemWhole() {
        app.settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, AnySerde.class);
        finalCounts(app.stream("in").groupByKey(), "tumbling").toStream().to("out");

        play(app);

        String whole = HexFormat.of().formatHex("[a@20/30]".getBytes(StandardCharsets.UTF_8));
        assertThat(keysIn(app, "out")).containsExactly(whole);
        assertThat(keysIn(app, "app-held-store-changelog")).startsWith(whole);
    }
}
