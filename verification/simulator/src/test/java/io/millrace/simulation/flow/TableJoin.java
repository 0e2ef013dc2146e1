package io.millrace.simulation.flow;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Adds to each record the row that its key had at its time. A table without versions has one row for each key, which
 * is older than the stream.
 *
 * @param rekeyed whether the table's topic has other keys and partitions than the stream
 */
record TableJoin(Flow input, String table, boolean versioned, boolean rekeyed) implements Flow {
    static final String OTHER_KEY = "of ";

    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        Materialized<String, String, KeyValueStore<Bytes, byte[]>> store = versioned
                ? Materialized.as(Stores.persistentVersionedKeyValueStore(table + "-rows", Duration.ofHours(3)))
                : Materialized.as(table + "-rows");
        KTable<String, String> rows = rekeyed
                ? builder.<String, String>stream(table)
                        .selectKey((key, value) -> key.substring(OTHER_KEY.length()))
                        .toTable(store)
                : builder.table(table, store);
        return taps.outOf(
                this, input.build(builder, taps).leftJoin(rows, (String value, String row) -> Item.sum(value, row)));
    }

    @Override
    public List<Item> compute(Audit audit) {
        List<Item> rows = audit.sentTo(table);
        Set<Row> seen = audit.resultsOf(this);
        return input.compute(audit).stream()
                .flatMap(item -> resultsOf(item, rows, seen, audit))
                .toList();
    }

    /** A task merges its inputs by the timestamps in their topics, and cannot foresee a later one that a processor gives. */
    private Stream<Item> resultsOf(Item item, List<Item> rows, Set<Row> seen, Audit audit) {
        long mergedAtMs =
                item.timestampMs() - (input.isRekeyed() && !audit.excuses().optimized() ? 0 : input.aheadMs());
        List<Item> found = LongStream.concat(
                        LongStream.of(mergedAtMs), rows.stream().mapToLong(Item::timestampMs))
                .filter(timeMs -> timeMs >= mergedAtMs && timeMs <= item.timestampMs())
                .mapToObj(timeMs -> joined(item, rows, timeMs))
                .distinct()
                .filter(result -> seen.contains(audit.row(result)))
                .toList();
        if (found.size() > 1) {
            return found.stream()
                    .map(result -> Item.of(result.key(), result.value(), List.of(result), Item.Certainty.POSSIBLE));
        }
        return found.isEmpty() ? Stream.of(joined(item, rows, item.timestampMs())) : found.stream();
    }

    private Item joined(Item item, List<Item> rows, long timeMs) {
        return rows.stream()
                .filter(row -> row.key().equals(keyInTopic(item.key())) && row.timestampMs() <= timeMs)
                .max(Comparator.comparingLong(Item::timestampMs))
                .map(row -> item.with(item.key(), Item.sum(item.value(), row.value())))
                .orElse(item);
    }

    String keyInTopic(String key) {
        return rekeyed ? OTHER_KEY + key : key;
    }

    @Override
    public List<Flow> inputs() {
        return List.of(input);
    }

    @Override
    public boolean isRekeyed() {
        return false;
    }

    @Override
    public String kind() {
        return "TableJoin" + (versioned ? " versioned" : "") + (rekeyed ? " re-keyed" : "");
    }
}
