package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Keeps statistics of each key's amounts, as JSON, in five-minute windows that start every minute. */
final class Hopping implements Workload {
    private static final Duration SIZE = Duration.ofMinutes(5);
    private static final Duration ADVANCE = Duration.ofMinutes(1);
    private static final ObjectMapper JSON = new ObjectMapper();

    record Statistics(long count, long sum, long max) {
        static final Statistics NONE = new Statistics(0, 0, 0);

        Statistics add(String value) {
            int amount = Event.amountOf(value);
            return new Statistics(count + 1, sum + amount, Math.max(max, amount));
        }
    }

    @Override
    public String name() {
        return "hopping";
    }

    @Override
    public int defaultRecords() {
        return 1_000_000;
    }

    @Override
    public Tally newTally() {
        return Tally.lastPerKey();
    }

    @Override
    public void build(Ports ports) {
        Serde<Statistics> json =
                Serdes.serdeFrom((topic, statistics) -> write(statistics), (topic, bytes) -> read(bytes));
        var windows = ports.left()
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(SIZE).advanceBy(ADVANCE))
                .aggregate(
                        () -> Statistics.NONE,
                        (key, value, statistics) -> statistics.add(value),
                        Materialized.with(TEXT, json));
        ports.output(windows.toStream(), WindowedSerdes.timeWindowedSerdeFrom(String.class, SIZE.toMillis()), json);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> {
            var windows = new HashMap<Long, Statistics>();
            for (Event event : events) {
                long lastStartMs = event.timestampMs() - event.timestampMs() % ADVANCE.toMillis();
                for (long startMs = lastStartMs;
                        startMs + SIZE.toMillis() > event.timestampMs();
                        startMs -= ADVANCE.toMillis()) {
                    windows.put(
                            startMs,
                            windows.getOrDefault(startMs, Statistics.NONE).add(event.value()));
                }
            }
            windows.forEach((startMs, statistics) -> result.add(Wire.window(key, startMs), write(statistics)));
        });
    }

    private static byte[] write(Statistics statistics) {
        try {
            return JSON.writeValueAsBytes(statistics);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Statistics read(byte[] bytes) {
        try {
            return JSON.readValue(bytes, Statistics.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
