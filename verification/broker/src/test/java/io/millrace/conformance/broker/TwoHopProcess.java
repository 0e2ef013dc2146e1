package io.millrace.conformance.broker;

import java.io.IOException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/** An application with two repartitions in a row, as a process of its own. It ends when its parent does. */
public final class TwoHopProcess {
    static final String SUM = "sum";

    private TwoHopProcess() {}

    public static void main(String[] args) throws IOException {
        try (KafkaStreams streams = new KafkaStreams(countsAndTheirSum(args[0], args[1]), Processes.settingsOf(args))) {
            streams.start();
            System.in.readAllBytes();
        }
    }

    static Topology countsAndTheirSum(String in, String out) {
        StreamsBuilder builder = new StreamsBuilder();
        KTable<String, Long> counts =
                builder.<String, String>stream(in).groupBy((key, word) -> word).count(Materialized.as("counts"));
        KTable<String, Long> sum = counts.groupBy(
                        (word, count) -> KeyValue.pair(SUM, count), Grouped.with(Serdes.String(), Serdes.Long()))
                .reduce(Long::sum, (total, count) -> total - count, Materialized.as("sum"));
        counts.toStream()
                .merge(sum.toStream())
                .mapValues(count -> count.toString())
                .to(out);
        return builder.build();
    }
}
