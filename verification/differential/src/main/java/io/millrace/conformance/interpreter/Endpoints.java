package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Option;
import java.util.regex.Pattern;
import org.apache.kafka.streams.processor.RecordContext;
import org.apache.kafka.streams.processor.TopicNameExtractor;

/** The topics at a scenario's edges, which the DSL and plain topologies name alike. */
final class Endpoints {
    private Endpoints() {}

    static Pattern pattern(UserCode source) {
        return Pattern.compile(source.node().topics().get(0) + "(-b)?");
    }

    /** Sinks that share a topic show the order in which an engine visits its nodes. */
    static String outputTopic(UserCode sink) {
        return sink.get(Option.SHARED_TOPIC) ? "out" : "out" + sink.node().id();
    }

    static TopicNameExtractor<Object, Object> dynamicTopic(UserCode sink) {
        return new TopicNameExtractor<>() {
            @Override
            public String extract(Object key, Object value, RecordContext context) {
                sink.observe("routing from " + context.topic() + " @" + context.timestamp() + " "
                        + Text.of(context.headers()));
                return outputTopic(sink) + "-" + sink.dice(key, value).nextInt(2);
            }

            // The description of the topology holds this text.
            @Override
            public String toString() {
                return "router";
            }
        };
    }
}
