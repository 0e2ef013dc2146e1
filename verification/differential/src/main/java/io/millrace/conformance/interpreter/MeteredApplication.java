package io.millrace.conformance.interpreter;

import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;

/** Starts an application that has a metric of every kind. It reads the topics "in" and "global", and writes "out". */
public final class MeteredApplication implements Function<Map<String, String>, AutoCloseable> {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @Override
    public AutoCloseable apply(Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        properties.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        properties.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        KafkaStreams streams = new KafkaStreams(topology(), properties);
        streams.start();
        return streams;
    }

    static Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable("global", Materialized.as("global-store"));
        KStream<String, String> in = builder.stream("in");
        KGroupedStream<String, String> grouped = in.groupByKey();
        grouped.count(Materialized.as("kv"))
                .suppress(Suppressed.<String>untilTimeLimit(MINUTE, Suppressed.BufferConfig.unbounded())
                        .withName("held"));
        grouped.count(Materialized.as(Stores.inMemoryKeyValueStore("kv-memory")));
        grouped.count(Materialized.as(Stores.lruMap("kv-lru", 10)));
        grouped.count(Materialized.as(Stores.persistentVersionedKeyValueStore("versioned", MINUTE)));
        TimeWindows windows = TimeWindows.ofSizeWithNoGrace(MINUTE);
        grouped.windowedBy(windows).count(Materialized.as("window"));
        grouped.windowedBy(windows)
                .count(Materialized.as(Stores.inMemoryWindowStore("window-memory", MINUTE, MINUTE, false)));
        SessionWindows sessions = SessionWindows.ofInactivityGapWithNoGrace(MINUTE);
        grouped.windowedBy(sessions).count(Materialized.as("session"));
        grouped.windowedBy(sessions).count(Materialized.as(Stores.inMemorySessionStore("session-memory", MINUTE)));
        in.process(OwnSensors::new).to("out");
        return builder.build();
    }

    @SuppressWarnings("NullAway.Init") // The engine calls init() before process().
    private static final class OwnSensors implements Processor<String, String, String, String> {
        private ProcessorContext<String, String> context;
        private Sensor sensor;

        @Override
        public void init(ProcessorContext<String, String> context) {
            this.context = context;
            sensor = context.metrics()
                    .addLatencyRateTotalSensor("own", "thing", "call", Sensor.RecordingLevel.INFO, "colour", "red");
            context.metrics().addRateTotalSensor("own", "thing", "peek", Sensor.RecordingLevel.DEBUG);
        }

        @Override
        public void process(Record<String, String> record) {
            sensor.record(7);
            context.forward(record);
        }
    }
}
