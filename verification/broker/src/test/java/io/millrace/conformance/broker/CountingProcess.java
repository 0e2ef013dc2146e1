package io.millrace.conformance.broker;

import java.io.IOException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;

/** The counting application as a process of its own. It ends when its parent does. */
public final class CountingProcess {
    private CountingProcess() {}

    public static void main(String[] args) throws IOException {
        try (KafkaStreams streams = new KafkaStreams(counting(args[0], args[1]), Processes.settingsOf(args))) {
            streams.start();
            System.in.readAllBytes();
        }
    }

    /** Counts equal values, which takes a repartition. */
    static Topology counting(String in, String out) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(in)
                .groupBy((key, word) -> word)
                .count(Materialized.as("counts"))
                .toStream()
                .mapValues(count -> count.toString())
                .to(out);
        return builder.build();
    }
}
