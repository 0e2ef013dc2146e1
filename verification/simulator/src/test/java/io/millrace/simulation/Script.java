package io.millrace.simulation;

import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;

/** An application, and what it is sent. */
interface Script {
    /** Returns what the {@link Oracle} is to check at each commit. */
    List<Expectation> build(StreamsBuilder builder);

    Feed feed(World world);
}
