package io.millrace.simulation.flow;

import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

/** An input topic. */
record Source(String topic, boolean uniqueKeys, long disorderMs) implements Flow {
    @Override
    public KStream<String, String> build(StreamsBuilder builder) {
        return builder.stream(topic);
    }

    @Override
    public List<Item> compute(Batch batch) {
        return batch.topics().getOrDefault(topic, List.of());
    }

    @Override
    public List<Flow> inputs() {
        return List.of();
    }
}
