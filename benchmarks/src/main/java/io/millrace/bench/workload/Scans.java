package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Files each record under its key and time, newest first, and adds up the amounts of that key's latest rows. */
public final class Scans implements Workload {
    public static final int LATEST = 10;

    private final boolean byPrefix;

    Scans(boolean byPrefix) {
        this.byPrefix = byPrefix;
    }

    @Override
    public String name() {
        return byPrefix ? "prefix-scan" : "range-scan";
    }

    @Override
    public int defaultRecords() {
        return 1_500_000;
    }

    @Override
    public Shape shape() {
        return new Shape(200_000, 2, 100);
    }

    @Override
    public String heap() {
        return SMALL_HEAP;
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        ports.output(ports.left().process(new WithStore<>(this::fileAndSum)), TEXT, Serdes.Long());
    }

    public static String rowKey(String prefix, long timestampMs) {
        return prefix + (Long.MAX_VALUE - timestampMs);
    }

    private long fileAndSum(KeyValueStore<String, String> store, Record<String, String> record) {
        String prefix = record.key() + "/";
        store.put(rowKey(prefix, record.timestamp()), record.value());
        long sum = 0;
        try (KeyValueIterator<String, String> rows =
                byPrefix ? store.prefixScan(prefix, TEXT.serializer()) : store.range(prefix, prefix + "~")) {
            for (int i = 0; i < LATEST && rows.hasNext(); i++) {
                sum += Event.amountOf(rows.next().value);
            }
        }
        return sum;
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> {
            for (int end = 1; end <= events.size(); end++) {
                List<Event> latest = events.subList(Math.max(0, end - LATEST), end);
                long sum = latest.stream()
                        .mapToLong(event -> Event.amountOf(event.value()))
                        .sum();
                result.add(Wire.text(key), Wire.number(sum));
            }
        });
    }
}
