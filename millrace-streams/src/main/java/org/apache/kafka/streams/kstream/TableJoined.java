package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.streams.processor.StreamPartitioner;

/**
 * Options of a foreign-key join. If a table's topic is not partitioned in the default way, the join needs the same
 * partitioner to reach its rows; it is called with the key and a null value. Immutable.
 */
public class TableJoined<K, KO> implements NamedOperation<TableJoined<K, KO>> {
    protected final StreamPartitioner<K, Void> partitioner;
    protected final StreamPartitioner<KO, Void> otherPartitioner;
    protected final String name;

    private TableJoined(
            StreamPartitioner<K, Void> partitioner, StreamPartitioner<KO, Void> otherPartitioner, String name) {
        this.partitioner = partitioner;
        this.otherPartitioner = otherPartitioner;
        this.name = name;
    }

    protected TableJoined(TableJoined<K, KO> tableJoined) {
        this(
                requireNonNull(tableJoined, "tableJoined must not be null").partitioner,
                tableJoined.otherPartitioner,
                tableJoined.name);
    }

    static <K, KO> TableJoined<K, KO> defaults() {
        return as(null);
    }

    public static <K, KO> TableJoined<K, KO> with(
            StreamPartitioner<K, Void> partitioner, StreamPartitioner<KO, Void> otherPartitioner) {
        return new TableJoined<>(partitioner, otherPartitioner, null);
    }

    /** Names the join's nodes, its two internal topics and its subscription store. */
    public static <K, KO> TableJoined<K, KO> as(String name) {
        return new TableJoined<>(null, null, name);
    }

    /** Tells how the left table is partitioned. */
    public TableJoined<K, KO> withPartitioner(StreamPartitioner<K, Void> partitioner) {
        return new TableJoined<>(partitioner, otherPartitioner, name);
    }

    /** Tells how the right table is partitioned. */
    public TableJoined<K, KO> withOtherPartitioner(StreamPartitioner<KO, Void> otherPartitioner) {
        return new TableJoined<>(partitioner, otherPartitioner, name);
    }

    @Override
    public TableJoined<K, KO> withName(String name) {
        return new TableJoined<>(partitioner, otherPartitioner, name);
    }
}
