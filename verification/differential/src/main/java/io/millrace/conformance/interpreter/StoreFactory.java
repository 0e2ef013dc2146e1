package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.Backend;
import io.millrace.conformance.scenario.Option.Layout;
import io.millrace.conformance.scenario.Option.Materialization;
import io.millrace.conformance.scenario.Option.StoreKind;
import io.millrace.conformance.scenario.Option.WindowKind;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/** Turns a node's options into a {@link StoreBuilder} or a {@link Materialized}. */
record StoreFactory(UserCode code) {
    StoreBuilder<?> builder() {
        Serde<Object> keys = code.keySerde();
        Serde<Object> values = code.valueSerde();
        Layout layout = code.get(Option.LAYOUT);
        StoreBuilder<?> builder = switch (code.get(Option.STORE_KIND)) {
            case KEY_VALUE ->
                switch (layout) {
                    case PLAIN -> Stores.keyValueStoreBuilder(keyValueSupplier(), keys, values);
                    case TIMESTAMPED -> Stores.timestampedKeyValueStoreBuilder(keyValueSupplier(), keys, values);
                    case HEADERS -> Stores.timestampedKeyValueStoreWithHeadersBuilder(keyValueSupplier(), keys, values);
                };
            case WINDOW ->
                switch (layout) {
                    case PLAIN -> Stores.windowStoreBuilder(windowSupplier(), keys, values);
                    case TIMESTAMPED -> Stores.timestampedWindowStoreBuilder(windowSupplier(), keys, values);
                    case HEADERS -> Stores.timestampedWindowStoreWithHeadersBuilder(windowSupplier(), keys, values);
                };
            case SESSION ->
                layout == Layout.HEADERS
                        ? Stores.sessionStoreWithHeadersBuilder(
                                sessionSupplier(), orPlain(keys, true), orPlain(values, false))
                        : Stores.sessionStoreBuilder(sessionSupplier(), keys, values);
            case VERSIONED -> Stores.versionedKeyValueStoreBuilder(versionedSupplier(), keys, values);
        };
        if (code.get(Option.FLIP_CACHING)) {
            builder = builder.withCachingEnabled();
        }
        boolean logged = !code.get(Option.UNLOGGED) && code.node().operator() == Operator.STORE;
        return logged ? builder : builder.withLoggingDisabled();
    }

    private Serde<Object> orPlain(@Nullable Serde<Object> serde, boolean forKey) {
        return serde == null ? code.plainSerde(forKey) : serde;
    }

    boolean isMaterialized() {
        return code.get(Option.MATERIALIZED) != Materialization.ABSENT;
    }

    Materialized<Object, Object, KeyValueStore<Bytes, byte[]>> keyValue() {
        boolean versioned = code.get(Option.STORE_KIND) == StoreKind.VERSIONED;
        return materialized(() -> Materialized.as(versioned ? versionedSupplier() : keyValueSupplier()));
    }

    Materialized<Object, Object, WindowStore<Bytes, byte[]>> window() {
        return materialized(() -> Materialized.as(windowSupplier()));
    }

    Materialized<Object, Object, SessionStore<Bytes, byte[]>> session() {
        return materialized(() -> Materialized.as(sessionSupplier()));
    }

    private <S extends StateStore> Materialized<Object, Object, S> materialized(
            Supplier<Materialized<Object, Object, S>> supplied) {
        Node node = code.node();
        WindowKind window = code.get(Option.WINDOW);
        Materialization form = code.get(Option.MATERIALIZED);
        Materialized<Object, Object, S> materialized;
        // No public supplier suits unlimited windows, or has the time order that emitting on close asks of a store.
        if (form == Materialization.SUPPLIER && window != WindowKind.UNLIMITED && !code.get(Option.EMIT_FINAL)) {
            materialized = supplied.get();
        } else {
            materialized =
                    form == Materialization.UNNAMED ? Materialized.with(null, null) : Materialized.as(node.storeName());
            if (code.get(Option.BACKEND) != Backend.DEFAULT) {
                materialized = materialized.withStoreType(
                        isPersistent() ? BuiltInDslStoreSuppliers.ROCKS_DB : BuiltInDslStoreSuppliers.IN_MEMORY);
            }
            if (code.get(Option.EXTRA_RETENTION_MS) > 0
                    && window != WindowKind.NONE
                    && window != WindowKind.UNLIMITED) {
                materialized = materialized.withRetention(retention());
            }
        }
        boolean belowWindows = node.shape().isWindowed() && window == WindowKind.NONE;
        materialized = materialized.withKeySerde(belowWindows ? code.windowedKeySerde() : code.keySerde());
        if (!isCount()) {
            materialized = materialized.withValueSerde(code.valueSerde());
        }
        if (code.get(Option.FLIP_CACHING)) {
            materialized = materialized.withCachingDisabled();
        }
        return code.get(Option.UNLOGGED) ? materialized.withLoggingDisabled() : materialized;
    }

    private boolean isCount() {
        Operator operator = code.node().operator();
        return (operator == Operator.AGGREGATE || operator == Operator.REGROUP)
                && code.get(Option.FOLD) == Option.Fold.COUNT;
    }

    boolean isPersistent() {
        return code.scenario().isOnRocksDb(code.node());
    }

    Duration retention() {
        long spanMs = (code.get(Option.WINDOW) == WindowKind.SLIDING ? 2L : 1L) * code.get(Option.SIZE_MS);
        return Duration.ofMillis(spanMs + code.get(Option.GRACE_MS) + code.get(Option.EXTRA_RETENTION_MS));
    }

    private KeyValueBytesStoreSupplier keyValueSupplier() {
        String name = code.node().storeName();
        if (code.get(Option.BACKEND) == Backend.LRU) {
            return Stores.lruMap(name, code.get(Option.CAPACITY));
        } else if (!isPersistent()) {
            return Stores.inMemoryKeyValueStore(name);
        }
        return switch (code.get(Option.LAYOUT)) {
            case PLAIN -> Stores.persistentKeyValueStore(name);
            case TIMESTAMPED -> Stores.persistentTimestampedKeyValueStore(name);
            case HEADERS -> Stores.persistentTimestampedKeyValueStoreWithHeaders(name);
        };
    }

    private VersionedBytesStoreSupplier versionedSupplier() {
        return Stores.persistentVersionedKeyValueStore(code.node().storeName(), retention());
    }

    private WindowBytesStoreSupplier windowSupplier() {
        String name = code.node().storeName();
        Duration size = Duration.ofMillis(code.get(Option.SIZE_MS));
        boolean duplicates = code.get(Option.DUPLICATES);
        if (!isPersistent()) {
            return Stores.inMemoryWindowStore(name, retention(), size, duplicates);
        }
        return switch (code.get(Option.LAYOUT)) {
            case PLAIN -> Stores.persistentWindowStore(name, retention(), size, duplicates);
            case TIMESTAMPED -> Stores.persistentTimestampedWindowStore(name, retention(), size, duplicates);
            case HEADERS -> Stores.persistentTimestampedWindowStoreWithHeaders(name, retention(), size, duplicates);
        };
    }

    private SessionBytesStoreSupplier sessionSupplier() {
        String name = code.node().storeName();
        if (!isPersistent()) {
            return Stores.inMemorySessionStore(name, retention());
        }
        return code.get(Option.LAYOUT) == Layout.HEADERS
                ? Stores.persistentSessionStoreWithHeaders(name, retention())
                : Stores.persistentSessionStore(name, retention());
    }
}
