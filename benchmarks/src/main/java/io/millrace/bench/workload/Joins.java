package io.millrace.bench.workload;

import io.millrace.bench.data.Event;
import java.util.List;
import java.util.Optional;

/** What the join workloads share. */
public final class Joins {
    private static final int HALF = 50;

    private Joins() {}

    /** Half of a usual value from each side, so that a result is as large as an input. */
    public static String combine(String left, String right) {
        return left.substring(0, HALF) + right.substring(0, HALF);
    }

    static Optional<String> lastLeft(List<Event> events) {
        return events.stream().filter(event -> !event.right()).map(Event::value).reduce((earlier, later) -> later);
    }

    static Optional<String> lastRight(List<Event> events) {
        return events.stream().filter(Event::right).map(Event::value).reduce((earlier, later) -> later);
    }
}
