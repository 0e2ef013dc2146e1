package io.millrace.operator;

import io.millrace.node.OperatorContext;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/** How other operators look rows up in a table, which may be stored or be computed from tables that are. */
public interface TableView<K, V> {
    /** The stores to which a node must be connected before it opens this view. */
    Set<String> stores();

    /** Whether lookups can go back in time. */
    default boolean isVersioned() {
        return false;
    }

    Lookup<K, V> open(OperatorContext<?, ?> context);

    /** A view that is open in one task. Its serdes are given the headers, which are those of the current record. */
    interface Lookup<K, V> {
        /** The current row, or null. */
        @Nullable
        ValueAndTimestamp<V> get(K key, Headers headers);

        /** The row as it was at that time, or null. A table that is not versioned knows only its current row. */
        default @Nullable ValueAndTimestamp<V> get(K key, long asOfMs, Headers headers) {
            return get(key, headers);
        }

        /** To be called when the operator that opened it closes. */
        default void close() {}
    }
}
