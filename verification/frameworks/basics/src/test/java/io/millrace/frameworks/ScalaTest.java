package io.millrace.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.scala.StreamsBuilder;
import org.apache.kafka.streams.scala.kstream.Consumed;
import org.apache.kafka.streams.scala.kstream.Grouped;
import org.apache.kafka.streams.scala.kstream.Materialized;
import org.apache.kafka.streams.scala.kstream.Produced;
import org.junit.jupiter.api.Test;

/** The Scala DSL, with its implicit arguments written out. Its counts reach into the table for the key's serde. */
@SuppressWarnings("deprecation") // Apache has deprecated it, and applications still use it.
class ScalaTest {
    private static final Serde<String> TEXT = Serdes.String();
    private static final Serde<Object> COUNT = org.apache.kafka.streams.scala.serialization.Serdes.longSerde();

    @Test
    void streamsWindowsAndTablesAreCounted() {
        var builder = new StreamsBuilder(new org.apache.kafka.streams.StreamsBuilder());
        var words = builder.stream("words", Consumed.with(TEXT, TEXT))
                .groupBy((key, word) -> word, Grouped.with(TEXT, TEXT));
        var totals = words.count(Materialized.with(TEXT, COUNT));
        totals.toStream().to("totals", Produced.with(TEXT, COUNT));
        totals.groupBy((word, total) -> new scala.Tuple2<>(total.toString(), word), Grouped.with(TEXT, TEXT))
                .count(Materialized.with(TEXT, COUNT))
                .toStream()
                .to("words-by-total", Produced.with(TEXT, COUNT));
        words.windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(10)))
                .count(Materialized.with(TEXT, COUNT))
                .toStream(
                        (window, count) -> window.key() + "@" + window.window().start())
                .to("windows", Produced.with(TEXT, COUNT));

        try (var driver = new TopologyTestDriver(builder.build())) {
            var in = driver.createInputTopic("words", new StringSerializer(), new StringSerializer());
            in.pipeInput("k", "to", 1);
            in.pipeInput("k", "be", 2);
            in.pipeInput("k", "to", 11);

            assertThat(counts(driver, "totals")).isEqualTo(Map.of("to", 2L, "be", 1L));
            assertThat(counts(driver, "words-by-total")).isEqualTo(Map.of("1", 1L, "2", 1L));
            assertThat(counts(driver, "windows")).isEqualTo(Map.of("to@0", 1L, "be@0", 1L, "to@10", 1L));
        }
    }

    private static Map<String, Long> counts(TopologyTestDriver driver, String topic) {
        return driver.createOutputTopic(topic, new StringDeserializer(), new LongDeserializer())
                .readKeyValuesToMap();
    }
}
