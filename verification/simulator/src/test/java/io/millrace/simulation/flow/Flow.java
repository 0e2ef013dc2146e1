package io.millrace.simulation.flow;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

/** A stream, given twice: in the DSL, and as plain Java that knows nothing of tasks or watermarks. */
public interface Flow {
    KStream<String, String> build(StreamsBuilder builder, Taps taps);

    /** What this stream must and may have held so far. An operator that depends on time tells the audit where it has erred. */
    List<Item> compute(Audit audit);

    List<Flow> inputs();

    /** How far a timestamp that is in order can be behind an earlier one. The time for which it was held does not count. */
    default long disorderMs() {
        return disorderOf(inputs());
    }

    /** Of streams that meet. */
    static long disorderOf(List<Flow> flows) {
        return flows.stream().mapToLong(Flow::disorderMs).max().orElseThrow()
                + (flows.size() > 1 ? flows.stream().mapToLong(Flow::shiftsMs).sum() : 0);
    }

    /** By how much the user's processors have moved timestamps, at most. */
    default long shiftsMs() {
        return inputs().stream().mapToLong(Flow::shiftsMs).sum();
    }

    /** How far they have moved timestamps forward since the records were last in a topic, at most. */
    default long aheadMs() {
        return inputs().stream().mapToLong(Flow::aheadMs).max().orElse(0);
    }

    /** For how much event time this operator keeps a result back. */
    default long holdsMs() {
        return 0;
    }

    default boolean waits() {
        return holdsMs() > 0;
    }

    /** Whether it is a user's processor, which has no grace period that the engine knows of. */
    default boolean goesByStreamTime() {
        return false;
    }

    /** For how much event time all operators above it together keep a result back. */
    default long heldAboveMs() {
        return inputs().stream().flatMap(Flow::parts).mapToLong(Flow::holdsMs).sum();
    }

    /** The most operators that wait on one path from an input to here. */
    default int waitsInARow() {
        return (waits() ? 1 : 0)
                + inputs().stream().mapToInt(Flow::waitsInARow).max().orElse(0);
    }

    /** Whether its records have yet to move to the partitions of their keys. */
    default boolean isRekeyed() {
        return inputs().stream().anyMatch(Flow::isRekeyed);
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
