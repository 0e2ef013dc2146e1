package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Materialized;

/** Adds amounts to evenly drawn rows of 300 bytes, of which there are many more than the heap holds. */
public final class LargeUpdates implements Workload {
    private static final int ROW_BYTES = 300;

    @Override
    public String name() {
        return "large-updates";
    }

    @Override
    public int defaultRecords() {
        return 8_000_000;
    }

    @Override
    public Shape shape() {
        return new Shape(Restore.LARGE.keys(), 1, 50);
    }

    @Override
    public String heap() {
        return SMALL_HEAP;
    }

    @Override
    public void build(Ports ports) {
        var rows = ports.left().groupByKey().aggregate(() -> "", LargeUpdates::add, Materialized.with(TEXT, TEXT));
        ports.output(rows.toStream().mapValues(LargeUpdates::totalOf), TEXT, Serdes.Long());
    }

    /** A row is its total, a space, and filler that does not compress. */
    public static String add(String key, String value, String row) {
        long amount = Event.amountOf(value);
        return row.isEmpty() ? amount + filler(key) : (totalOf(row) + amount) + row.substring(row.indexOf(' '));
    }

    public static long totalOf(String row) {
        return Long.parseLong(row, 0, row.indexOf(' '), 10);
    }

    private static String filler(String key) {
        var random = new SplittableRandom(key.hashCode());
        char[] filler = new char[ROW_BYTES - 4];
        filler[0] = ' ';
        long bits = 0;
        for (int i = 1; i < filler.length; i++, bits >>>= 6) {
            bits = i % 10 == 1 ? random.nextLong() : bits;
            filler[i] = (char) ('0' + (bits & 63));
        }
        return new String(filler);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        Map<String, Long> totals = new HashMap<>();
        feed.events().forEach(event -> totals.merge(event.key(), (long) Event.amountOf(event.value()), Long::sum));
        totals.forEach((key, total) -> result.add(Wire.text(key), Wire.number(total)));
    }
}
