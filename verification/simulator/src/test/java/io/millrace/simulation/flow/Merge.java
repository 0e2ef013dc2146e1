package io.millrace.simulation.flow;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

record Merge(Flow left, Flow right) implements Flow {
    @Override
    public KStream<String, String> build(StreamsBuilder builder) {
        return left.build(builder).merge(right.build(builder));
    }

    @Override
    public List<Item> compute(Batch batch) {
        return Stream.concat(left.compute(batch).stream(), right.compute(batch).stream())
                .toList();
    }

    @Override
    public List<Flow> inputs() {
        return List.of(left, right);
    }
}
