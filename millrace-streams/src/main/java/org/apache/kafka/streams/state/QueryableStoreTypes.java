package org.apache.kafka.streams.state;

import io.millrace.state.query.BuiltInStoreType;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.internals.StateStoreProvider;

/** The views in which {@code KafkaStreams.store} can show the built-in kinds of store. */
public final class QueryableStoreTypes {
    public QueryableStoreTypes() {}

    /** Reads the bare values of any key-value store that is not versioned. */
    public static <K, V> QueryableStoreType<ReadOnlyKeyValueStore<K, V>> keyValueStore() {
        return new KeyValueStoreType<>();
    }

    /** Reads a key-value store that keeps timestamps, as the DSL's tables do. */
    public static <K, V> QueryableStoreType<ReadOnlyKeyValueStore<K, ValueAndTimestamp<V>>> timestampedKeyValueStore() {
        return new TimestampedKeyValueStoreType<>();
    }

    /** Reads a key-value store that keeps timestamps and headers. */
    public static <K, V>
            QueryableStoreType<ReadOnlyKeyValueStore<K, ValueTimestampHeaders<V>>>
                    timestampedKeyValueStoreWithHeaders() {
        return new TimestampedKeyValueStoreWithHeadersType<>();
    }

    /** Reads the bare values of any window store. */
    public static <K, V> QueryableStoreType<ReadOnlyWindowStore<K, V>> windowStore() {
        return new WindowStoreType<>();
    }

    /** Reads a window store that keeps timestamps, as the DSL's windowed aggregates do. */
    public static <K, V> QueryableStoreType<ReadOnlyWindowStore<K, ValueAndTimestamp<V>>> timestampedWindowStore() {
        return new TimestampedWindowStoreType<>();
    }

    /** Reads a window store that keeps timestamps and headers. */
    public static <K, V>
            QueryableStoreType<ReadOnlyWindowStore<K, ValueTimestampHeaders<V>>> timestampedWindowStoreWithHeaders() {
        return new TimestampedWindowStoreWithHeadersType<>();
    }

    /** Reads the bare values of any session store. */
    public static <K, V> QueryableStoreType<ReadOnlySessionStore<K, V>> sessionStore() {
        return new SessionStoreType<>();
    }

    /** Reads a session store that keeps headers. */
    public static <K, V>
            QueryableStoreType<ReadOnlySessionStore<K, AggregationWithHeaders<V>>> sessionStoreWithHeaders() {
        return new SessionStoreWithHeadersType<>();
    }

    /** The type of {@link #keyValueStore}. */
    public static class KeyValueStoreType<K, V> extends BuiltInStoreType<ReadOnlyKeyValueStore<K, V>> {
        KeyValueStoreType() {
            super(ReadOnlyKeyValueStore.class, DslStoreFormat.PLAIN);
        }

        @Override
        public ReadOnlyKeyValueStore<K, V> create(StateStoreProvider storeProvider, String storeName) {
            return super.create(storeProvider, storeName);
        }
    }

    /** The type of {@link #timestampedKeyValueStore}. */
    public static class TimestampedKeyValueStoreType<K, V>
            extends BuiltInStoreType<ReadOnlyKeyValueStore<K, ValueAndTimestamp<V>>> {
        TimestampedKeyValueStoreType() {
            super(ReadOnlyKeyValueStore.class, DslStoreFormat.TIMESTAMPED);
        }

        @Override
        public ReadOnlyKeyValueStore<K, ValueAndTimestamp<V>> create(
                StateStoreProvider storeProvider, String storeName) {
            return super.create(storeProvider, storeName);
        }
    }

    private static final class TimestampedKeyValueStoreWithHeadersType<K, V>
            extends BuiltInStoreType<ReadOnlyKeyValueStore<K, ValueTimestampHeaders<V>>> {
        TimestampedKeyValueStoreWithHeadersType() {
            super(ReadOnlyKeyValueStore.class, DslStoreFormat.HEADERS);
        }
    }

    /** The type of {@link #windowStore}. */
    public static class WindowStoreType<K, V> extends BuiltInStoreType<ReadOnlyWindowStore<K, V>> {
        WindowStoreType() {
            super(ReadOnlyWindowStore.class, DslStoreFormat.PLAIN);
        }

        @Override
        public ReadOnlyWindowStore<K, V> create(StateStoreProvider storeProvider, String storeName) {
            return super.create(storeProvider, storeName);
        }
    }

    /** The type of {@link #timestampedWindowStore}. */
    public static class TimestampedWindowStoreType<K, V>
            extends BuiltInStoreType<ReadOnlyWindowStore<K, ValueAndTimestamp<V>>> {
        TimestampedWindowStoreType() {
            super(ReadOnlyWindowStore.class, DslStoreFormat.TIMESTAMPED);
        }

        @Override
        public ReadOnlyWindowStore<K, ValueAndTimestamp<V>> create(StateStoreProvider storeProvider, String storeName) {
            return super.create(storeProvider, storeName);
        }
    }

    private static final class TimestampedWindowStoreWithHeadersType<K, V>
            extends BuiltInStoreType<ReadOnlyWindowStore<K, ValueTimestampHeaders<V>>> {
        TimestampedWindowStoreWithHeadersType() {
            super(ReadOnlyWindowStore.class, DslStoreFormat.HEADERS);
        }
    }

    /** The type of {@link #sessionStore}. */
    public static class SessionStoreType<K, V> extends BuiltInStoreType<ReadOnlySessionStore<K, V>> {
        SessionStoreType() {
            super(ReadOnlySessionStore.class, DslStoreFormat.PLAIN);
        }

        @Override
        public ReadOnlySessionStore<K, V> create(StateStoreProvider storeProvider, String storeName) {
            return super.create(storeProvider, storeName);
        }
    }

    private static final class SessionStoreWithHeadersType<K, V>
            extends BuiltInStoreType<ReadOnlySessionStore<K, AggregationWithHeaders<V>>> {
        SessionStoreWithHeadersType() {
            super(ReadOnlySessionStore.class, DslStoreFormat.HEADERS);
        }
    }
}
