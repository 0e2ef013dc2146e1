package io.millrace.simulation.flow;

import io.millrace.simulation.cluster.Timeline;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.kafka.streams.kstream.KStream;

/** What has gone into and come out of each operator that depends on time, in order, and with the attempts that failed. */
public final class Taps {
    /** The longest that a simulated thread takes to go on after it has processed a record. */
    private static final long TURN_MS = 20;

    private final IdentityHashMap<Flow, List<Row>> arrivals = new IdentityHashMap<>();
    private final IdentityHashMap<Flow, List<Row>> results = new IdentityHashMap<>();

    private final Timeline time;
    private int changes;
    private long tappedAtMs;
    private long busyMs;

    public Taps(Timeline time) {
        this.time = time;
    }

    KStream<String, String> into(Flow operator, KStream<String, String> stream) {
        return tap(operator.kind() + " gets", arrivals.computeIfAbsent(operator, first -> new ArrayList<>()), stream);
    }

    KStream<String, String> outOf(Flow operator, KStream<String, String> stream) {
        return tap(operator.kind() + " gives", results.computeIfAbsent(operator, first -> new ArrayList<>()), stream);
    }

    private KStream<String, String> tap(String what, List<Row> rows, KStream<String, String> stream) {
        return stream.peek((key, value) -> {
            time.note("tap", "%s %s=%s", what, key, value);
            busyMs += Math.min(TURN_MS, time.nowMs() - tappedAtMs);
            tappedAtMs = time.nowMs();
            if (value != null) {
                rows.add(new Row(key, value));
                changes++;
            }
        });
    }

    List<Row> arrivalsAt(Flow operator) {
        return arrivals.get(operator);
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
        results.values().forEach(List::clear);
    }

    @Override
    public String toString() {
        return "taps";
    }
}
