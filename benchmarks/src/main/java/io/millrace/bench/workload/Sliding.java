package io.millrace.bench.workload;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.time.Duration;
import java.util.Arrays;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Counts each key's records in sliding windows of five seconds. */
final class Sliding implements Workload {
    private static final long SIZE_MS = 5_000;

    @Override
    public String name() {
        return "sliding";
    }

    @Override
    public int defaultRecords() {
        return 1_000_000;
    }

    @Override
    public void build(Ports ports) {
        var windows = ports.left()
                .groupByKey()
                .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(Duration.ofMillis(SIZE_MS)))
                .count();
        ports.output(windows.toStream(), WindowedSerdes.timeWindowedSerdeFrom(String.class, SIZE_MS), Serdes.Long());
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> {
            long[] timesMs = events.stream().mapToLong(Event::timestampMs).toArray();
            for (long timeMs : timesMs) {
                // One window ends with each record, and another starts just after it.
                for (long startMs : new long[] {timeMs - SIZE_MS, timeMs + 1}) {
                    int count = countBefore(timesMs, startMs + SIZE_MS + 1) - countBefore(timesMs, startMs);
                    if (count > 0) {
                        result.add(Wire.window(key, startMs), Wire.number(count));
                    }
                }
            }
        });
    }

    private static int countBefore(long[] distinctTimesMs, long limitMs) {
        int found = Arrays.binarySearch(distinctTimesMs, limitMs);
        return found >= 0 ? found : -found - 1;
    }
}
