package io.millrace.simulation.flow;

import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

/** A topic that the application writes with {@code to}, and reads with {@code stream}. */
record OwnTopic(Flow input, String topic) implements Flow {
    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        input.build(builder, taps).to(topic);
        return builder.stream(topic);
    }

    @Override
    public List<Item> compute(Audit audit) {
        return input.compute(audit);
    }

    @Override
    public List<Flow> inputs() {
        return List.of(input);
    }

    @Override
    public boolean isRekeyed() {
        return false;
    }

    @Override
    public long aheadMs() {
        return 0;
    }
}
