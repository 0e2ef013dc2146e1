package io.millrace.conformance.interpreter;

import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Counts in windows and in sessions, and sends each count under its store's name. Each engine has its own copy. */
public final class WindowCounter {
    private WindowCounter() {}

    /** For a caller in another class loader, to which this engine's types are foreign. */
    public static AutoCloseable start(String in, String out, Properties settings) {
        KafkaStreams streams = new KafkaStreams(topology(in, out), settings);
        streams.start();
        return () ->
                streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    public static Topology topology(String in, String out) {
        StreamsBuilder builder = new StreamsBuilder();
        KGroupedStream<String, String> events =
                builder.<String, String>stream(in).groupByKey();
        events.windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(1)))
                .count(Materialized.as("windows"))
                .toStream((window, count) -> "windows")
                .mapValues(Object::toString)
                .to(out);
        events.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofSeconds(1)))
                .count(Materialized.as("sessions"))
                .toStream((session, count) -> "sessions")
                .filter((store, count) -> count != null)
                .mapValues(Object::toString)
                .to(out);
        return builder.build();
    }
}
