package io.millrace.simulation.flow;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

record Merge(Flow left, Flow right) implements Flow {
    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        return left.build(builder, taps).merge(right.build(builder, taps));
    }

    @Override
    public List<Item> compute(Audit audit) {
        return Stream.concat(left.compute(audit).stream(), right.compute(audit).stream())
                .toList();
    }

    @Override
    public List<Flow> inputs() {
        return List.of(left, right);
    }
}
