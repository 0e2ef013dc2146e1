package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.time.Duration;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.StreamJoined;

/** Joins the records of two streams that share a key and lie within a second of each other. */
public final class StreamJoin implements Workload {
    public static final long WITHIN_MS = 1_000;

    @Override
    public String name() {
        return "stream-join";
    }

    @Override
    public double rightShare() {
        return 0.5;
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        var window = JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofMillis(WITHIN_MS));
        ports.output(
                ports.left().join(ports.right(), Joins::combine, window, StreamJoined.with(TEXT, TEXT, TEXT)),
                TEXT,
                TEXT);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> {
            for (int index = 0; index < events.size(); index++) {
                Event earlier = events.get(index);
                for (Event later : events.subList(index + 1, events.size())) {
                    if (later.timestampMs() - earlier.timestampMs() > WITHIN_MS) {
                        break;
                    }
                    if (earlier.right() != later.right()) {
                        String joined = later.right()
                                ? Joins.combine(earlier.value(), later.value())
                                : Joins.combine(later.value(), earlier.value());
                        result.add(Wire.text(key), Wire.text(joined));
                    }
                }
            }
        });
    }
}
