package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ManyClocksTest {
    /** More clocks than would fit into the metadata of an offset. */
    private static final int GROUPINGS = 130;

    private static final Duration MINUTE = Duration.ofMinutes(1);

    @RegisterExtension
    final Scene scene = new Scene();

    @Test
    void everyOneOfManyWindowedGroupingsOfAStreamGivesItsFinalResult() {
        // Its hundreds of topics would slow down the tests that follow.
        scene.startOwnBroker(Map.of());
        scene.topics(1);
        long startMs = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
        scene.feed(List.of(
                new ProducerRecord<>(scene.in, 0, startMs, "key", "counted"),
                new ProducerRecord<>(scene.in, 0, startMs, "key", "counted"),
                new ProducerRecord<>(scene.in, 0, startMs + 2 * MINUTE.toMillis(), "key", "later")));
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> in = builder.stream(scene.in);
        List<String> names =
                IntStream.range(0, GROUPINGS).mapToObj(i -> "g" + i).toList();
        for (String name : names) {
            in.groupBy((key, value) -> name, Grouped.as(name))
                    .windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE))
                    .emitStrategy(EmitStrategy.onWindowClose())
                    .count(Materialized.<String, Long>as(Stores.inMemoryWindowStore(name, MINUTE, MINUTE, false))
                            .withLoggingDisabled())
                    .toStream()
                    .map((window, count) -> KeyValue.pair(window.key(), window.key() + "=" + count))
                    .to(scene.out);
        }

        scene.start(builder.build(), "a");

        scene.awaitDrained();
        eventually(() -> assertThat(scene.output())
                .extracting(ConsumerRecord::value)
                .containsExactlyInAnyOrderElementsOf(
                        names.stream().map(name -> name + "=2").toList()));
    }
}
