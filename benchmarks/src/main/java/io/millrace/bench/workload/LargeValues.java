package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Keeps each key's latest document of 100 KB, and gives the end of the one that it replaces. */
public final class LargeValues implements Workload {
    private static final int END_LENGTH = 20;

    @Override
    public String name() {
        return "large-values";
    }

    @Override
    public int defaultRecords() {
        return 15_000;
    }

    @Override
    public Shape shape() {
        return new Shape(5_000, 1, 100_000);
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
        ports.output(ports.left().process(new WithStore<>(LargeValues::replace)), TEXT, TEXT);
    }

    private static String replace(KeyValueStore<String, String> store, Record<String, String> record) {
        String replaced = store.get(record.key());
        store.put(record.key(), record.value());
        return endOf(replaced);
    }

    public static String endOf(@Nullable String document) {
        return document == null ? "" : document.substring(document.length() - END_LENGTH);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        Map<String, String> ends = new HashMap<>();
        feed.events()
                .forEach(event -> result.add(
                        Wire.text(event.key()), Wire.text(endOf(ends.put(event.key(), endOf(event.value()))))));
    }
}
