package io.millrace.simulation.flow;

import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;

/**
 * A foreign-key join, whose sub-topologies feed each other. Each record is a row of its own, and comes out once, as it
 * went in. It refers to no row of the other table: whether that row's timestamp were on the result would be chance.
 *
 * @param input has unique keys, or unique values to make them of
 */
record Lookup(Flow input, String table, int partitions) implements Flow {
    static final int ROWS = 4;

    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        KTable<String, String> rows = input instanceof Source source && source.uniqueKeys()
                ? builder.table(source.topic())
                : input.build(builder, taps).selectKey(this::uniqueKey).toTable();
        return rows.leftJoin(
                        builder.<String, String>table(table),
                        (String value) -> "absent" + Item.hash(value) % ROWS,
                        (value, other) -> value)
                .toStream();
    }

    @Override
    public List<Item> compute(Audit audit) {
        List<Item> items = input.compute(audit);
        return input instanceof Source source && source.uniqueKeys()
                ? items
                : items.stream()
                        .map(item -> item.with(uniqueKey(item.key(), item.value()), item.value()))
                        .toList();
    }

    /** It stays in its partition, where closers will follow it. */
    private String uniqueKey(String key, String value) {
        return Item.keyIn(Item.partitionOf(key, partitions), partitions, Item.firstOf(value));
    }

    @Override
    public List<Flow> inputs() {
        return List.of(input);
    }

    @Override
    public boolean isRekeyed() {
        return false;
    }
}
