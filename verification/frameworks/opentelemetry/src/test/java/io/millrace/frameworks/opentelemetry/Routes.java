package io.millrace.frameworks.opentelemetry;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;

/** An application that sends each value along every path on which it can wait, and writes it under the name of the path. */
final class Routes {
    static final List<String> NAMES = List.of("copy", "cache", "suppress", "unmatched", "grace", "punctuator");

    private static final Duration WAIT = Duration.ofSeconds(1);

    private Routes() {}

    /** Runs one instance for each guarantee that is named after the broker and the directory, until its input ends. */
    public static void main(String[] arguments) throws IOException {
        List<KafkaStreams> instances = Arrays.stream(arguments)
                .skip(2)
                .map(guarantee -> start(guarantee, guarantee, arguments[0], Path.of(arguments[1])))
                .toList();
        System.in.readAllBytes();
        instances.forEach(KafkaStreams::close);
    }

    static KafkaStreams start(String id, String guarantee, String servers, Path state) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "application.id",
                id,
                "bootstrap.servers",
                servers,
                "state.dir",
                state.toString(),
                "commit.interval.ms",
                100,
                "default.key.serde",
                Serdes.StringSerde.class,
                "default.value.serde",
                Serdes.StringSerde.class));
        if (!guarantee.equals("default")) {
            settings.put("processing.guarantee", guarantee);
        }
        var streams = new KafkaStreams(topology(id), new StreamsConfig(settings));
        streams.start();
        return streams;
    }

    private static Topology topology(String id) {
        var builder = new StreamsBuilder();
        KStream<String, String> in = builder.stream(id + "-in");
        var table = builder.<String, String>table(
                id + "-table", Materialized.as(Stores.persistentVersionedKeyValueStore("table", Duration.ofHours(1))));
        Map<String, KStream<?, String>> routes = Map.of(
                "copy", in,
                "cache",
                        in.process(Bare::new)
                                .groupBy((key, value) -> value)
                                .reduce((first, last) -> last)
                                .toStream(),
                "suppress",
                        in.groupByKey()
                                .windowedBy(TimeWindows.ofSizeWithNoGrace(WAIT))
                                .reduce((first, last) -> last)
                                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                                .toStream(),
                "unmatched",
                        in.leftJoin(
                                builder.<String, String>stream(id + "-right"),
                                (left, right) -> left,
                                JoinWindows.ofTimeDifferenceWithNoGrace(WAIT)),
                "grace",
                        in.leftJoin(
                                table,
                                (left, right) -> left,
                                Joined.<String, String, String>as("grace").withGracePeriod(WAIT)),
                "punctuator", in.process(Batcher::new));
        NAMES.forEach(name -> routes.get(name).selectKey((key, value) -> name).to(id + "-out"));
        return builder.build();
    }

    /** Drops the headers. */
    private static final class Bare extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            context().forward(new Record<>(record.key(), record.value(), record.timestamp()));
        }
    }

    private static final class Batcher implements Processor<String, String, String, String> {
        private final List<Record<String, String>> batch = new ArrayList<>();

        @Override
        public void init(ProcessorContext<String, String> context) {
            context.schedule(WAIT, PunctuationType.WALL_CLOCK_TIME, nowMs -> {
                batch.forEach(context::forward);
                batch.clear();
            });
        }

        @Override
        public void process(Record<String, String> record) {
            batch.add(record);
        }
    }
}
