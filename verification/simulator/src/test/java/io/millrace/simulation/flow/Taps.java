package io.millrace.simulation.flow;

import io.millrace.simulation.cluster.Timeline;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.streams.kstream.KStream;

/** What has gone into and come out of each operator that depends on time, in order, and with the attempts that failed. */
public final class Taps {
    /** The longest that a simulated thread takes to go on after it has processed a record. */
    private static final long TURN_MS = 20;

    private final IdentityHashMap<Flow, List<Row>> arrivals = new IdentityHashMap<>();
    private final IdentityHashMap<Flow, List<Long>> arrivalTimes = new IdentityHashMap<>();
    private final IdentityHashMap<Flow, List<Row>> results = new IdentityHashMap<>();

    private final Timeline time;
    private int changes;
    private long tappedAtMs;
    private long busyMs;

    public Taps(Timeline time) {
        this.time = time;
    }

    KStream<String, String> into(Flow operator, KStream<String, String> stream) {
        List<Row> rows = arrivals.computeIfAbsent(operator, first -> new ArrayList<>());
        List<Long> times = arrivalTimes.computeIfAbsent(operator, first -> new ArrayList<>());
        return tap(operator.kind() + " gets", stream, row -> {
            rows.add(row);
            times.add(time.nowMs() - Timeline.START_MS);
        });
    }

    KStream<String, String> outOf(Flow operator, KStream<String, String> stream) {
        return tap(
                operator.kind() + " gives", stream, results.computeIfAbsent(operator, first -> new ArrayList<>())::add);
    }

    private KStream<String, String> tap(String what, KStream<String, String> stream, Consumer<Row> rows) {
        return stream.peek((key, value) -> {
            time.note("tap", "%s %s=%s", what, key, value);
            busyMs += Math.min(TURN_MS, time.nowMs() - tappedAtMs);
            tappedAtMs = time.nowMs();
            if (value != null) {
                rows.accept(new Row(key, value));
                changes++;
            }
        });
    }

    List<Row> arrivalsAt(Flow operator) {
        return arrivals.get(operator);
    }

    /** When each of those came, counted from the start of the run. */
    List<Long> arrivalTimesAt(Flow operator) {
        return arrivalTimes.get(operator);
    }

    List<Row> resultsOf(Flow operator) {
        return results.get(operator);
    }

    /** Grows whenever what the taps show changes. */
    public int changes() {
        return changes;
    }

    /** For how long records have been passing the taps. */
    public long busyMs() {
        return busyMs;
    }

    /** Forgets everything, before the input is replayed. */
    public void clear() {
        changes++;
        arrivals.values().forEach(List::clear);
        arrivalTimes.values().forEach(List::clear);
        results.values().forEach(List::clear);
    }

    @Override
    public String toString() {
        return "taps";
    }
}
