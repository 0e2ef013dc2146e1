package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.time.Duration;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Counts per minute by a key that each value names, and so through a repartition topic. */
final class Regroup implements Workload {
    private static final Duration SIZE = Duration.ofMinutes(1);

    private record Cell(String key, long startMs) {}

    @Override
    public String name() {
        return "regroup";
    }

    @Override
    public boolean repartitions() {
        return true;
    }

    @Override
    public void build(Ports ports) {
        var counts = ports.left()
                .groupBy((key, value) -> Event.foreignKeyOf(value), Grouped.with(TEXT, TEXT))
                .windowedBy(TimeWindows.ofSizeAndGrace(SIZE, Ports.LONG_GRACE))
                .count();
        ports.output(
                counts.toStream(), WindowedSerdes.timeWindowedSerdeFrom(String.class, SIZE.toMillis()), Serdes.Long());
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.events()
                .map(event -> new Cell(
                        Event.foreignKeyOf(event.value()), event.timestampMs() - event.timestampMs() % SIZE.toMillis()))
                .collect(Collectors.groupingBy(cell -> cell, Collectors.counting()))
                .forEach((cell, count) -> result.add(Wire.window(cell.key(), cell.startMs()), Wire.number(count)));
    }
}
