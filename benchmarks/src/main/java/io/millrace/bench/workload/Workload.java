package io.millrace.bench.workload;

import io.millrace.bench.data.Checksum;
import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import java.util.Map;
import java.util.stream.Stream;

/** An application to measure, and the result that it must give. */
public interface Workload {
    /** A heap that the state of a large workload does not fit. */
    String SMALL_HEAP = "512m";

    String name();

    /** Builds the application. */
    void build(Ports ports);

    /** The same with the operators that only Millrace has, where {@link #build} must do their work by hand. */
    default void buildForMillrace(Ports ports) {
        build(ports);
    }

    /** Computes the application's result without any engine. */
    void expect(Feed feed, Tally result);

    /** An empty tally of the kind that suits the output, which is a table's unless this says otherwise. */
    default Tally newTally() {
        return Tally.lastPerKey();
    }

    /** What the input topics hold. */
    default Stream<Event> input(Feed feed) {
        return feed.events();
    }

    default int defaultRecords() {
        return 3_000_000;
    }

    /** What its records are like, where no option says otherwise. */
    default Shape shape() {
        return Shape.USUAL;
    }

    /** The most heap that it gets, where no option says otherwise. */
    default String heap() {
        return "4g";
    }

    /** The share of the records that go to {@link Ports#right()}. */
    default double rightShare() {
        return 0;
    }

    /** The settings that differ from the engine's defaults. */
    default Map<String, String> settings() {
        return Map.of();
    }

    /** Whether records pass through internal topics, so that work remains after the last input record. */
    default boolean repartitions() {
        return false;
    }

    /** Once all records are processed, for how many of them the application has yet to give a result that waits for event time. */
    default long owed(long records, long spacingMs) {
        return 0;
    }

    default Checksum expected(Feed feed) {
        Tally result = newTally();
        expect(feed, result);
        return result.checksum();
    }
}
