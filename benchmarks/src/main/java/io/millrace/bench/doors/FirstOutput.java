package io.millrace.bench.doors;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;

/** A new application in a new JVM, up to its first result. The small one keeps no state, and the large one counts. */
final class FirstOutput {
    private FirstOutput() {}

    static void measure(Visit visit) {
        Visit.Moment start = Visit.Moment.now();
        var builder = new StreamsBuilder();
        // Whichever partition comes first, its first result is 1.
        KStream<String, String> events = builder.stream(visit.size.eventsTopic());
        KStream<String, Long> results = visit.size == Size.SMALL
                ? events.mapValues(rowKey -> 1L)
                : events.groupByKey()
                        .count(Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("counts")
                                .withCachingDisabled())
                        .toStream();
        var first = new CompletableFuture<Long>();
        results.foreach((key, count) -> first.complete(count));

        try (var streams = new KafkaStreams(builder.build(), visit.settings())) {
            streams.start();
            Visit.await(streams, first::isDone);
            visit.record("up to the first result", 1, start, first.join());
        }
    }
}
