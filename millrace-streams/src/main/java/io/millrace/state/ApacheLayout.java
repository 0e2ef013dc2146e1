package io.millrace.state;

import org.apache.kafka.streams.DslStoreFormat;

/**
 * How Kafka Streams keeps a persistent store in its files.
 *
 * @param supplied the format of the store's supplier. It names the column family, also where the builder stores less.
 */
public record ApacheLayout(Order order, DslStoreFormat supplied) {
    public enum Order {
        /** It has no files for such a store. */
        NONE,
        BY_KEY,
        /** Windows whose results are emitted when they close. */
        BY_TIME,
        /** Sliding windows and sessions of that kind, which have an index by key as well. */
        BY_TIME_AND_KEY,
        /** The records that wait in a stream-table join. They are a key-value store here, and have segments there. */
        GRACE_BUFFER
    }

    public boolean isByTime() {
        return order == Order.BY_TIME || order == Order.BY_TIME_AND_KEY;
    }
}
