package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Json;
import io.millrace.bench.data.Statistics;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.time.Duration;
import java.util.HashMap;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Keeps statistics of each key's amounts, as JSON, in five-minute windows that start every minute. */
public final class Hopping implements Workload {
    public static final long SIZE_MS = 300_000;
    public static final long ADVANCE_MS = 60_000;

    @Override
    public String name() {
        return "hopping";
    }

    @Override
    public void build(Ports ports) {
        Serde<Statistics> json = Ports.json(Statistics.class);
        var windows = ports.left()
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(SIZE_MS))
                        .advanceBy(Duration.ofMillis(ADVANCE_MS)))
                .aggregate(
                        () -> Statistics.NONE,
                        (key, value, statistics) -> statistics.add(value),
                        Materialized.with(TEXT, json));
        ports.output(windows.toStream(), WindowedSerdes.timeWindowedSerdeFrom(String.class, SIZE_MS), json);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> {
            var windows = new HashMap<Long, Statistics>();
            for (Event event : events) {
                long lastStartMs = event.timestampMs() - event.timestampMs() % ADVANCE_MS;
                for (long startMs = lastStartMs; startMs + SIZE_MS > event.timestampMs(); startMs -= ADVANCE_MS) {
                    windows.put(
                            startMs,
                            windows.getOrDefault(startMs, Statistics.NONE).add(event.value()));
                }
            }
            windows.forEach((startMs, statistics) -> result.add(Wire.window(key, startMs), Json.write(statistics)));
        });
    }
}
