package io.millrace.state.typed;

import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.SessionStoreWithHeaders;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.TimestampedKeyValueStoreWithHeaders;
import org.apache.kafka.streams.state.TimestampedWindowStore;
import org.apache.kafka.streams.state.TimestampedWindowStoreWithHeaders;
import org.jspecify.annotations.Nullable;

/** Shows stores in a lesser format than they have: without their headers, or without their timestamps too. */
public final class StoreViews {
    private StoreViews() {}

    /** The format in which a store of any origin takes and returns its values. */
    public static DslStoreFormat formatOf(StateStore store) {
        if (store instanceof TimestampedKeyValueStoreWithHeaders
                || store instanceof TimestampedWindowStoreWithHeaders
                || store instanceof SessionStoreWithHeaders) {
            return DslStoreFormat.HEADERS;
        }
        return store instanceof TimestampedKeyValueStore || store instanceof TimestampedWindowStore
                ? DslStoreFormat.TIMESTAMPED
                : DslStoreFormat.PLAIN;
    }

    /** Whether values of the first format hold all that those of the second do. */
    public static boolean covers(DslStoreFormat format, DslStoreFormat other) {
        return format == other || format == DslStoreFormat.HEADERS || other == DslStoreFormat.PLAIN;
    }

    /** A writable view in that format, or null if there is none. What is put through it has the timestamp -1 if it brings none. */
    public static @Nullable StateStore inFormat(StateStore store, DslStoreFormat format) {
        DslStoreFormat own = formatOf(store);
        if (own == format) {
            return store;
        }
        return covers(own, format) && store instanceof TypedStore<?, ?, ?, ?> typed ? typed.narrowedTo(format) : null;
    }
}
