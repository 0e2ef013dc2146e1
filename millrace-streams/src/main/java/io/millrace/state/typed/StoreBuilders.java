package io.millrace.state.typed;

import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Lifetime;
import io.millrace.state.Rows;
import io.millrace.state.SessionRows;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.WindowRows;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.SessionStoreWithHeaders;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.TimestampedKeyValueStoreWithHeaders;
import org.apache.kafka.streams.state.TimestampedWindowStore;
import org.apache.kafka.streams.state.TimestampedWindowStoreWithHeaders;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/** The builders of typed stores over one supplier and pair of serdes. A null serde stands for the configured default. */
public final class StoreBuilders<K, V> {
    private final @Nullable Serde<K> keySerde;
    private final @Nullable Serde<V> valueSerde;
    private final Lifetime lifetime;

    public StoreBuilders(@Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde) {
        this(keySerde, valueSerde, Lifetime.RETENTION);
    }

    /** For an aggregation that needs its rows for a time of its own. */
    public StoreBuilders(@Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde, Lifetime lifetime) {
        this.lifetime = lifetime;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
    }

    public StoreBuilder<KeyValueStore<K, V>> keyValue(KeyValueBytesStoreSupplier supplier) {
        return keyValue(supplier, PLAIN, TypedKeyValueStore::plain);
    }

    public StoreBuilder<TimestampedKeyValueStore<K, V>> timestampedKeyValue(KeyValueBytesStoreSupplier supplier) {
        return keyValue(supplier, TIMESTAMPED, TypedKeyValueStore.Timestamped<K, V>::new);
    }

    public StoreBuilder<TimestampedKeyValueStoreWithHeaders<K, V>> keyValueWithHeaders(
            KeyValueBytesStoreSupplier supplier) {
        return keyValue(supplier, HEADERS, TypedKeyValueStore.WithHeaders<K, V>::new);
    }

    public StoreBuilder<WindowStore<K, V>> window(WindowBytesStoreSupplier supplier) {
        return window(supplier, PLAIN, TypedWindowStore::plain);
    }

    public StoreBuilder<TimestampedWindowStore<K, V>> timestampedWindow(WindowBytesStoreSupplier supplier) {
        return window(supplier, TIMESTAMPED, TypedWindowStore.Timestamped<K, V>::new);
    }

    public StoreBuilder<TimestampedWindowStoreWithHeaders<K, V>> windowWithHeaders(WindowBytesStoreSupplier supplier) {
        return window(supplier, HEADERS, TypedWindowStore.WithHeaders<K, V>::new);
    }

    public StoreBuilder<SessionStore<K, V>> session(SessionBytesStoreSupplier supplier) {
        return session(supplier, PLAIN, TypedSessionStore::plain);
    }

    public StoreBuilder<SessionStoreWithHeaders<K, V>> sessionWithHeaders(SessionBytesStoreSupplier supplier) {
        return session(supplier, HEADERS, TypedSessionStore.WithHeaders<K, V>::new);
    }

    public StoreBuilder<VersionedKeyValueStore<K, V>> versioned(VersionedBytesStoreSupplier supplier) {
        return builder(
                supplier,
                StoreKind.VERSIONED,
                TIMESTAMPED,
                TaskState::openVersioned,
                CustomVersions::over,
                TypedVersionedStore<K, V>::new);
    }

    private <S extends StateStore> StoreBuilder<S> keyValue(
            KeyValueBytesStoreSupplier supplier,
            DslStoreFormat format,
            BiFunction<StoreCore<K, V, KeyValueRows>, Access, S> view) {
        return builder(supplier, StoreKind.KEY_VALUE, format, TaskState::openKeyValue, CustomKeyValues::over, view);
    }

    private <S extends StateStore> StoreBuilder<S> window(
            WindowBytesStoreSupplier supplier,
            DslStoreFormat format,
            BiFunction<StoreCore<K, V, WindowRows>, Access, S> view) {
        return builder(supplier, StoreKind.WINDOW, format, TaskState::openWindow, CustomWindows::over, view);
    }

    private <S extends StateStore> StoreBuilder<S> session(
            SessionBytesStoreSupplier supplier,
            DslStoreFormat format,
            BiFunction<StoreCore<K, V, SessionRows>, Access, S> view) {
        return builder(supplier, StoreKind.SESSION, format, TaskState::openSession, CustomSessions::over, view);
    }

    private <B extends StateStore, R extends Rows<R>, S extends StateStore> StoreBuilder<S> builder(
            StoreSupplier<B> supplier,
            StoreKind kind,
            DslStoreFormat format,
            BiFunction<TaskState, StoreSpec, R> own,
            BiFunction<StoreAdapter, B, R> custom,
            BiFunction<StoreCore<K, V, R>, Access, S> view) {
        Objects.requireNonNull(supplier, "supplier must not be null");
        String name = Objects.requireNonNull(supplier.name(), "name must not be null");
        if (supplier instanceof BuiltInSupplier builtIn && builtIn.shape.kind() == kind) {
            DslStoreFormat kept =
                    !builtIn.shape.persistent() || StoreViews.covers(builtIn.format, format) ? format : builtIn.format;
            return new TypedStoreBuilder<>(name, builtIn.shape, lifetime, keySerde, valueSerde, (caching, logging) -> {
                StoreSpec spec =
                        new StoreSpec(name, builtIn.shape, kept, caching, logging, lifetime, builtIn.apacheLayout());
                return view.apply(
                        new StoreCore<>(
                                spec,
                                format,
                                null,
                                keySerde,
                                valueSerde,
                                (host, root) -> own.apply(host.state(), spec)),
                        Access.BUILDER);
            });
        }
        return new TypedStoreBuilder<>(
                name, shapeOf(supplier, kind, true), Lifetime.RETENTION, keySerde, valueSerde, (caching, logging) -> {
                    B store = supplier.get();
                    StoreSpec spec = new StoreSpec(
                            name,
                            shapeOf(supplier, kind, store.persistent()),
                            keptBy(store, kind, format),
                            caching,
                            logging);
                    return view.apply(
                            new StoreCore<>(
                                    spec,
                                    format,
                                    store,
                                    keySerde,
                                    valueSerde,
                                    (host, root) -> custom.apply(StoreAdapter.open(store, spec, host, root), store)),
                            Access.BUILDER);
                });
    }

    /** A persistent store may hold values from before, so it gets a richer format only if it declares that it expects one. */
    private static DslStoreFormat keptBy(StateStore store, StoreKind kind, DslStoreFormat format) {
        if (format == PLAIN
                || kind == StoreKind.VERSIONED
                || !store.persistent()
                || (format == HEADERS && store instanceof HeadersBytesStore)) {
            return format;
        }
        return kind != StoreKind.SESSION && store instanceof TimestampedBytesStore ? TIMESTAMPED : PLAIN;
    }

    private static StoreShape shapeOf(StoreSupplier<?> supplier, StoreKind kind, boolean persistent) {
        if (supplier instanceof WindowBytesStoreSupplier windows) {
            return new StoreShape(
                    kind,
                    persistent,
                    windows.retentionPeriod(),
                    windows.segmentIntervalMs(),
                    windows.windowSize(),
                    windows.retainDuplicates(),
                    StoreShape.UNBOUNDED);
        }
        if (supplier instanceof SessionBytesStoreSupplier sessions) {
            return new StoreShape(
                    kind,
                    persistent,
                    sessions.retentionPeriod(),
                    sessions.segmentIntervalMs(),
                    0,
                    false,
                    StoreShape.UNBOUNDED);
        }
        long retentionMs = supplier instanceof VersionedBytesStoreSupplier versions ? versions.historyRetentionMs() : 0;
        return new StoreShape(kind, persistent, retentionMs, 0, 0, false, StoreShape.UNBOUNDED);
    }
}
