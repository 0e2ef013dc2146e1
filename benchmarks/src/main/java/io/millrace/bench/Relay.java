package io.millrace.bench;

import io.millrace.bench.workload.Ports;
import java.io.IOException;
import java.util.HashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;

/**
 * The measured JVM of {@code ./bench latency}, whose job names the guarantee as its workload. It regroups numbered
 * records through repartition topics, and answers each with its number and its group's count. It runs until killed.
 */
final class Relay {
    static final int GROUPS = 1_000;

    /** The system property that holds the number of repartitions. */
    static final String HOPS = "bench.hops";

    private Relay() {}

    public static void main(String[] arguments) throws IOException {
        Job job = Job.accept(arguments);
        var text = Serdes.String();
        var builder = new StreamsBuilder();
        group(builder.stream(Ports.LEFT, Consumed.with(text, text)), Integer.getInteger(HOPS))
                .aggregate(
                        () -> "0 0",
                        (group, number, answer) -> number + " " + (countOf(answer) + 1),
                        Materialized.with(text, text))
                .toStream()
                .to(Ports.OUTPUT, Produced.with(text, text));
        var settings = new HashMap<>(Guarantee.valueOf(job.workload()).settings());
        settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0");
        new KafkaStreams(builder.build(), StreamsSettings.of(job, settings)).start();
        while (true) {
            LockSupport.park();
        }
    }

    private static KGroupedStream<String, String> group(KStream<String, String> input, int hops) {
        var text = Serdes.String();
        if (hops == 0) {
            return input.groupByKey(Grouped.with(text, text));
        }
        KStream<String, String> stream = input;
        for (int hop = 1; hop < hops; hop++) {
            stream = stream.selectKey((key, number) -> key + "'").repartition(Repartitioned.with(text, text));
        }
        return stream.groupBy((key, number) -> groupOf(Integer.parseInt(number)), Grouped.with(text, text));
    }

    /** Without a hop, the input must already be keyed by group. */
    static String inputKey(int number, int hops) {
        return hops == 0 ? groupOf(number) : Integer.toString(number);
    }

    private static String groupOf(int number) {
        return "group-" + number % GROUPS;
    }

    static int numberOf(String answer) {
        return Integer.parseInt(answer, 0, answer.indexOf(' '), 10);
    }

    static int countOf(String answer) {
        return Integer.parseInt(answer.substring(answer.indexOf(' ') + 1));
    }
}
