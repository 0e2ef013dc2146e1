package io.millrace.simulation.flow;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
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
        return input.compute(audit).stream()
                .map(item -> rows.stream()
                        .filter(row ->
                                row.key().equals(keyInTopic(item.key())) && row.timestampMs() <= item.timestampMs())
                        .max(Comparator.comparingLong(Item::timestampMs))
                        .map(row -> item.with(item.key(), Item.sum(item.value(), row.value())))
                        .orElse(item))
                .toList();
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
