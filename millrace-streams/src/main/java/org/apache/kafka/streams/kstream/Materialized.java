package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import io.millrace.support.Durations;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/**
 * How a table is stored. Only a store that has a name, given here or by its supplier, can be queried. Each change
 * alters this object and returns it.
 */
public class Materialized<K, V, S extends StateStore> {
    protected StoreSupplier<S> storeSupplier;
    protected String storeName;
    protected Serde<V> valueSerde;
    protected Serde<K> keySerde;
    protected boolean loggingEnabled = true;
    protected boolean cachingEnabled = true;
    protected Map<String, String> topicConfig = new HashMap<>();
    protected Duration retention;
    protected DslStoreSuppliers dslStoreSuppliers;

    /** The built-in kinds of store. */
    public enum StoreType implements DslStoreSuppliers {
        ROCKS_DB,
        IN_MEMORY;

        @Override
        public void configure(Map<String, ?> configs) {
            suppliers().configure(configs);
        }

        @Override
        public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
            return suppliers().keyValueStore(params);
        }

        @Override
        public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
            return suppliers().windowStore(params);
        }

        @Override
        public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
            return suppliers().sessionStore(params);
        }

        private DslStoreSuppliers suppliers() {
            return switch (this) {
                case ROCKS_DB -> BuiltInDslStoreSuppliers.ROCKS_DB;
                case IN_MEMORY -> BuiltInDslStoreSuppliers.IN_MEMORY;
            };
        }
    }

    private Materialized() {}

    protected Materialized(Materialized<K, V, S> materialized) {
        requireNonNull(materialized, "materialized must not be null");
        storeSupplier = materialized.storeSupplier;
        storeName = materialized.storeName;
        valueSerde = materialized.valueSerde;
        keySerde = materialized.keySerde;
        loggingEnabled = materialized.loggingEnabled;
        cachingEnabled = materialized.cachingEnabled;
        topicConfig = materialized.topicConfig;
        retention = materialized.retention;
        dslStoreSuppliers = materialized.dslStoreSuppliers;
    }

    static <K, V, S extends StateStore> Materialized<K, V, S> defaults() {
        return new Materialized<>();
    }

    /** A nameless store of the given kind, such as a {@link StoreType}. */
    public static <K, V, S extends StateStore> Materialized<K, V, S> as(DslStoreSuppliers storeSuppliers) {
        return new Materialized<K, V, S>().withStoreType(storeSuppliers);
    }

    /** A store with this name, which must be legal for a Kafka topic because the changelog is named after it. */
    public static <K, V, S extends StateStore> Materialized<K, V, S> as(String storeName) {
        Named.validate(storeName);
        var materialized = new Materialized<K, V, S>();
        materialized.storeName = storeName;
        return materialized;
    }

    /** The supplier's store. Its retention must cover the windows' size and grace. */
    public static <K, V> Materialized<K, V, WindowStore<Bytes, byte[]>> as(WindowBytesStoreSupplier supplier) {
        return suppliedBy(supplier);
    }

    /** The supplier's store. Its retention must cover the sessions' gap and grace. */
    public static <K, V> Materialized<K, V, SessionStore<Bytes, byte[]>> as(SessionBytesStoreSupplier supplier) {
        return suppliedBy(supplier);
    }

    /** The supplier's store. A versioned one makes a versioned table. */
    public static <K, V> Materialized<K, V, KeyValueStore<Bytes, byte[]>> as(KeyValueBytesStoreSupplier supplier) {
        return suppliedBy(supplier);
    }

    private static <K, V, S extends StateStore> Materialized<K, V, S> suppliedBy(StoreSupplier<S> supplier) {
        var materialized = new Materialized<K, V, S>();
        materialized.storeSupplier = requireNonNull(supplier, "supplier must not be null");
        return materialized;
    }

    /** A nameless store. A null serde is inherited from upstream, or else comes from the application's settings. */
    public static <K, V, S extends StateStore> Materialized<K, V, S> with(Serde<K> keySerde, Serde<V> valueSerde) {
        return new Materialized<K, V, S>().withKeySerde(keySerde).withValueSerde(valueSerde);
    }

    public Materialized<K, V, S> withValueSerde(Serde<V> valueSerde) {
        this.valueSerde = valueSerde;
        return this;
    }

    public Materialized<K, V, S> withKeySerde(Serde<K> keySerde) {
        this.keySerde = keySerde;
        return this;
    }

    /** Keeps a changelog, as is the default, and creates it with these topic settings. */
    public Materialized<K, V, S> withLoggingEnabled(Map<String, String> config) {
        loggingEnabled = true;
        topicConfig = config == null ? new HashMap<>() : new HashMap<>(config);
        return this;
    }

    /** Keeps no changelog, so the store's contents are lost with the local state. */
    public Materialized<K, V, S> withLoggingDisabled() {
        loggingEnabled = false;
        topicConfig = new HashMap<>();
        return this;
    }

    /** Lets successive updates of a key be sent downstream as one. This is the default. */
    public Materialized<K, V, S> withCachingEnabled() {
        cachingEnabled = true;
        return this;
    }

    /** Sends every update downstream. */
    public Materialized<K, V, S> withCachingDisabled() {
        cachingEnabled = false;
        return this;
    }

    /**
     * Sets how long windows and sessions are kept, which must cover their size or gap and their grace. It has no effect
     * on key-value stores or on a supplier's store.
     */
    public Materialized<K, V, S> withRetention(Duration retention) throws IllegalArgumentException {
        if (Durations.millis(retention, "retention") < 0) {
            throw new IllegalArgumentException("The retention must be zero or more.");
        }
        this.retention = retention;
        return this;
    }

    /** Sets the kind of store. Throws {@link IllegalArgumentException} if a supplier has already decided that. */
    public Materialized<K, V, S> withStoreType(DslStoreSuppliers storeSuppliers) throws IllegalArgumentException {
        requireNonNull(storeSuppliers, "store type must not be null");
        if (storeSupplier != null) {
            throw new IllegalArgumentException("The store's supplier decides its type, so withStoreType() cannot.");
        }
        dslStoreSuppliers = storeSuppliers;
        return this;
    }
}
