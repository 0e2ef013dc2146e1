package io.millrace.dsl;

import io.millrace.state.Lifetime;
import io.millrace.state.typed.StoreBuilders;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.jspecify.annotations.Nullable;

/** An operator's own copy of a {@link Materialized}, completed with a name and inherited serdes, and the store made from it. */
final class Materialization<K, V, S extends StateStore> extends Materialized<K, V, S> {
    private final Dsl dsl;
    private boolean given = true;
    private @Nullable String generatedName;
    private @Nullable Serde<K> passedKeySerde;
    private @Nullable Serde<V> passedValueSerde;

    Materialization(Dsl dsl, Materialized<K, V, S> materialized) {
        super(Objects.requireNonNull(materialized, "materialized must not be null"));
        this.dsl = dsl;
    }

    /** For an operator that was given no options. */
    static <K, V, S extends StateStore> Materialization<K, V, S> defaults(Dsl dsl) {
        Materialization<K, V, S> defaults = new Materialization<>(dsl, Materialized.with(null, null));
        defaults.given = false;
        return defaults;
    }

    boolean wasGiven() {
        return given;
    }

    /** Takes a number for the store's name, unless the user named it. */
    Materialization<K, V, S> orNamed(String prefix) {
        if (givenName() == null) {
            generatedName = dsl.names.nextStore(prefix);
        }
        return this;
    }

    /** Fills in the serdes that the user left out, for the store and for the table. */
    Materialization<K, V, S> inheriting(@Nullable Serde<K> keys, @Nullable Serde<V> values) {
        keySerde = keySerde == null ? keys : keySerde;
        valueSerde = valueSerde == null ? values : valueSerde;
        return this;
    }

    /** Serdes for the table and what follows it where the user left them out. The store itself takes the defaults. */
    Materialization<K, V, S> passingOn(@Nullable Serde<K> keys, @Nullable Serde<V> values) {
        passedKeySerde = keys;
        passedValueSerde = values;
        return this;
    }

    /** The user's name for the store, under which it can be queried, or null. */
    @Nullable
    String givenName() {
        return storeSupplier == null ? storeName : storeSupplier.name();
    }

    String name() {
        String chosen = givenName();
        return chosen == null ? Objects.requireNonNull(generatedName) : chosen;
    }

    @Nullable
    Serde<K> keySerde() {
        return keySerde == null ? passedKeySerde : keySerde;
    }

    @Nullable
    Serde<V> valueSerde() {
        return valueSerde == null ? passedValueSerde : valueSerde;
    }

    @Nullable
    StoreSupplier<S> supplier() {
        return storeSupplier;
    }

    boolean isVersioned() {
        return storeSupplier instanceof VersionedBytesStoreSupplier;
    }

    /** The retention that the user asked for, or else the one given. */
    long retentionMs(long defaultMs) {
        return retention == null ? defaultMs : retention.toMillis();
    }

    /** For {@code ensure.explicit.internal.resource.naming}, which also refuses a store that may be needed later. */
    void reportIfUnnamed() {
        if (givenName() == null) {
            dsl.names.unnamedStore(name(), loggingEnabled);
        }
    }

    /** A store with this name, type, caching and logging. */
    DslStore store(DslStore.Recipe recipe) {
        reportIfUnnamed();
        DslStore store = new DslStore(dsl, name(), dslStoreSuppliers, recipe);
        if (cachingEnabled) {
            store.withCachingEnabled();
        }
        return loggingEnabled ? store.withLoggingEnabled(topicConfig) : store.withLoggingDisabled();
    }

    DslStore keyValueStore() {
        if (storeSupplier instanceof VersionedBytesStoreSupplier versioned) {
            dsl.historyRetentionsMs.put(name(), versioned.historyRetentionMs());
        }
        return store((suppliers, format) -> {
            KeyValueBytesStoreSupplier supplier = storeSupplier instanceof KeyValueBytesStoreSupplier chosen
                    ? chosen
                    : suppliers.keyValueStore(new DslKeyValueParams(name(), format));
            if (supplier instanceof VersionedBytesStoreSupplier versioned) {
                return Stores.versionedKeyValueStoreBuilder(versioned, keySerde, valueSerde);
            }
            return supplier instanceof HeadersBytesStoreSupplier
                    ? Stores.timestampedKeyValueStoreWithHeadersBuilder(supplier, keySerde, valueSerde)
                    : Stores.timestampedKeyValueStoreBuilder(supplier, keySerde, valueSerde);
        });
    }

    /** The caller has checked the retention. */
    DslStore windowStore(long retentionMs, Lifetime lifetime, long sizeMs, EmitStrategy emit, boolean sliding) {
        DslStore store = store((suppliers, format) -> {
            WindowBytesStoreSupplier supplier = storeSupplier instanceof WindowBytesStoreSupplier chosen
                    ? chosen
                    : suppliers.windowStore(new DslWindowParams(
                            name(),
                            Duration.ofMillis(retentionMs),
                            Duration.ofMillis(sizeMs),
                            false,
                            emit,
                            sliding,
                            format));
            StoreBuilders<K, V> builders = new StoreBuilders<>(keySerde, valueSerde, lifetime);
            return supplier instanceof HeadersBytesStoreSupplier
                    ? builders.windowWithHeaders(supplier)
                    : builders.timestampedWindow(supplier);
        });
        // With final results of fixed windows, the cache has nothing to merge, but still decides what stays visible.
        return sliding ? cachingUnlessFinal(store, emit) : store;
    }

    /** As {@link #windowStore}, for sessions. */
    DslStore sessionStore(long retentionMs, Lifetime lifetime, EmitStrategy emit) {
        DslStore store = store((suppliers, format) -> {
            SessionBytesStoreSupplier supplier = storeSupplier instanceof SessionBytesStoreSupplier chosen
                    ? chosen
                    : suppliers.sessionStore(new DslSessionParams(
                            name(),
                            Duration.ofMillis(retentionMs),
                            emit,
                            format == DslStoreFormat.HEADERS ? format : DslStoreFormat.PLAIN));
            StoreBuilders<K, V> builders = new StoreBuilders<>(keySerde, valueSerde, lifetime);
            return supplier instanceof HeadersBytesStoreSupplier
                    ? builders.sessionWithHeaders(supplier)
                    : builders.session(supplier);
        });
        return cachingUnlessFinal(store, emit);
    }

    private static DslStore cachingUnlessFinal(DslStore store, EmitStrategy emit) {
        return emit.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE ? store.withCachingDisabled() : store;
    }
}
