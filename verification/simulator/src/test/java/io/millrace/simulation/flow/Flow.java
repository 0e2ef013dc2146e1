package io.millrace.simulation.flow;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

/** A stream, given twice: in the DSL, and as plain Java that knows nothing of order, tasks or watermarks. */
public interface Flow {
    KStream<String, String> build(StreamsBuilder builder);

    List<Item> compute(Batch batch);

    List<Flow> inputs();

    /** How far a timestamp could be behind an earlier one, if the application had a single partition. */
    default long disorderMs() {
        return disorderOf(inputs());
    }

    /** Of streams that meet. What waits in one of them stays there for as long as all its own input is quiet. */
    static long disorderOf(List<Flow> flows) {
        long mostMs = flows.stream().mapToLong(Flow::disorderMs).max().orElseThrow();
        boolean strands = flows.size() > 1 && flows.stream().anyMatch(flow -> flow.waitsInARow() > 0);
        return strands ? Math.max(mostMs, Input.SPAN_MS) : mostMs;
    }

    /** Whether this operator keeps results back until time has passed. */
    default boolean waits() {
        return false;
    }

    /** The most operators that wait on one path from an input to here. */
    default int waitsInARow() {
        return (waits() ? 1 : 0)
                + inputs().stream().mapToInt(Flow::waitsInARow).max().orElse(0);
    }

    /** This and all that leads to it. */
    default Stream<Flow> parts() {
        return Stream.concat(Stream.of(this), inputs().stream().flatMap(Flow::parts));
    }

    /** What this operator is, without its figures. */
    default String kind() {
        return getClass().getSimpleName();
    }
}
