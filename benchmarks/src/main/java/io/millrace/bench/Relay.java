package io.millrace.bench;

import io.millrace.bench.workload.Ports;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/**
 * The measured JVM of {@code ./bench latency}, whose job names the guarantee as its workload. It regroups numbered
 * records through a repartition topic, and answers each with its number and its group's count. It runs until killed.
 */
final class Relay {
    static final int GROUPS = 1_000;

    private Relay() {}

    public static void main(String[] arguments) throws IOException {
        Job job = Job.accept(arguments);
        var text = Serdes.String();
        var builder = new StreamsBuilder();
        builder.stream(Ports.LEFT, Consumed.with(text, text))
                .groupBy((key, number) -> "group-" + Integer.parseInt(number) % GROUPS, Grouped.with(text, text))
                .aggregate(
                        () -> "0 0",
                        (group, number, answer) -> number + " " + (countOf(answer) + 1),
                        Materialized.with(text, text))
                .toStream()
                .to(Ports.OUTPUT, Produced.with(text, text));
        Map<String, String> settings = Map.of(
                StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                job.workload(),
                StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG,
                "0");
        new KafkaStreams(builder.build(), StreamsSettings.of(job, settings)).start();
        while (true) {
            LockSupport.park();
        }
    }

    static int numberOf(String answer) {
        return Integer.parseInt(answer, 0, answer.indexOf(' '), 10);
    }

    static int countOf(String answer) {
        return Integer.parseInt(answer.substring(answer.indexOf(' ') + 1));
    }
}
