package io.millrace.conformance.broker;

import java.io.IOException;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;

/** The counting application as a process of its own. It ends when its parent does. */
public final class CountingProcess {
    private CountingProcess() {}

    /** Takes the input topic, the output topic, and settings as name=value. */
    public static void main(String[] args) throws IOException {
        Properties settings = new Properties();
        Stream.of(args)
                .skip(2)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> settings.put(setting[0], setting[1]));
        try (KafkaStreams streams = new KafkaStreams(counting(args[0], args[1]), settings)) {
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
