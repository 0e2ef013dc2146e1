package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/**
 * Final counts per minute, without grace, behind a repartition topic. The keys stay as they are, so each partition of
 * that topic has one writer, and an engine without watermarks loses nothing either.
 */
final class FinalCounts implements Workload {
    private static final long SIZE_MS = 60_000;

    private record Cell(String key, long startMs) {}

    private final AtomicLong counted = new AtomicLong();

    @Override
    public String name() {
        return "final-counts";
    }

    @Override
    public boolean repartitions() {
        return true;
    }

    @Override
    public void build(Ports ports) {
        var counts = ports.left()
                .repartition(Repartitioned.with(TEXT, TEXT))
                .groupByKey(Grouped.with(TEXT, TEXT))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(SIZE_MS)))
                .count()
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                .toStream()
                .peek((window, count) -> counted.addAndGet(count));
        ports.output(counts, WindowedSerdes.timeWindowedSerdeFrom(String.class, SIZE_MS), Serdes.Long());
    }

    /** The last minute stays open. */
    @Override
    public long owed(long records, long spacingMs) {
        return records - SIZE_MS / spacingMs - counted.get();
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void expect(Feed feed, Tally result) {
        long openFromMs = startOf(feed.timestampMs(feed.records() - 1));
        feed.events()
                .filter(event -> event.timestampMs() < openFromMs)
                .map(event -> new Cell(event.key(), startOf(event.timestampMs())))
                .collect(Collectors.groupingBy(cell -> cell, Collectors.counting()))
                .forEach((cell, count) -> result.add(Wire.window(cell.key(), cell.startMs()), Wire.number(count)));
    }

    private static long startOf(long timestampMs) {
        return timestampMs - timestampMs % SIZE_MS;
    }
}
