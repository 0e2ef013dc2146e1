package io.millrace.bench.workload;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Counts each key's records in sessions that end after a quiet minute. */
public final class Session implements Workload {
    public static final long GAP_MS = 60_000;

    @Override
    public String name() {
        return "session";
    }

    @Override
    public void build(Ports ports) {
        var sessions = ports.left()
                .groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofMillis(GAP_MS)))
                .count();
        ports.output(sessions.toStream(), WindowedSerdes.sessionWindowedSerdeFrom(String.class), Serdes.Long());
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> {
            int first = 0;
            for (int next = 1; next <= events.size(); next++) {
                long endMs = events.get(next - 1).timestampMs();
                if (next == events.size() || events.get(next).timestampMs() - endMs > GAP_MS) {
                    result.add(Wire.session(key, events.get(first).timestampMs(), endMs), Wire.number(next - first));
                    first = next;
                }
            }
        });
    }
}
