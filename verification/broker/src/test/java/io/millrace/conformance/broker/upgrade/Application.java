package io.millrace.conformance.broker.upgrade;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** What runs before and after the upgrade. A change to its topology needs a new capture. */
public final class Application {
    static final String EVENTS = "events";
    static final String QUESTIONS = "questions";
    static final String ANSWERS = "answers";
    static final String OUTPUT = "out";
    static final String LATE = "late";
    static final int PARTITIONS = 2;

    /** The value of an event that is not counted. A process that is to be killed stops there. */
    static final String STALL = "stall";

    private static final String UNLOGGED = "unlogged";

    private Application() {}

    /** Takes the ending, the brokers and the state directory, and closes when its standard input ends. */
    public static void main(String[] arguments) throws IOException {
        Ending ending = Ending.valueOf(arguments[0]);
        Runnable stall = () -> {
            while (true) {
                LockSupport.park();
            }
        };
        try (var streams =
                new KafkaStreams(topology(ending, stall), settings(ending, arguments[1], Path.of(arguments[2])))) {
            streams.start();
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    static Properties settings(Ending ending, String bootstrapServers, Path stateDirectory) {
        var settings = new Properties();
        settings.put("application.id", ending.applicationId());
        settings.put("bootstrap.servers", bootstrapServers);
        settings.put("state.dir", stateDirectory.toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("commit.interval.ms", 200);
        settings.put("session.timeout.ms", 6_000);
        // Every update is a result.
        settings.put("statestore.cache.max.bytes", 0);
        settings.put("millrace.late.records.topic", ending.topic(LATE));
        if (ending.exactlyOnce) {
            settings.put("processing.guarantee", "exactly_once_v2");
        }
        return settings;
    }

    /** An event's value is its group. Each result's key starts with the branch that it comes from. */
    static Topology topology(Ending ending, Runnable onStall) {
        String output = ending.topic(OUTPUT);
        var windows = TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(10));
        var builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(UNLOGGED), Serdes.String(), Serdes.Long())
                        .withLoggingDisabled());
        KStream<String, String> events = builder.<String, String>stream(ending.topic(EVENTS))
                .peek((key, group) -> {
                    if (group.equals(STALL)) {
                        onStall.run();
                    }
                })
                .filterNot((key, group) -> group.equals(STALL));

        events.groupByKey()
                .count(Materialized.as("counts"))
                .toStream()
                .map((key, count) -> KeyValue.pair("count/" + key, count.toString()))
                .to(output);
        events.process(UnloggedCount::new, UNLOGGED).to(output);
        events.groupBy((key, group) -> group, Grouped.as("by-group"))
                .windowedBy(windows)
                .emitStrategy(EmitStrategy.onWindowClose())
                .count(Materialized.as("closing"))
                .toStream()
                .map((window, count) -> result("closed", window, count))
                .to(output);
        events.groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                .windowedBy(windows)
                .count(Materialized.as("windows"))
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())
                        .withName("finals"))
                .toStream()
                .map((window, count) -> result("suppressed", window, count))
                .to(output);
        builder.<String, String>stream(ending.topic(QUESTIONS))
                .leftJoin(
                        builder.<String, String>stream(ending.topic(ANSWERS)),
                        (question, answer) -> question + ":" + answer,
                        JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(5)),
                        StreamJoined.as("pairs"))
                .selectKey((key, pair) -> "joined/" + key)
                .to(output);
        return builder.build();
    }

    private static KeyValue<String, String> result(String branch, Windowed<String> window, Long count) {
        return KeyValue.pair(branch + "/" + window.key(), window.window().start() / 1_000 + "s:" + count);
    }

    private static final class UnloggedCount extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            KeyValueStore<String, Long> counts = context().getStateStore(UNLOGGED);
            long count = Objects.requireNonNullElse(counts.get(record.key()), 0L) + 1;
            counts.put(record.key(), count);
            context().forward(record.withKey("unlogged/" + record.key()).withValue(Long.toString(count)));
        }
    }
}
