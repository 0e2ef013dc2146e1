package io.millrace.bench.operators;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.workload.Workload;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A workload that keeps each key for half of the input's time. Most keys come once, so by default it holds 5 million. */
public interface Aging extends Workload {
    long AGE_MS = 5_400_000;

    /** The value of the last records. There are enough of them to bring every partition to the end of the input. */
    String END = "end";

    int ENDS = 64;

    @Override
    default int defaultRecords() {
        return 10_000_000;
    }

    @Override
    default Shape shape() {
        return new Shape(50_000_000, 1, 50);
    }

    @Override
    default String heap() {
        return SMALL_HEAP;
    }

    @Override
    default Stream<Event> input(Feed feed) {
        return Stream.concat(
                feed.events().limit(Math.max(0, feed.records() - ENDS)),
                IntStream.range(0, Math.min(ENDS, feed.records()))
                        .mapToObj(i -> new Event(false, END + i, END, feed.endMs())));
    }
}
