package io.millrace.simulation.flow;

import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

/** An input topic. */
record Source(String topic, boolean uniqueKeys, long disorderMs) implements Flow {
    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        return builder.<String, String>stream(topic).filterNot((key, value) -> value.equals(Item.NOISE));
    }

    @Override
    public List<Item> compute(Audit audit) {
        return audit.sentTo(topic);
    }

    @Override
    public List<Flow> inputs() {
        return List.of();
    }
}
