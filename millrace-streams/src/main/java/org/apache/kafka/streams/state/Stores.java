package org.apache.kafka.streams.state;

import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;

import io.millrace.state.typed.BuiltInSupplier;
import io.millrace.state.typed.StoreBuilders;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;

/**
 * Makes stores in two steps. A supplier says where the bytes live and for how long; the DSL takes one in {@code
 * Materialized}. A builder adds serdes, caching and logging; a topology takes one in {@code addStateStore}.
 *
 * <p>A null serde stands for the configured default. A persistent store keeps timestamps or headers only if its supplier
 * names them: otherwise timestamps are read as -1, and headers as empty.
 */
public final class Stores {
    public Stores() {}

    /** A key-value store that may grow beyond memory. */
    public static KeyValueBytesStoreSupplier persistentKeyValueStore(String name) {
        return BuiltInSupplier.keyValue(name, true, PLAIN);
    }

    /** A persistent key-value store that keeps each value's timestamp. */
    public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStore(String name) {
        return BuiltInSupplier.keyValue(name, true, TIMESTAMPED);
    }

    /** A persistent key-value store that keeps each value's timestamp and headers. */
    public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStoreWithHeaders(String name) {
        return BuiltInSupplier.keyValue(name, true, HEADERS);
    }

    /** A store that keeps replaced versions for the history retention, and refuses writes that are older than that. */
    public static VersionedBytesStoreSupplier persistentVersionedKeyValueStore(String name, Duration historyRetention) {
        return BuiltInSupplier.versioned(name, historyRetention);
    }

    /** A versioned store whose old versions are dropped a segment interval at a time. */
    public static VersionedBytesStoreSupplier persistentVersionedKeyValueStore(
            String name, Duration historyRetention, Duration segmentInterval) {
        return BuiltInSupplier.versioned(name, historyRetention, segmentInterval);
    }

    /** A key-value store on the heap, rebuilt from its changelog on every start. */
    public static KeyValueBytesStoreSupplier inMemoryKeyValueStore(String name) {
        return BuiltInSupplier.keyValue(name, false, PLAIN);
    }

    /** A key-value store on the heap that deletes the least recently used entry when it has more than this many. */
    public static KeyValueBytesStoreSupplier lruMap(String name, int maxCacheSize) {
        return BuiltInSupplier.lru(name, maxCacheSize);
    }

    /**
     * A window store that may grow beyond memory.
     *
     * @param retentionPeriod how long after its start a window is kept; at least the window size
     * @param retainDuplicates whether a put adds an entry beside those with the same key and start; this turns caching off
     */
    public static WindowBytesStoreSupplier persistentWindowStore(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates)
            throws IllegalArgumentException {
        return BuiltInSupplier.window(name, true, PLAIN, retentionPeriod, windowSize, retainDuplicates);
    }

    /** As {@link #persistentWindowStore}, keeping each value's timestamp. */
    public static WindowBytesStoreSupplier persistentTimestampedWindowStore(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates)
            throws IllegalArgumentException {
        return BuiltInSupplier.window(name, true, TIMESTAMPED, retentionPeriod, windowSize, retainDuplicates);
    }

    /** As {@link #persistentWindowStore}, keeping each value's timestamp and headers. */
    public static WindowBytesStoreSupplier persistentTimestampedWindowStoreWithHeaders(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates)
            throws IllegalArgumentException {
        return BuiltInSupplier.window(name, true, HEADERS, retentionPeriod, windowSize, retainDuplicates);
    }

    /** As {@link #persistentWindowStore}, but on the heap. */
    public static WindowBytesStoreSupplier inMemoryWindowStore(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates)
            throws IllegalArgumentException {
        return BuiltInSupplier.window(name, false, PLAIN, retentionPeriod, windowSize, retainDuplicates);
    }

    /** A session store that may grow beyond memory, and keeps a session for the retention period after its end. */
    public static SessionBytesStoreSupplier persistentSessionStore(String name, Duration retentionPeriod) {
        return BuiltInSupplier.session(name, true, PLAIN, retentionPeriod);
    }

    /** As {@link #persistentSessionStore}, keeping each value's headers. */
    public static SessionBytesStoreSupplier persistentSessionStoreWithHeaders(String name, Duration retentionPeriod) {
        return BuiltInSupplier.session(name, true, HEADERS, retentionPeriod);
    }

    /** As {@link #persistentSessionStore}, but on the heap. */
    public static SessionBytesStoreSupplier inMemorySessionStore(String name, Duration retentionPeriod) {
        return BuiltInSupplier.session(name, false, PLAIN, retentionPeriod);
    }

    /** Builds key-value stores of bare values. */
    public static <K, V> StoreBuilder<KeyValueStore<K, V>> keyValueStoreBuilder(
            KeyValueBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).keyValue(supplier);
    }

    /** Builds key-value stores of values with timestamps. */
    public static <K, V> StoreBuilder<TimestampedKeyValueStore<K, V>> timestampedKeyValueStoreBuilder(
            KeyValueBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).timestampedKeyValue(supplier);
    }

    /** Builds key-value stores of values with timestamps and headers. */
    public static <K, V>
            StoreBuilder<TimestampedKeyValueStoreWithHeaders<K, V>> timestampedKeyValueStoreWithHeadersBuilder(
                    KeyValueBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).keyValueWithHeaders(supplier);
    }

    /** Builds versioned stores, which cannot cache. */
    public static <K, V> StoreBuilder<VersionedKeyValueStore<K, V>> versionedKeyValueStoreBuilder(
            VersionedBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).versioned(supplier);
    }

    /** Builds window stores of bare values. */
    public static <K, V> StoreBuilder<WindowStore<K, V>> windowStoreBuilder(
            WindowBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).window(supplier);
    }

    /** Builds window stores of values with timestamps. */
    public static <K, V> StoreBuilder<TimestampedWindowStore<K, V>> timestampedWindowStoreBuilder(
            WindowBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).timestampedWindow(supplier);
    }

    /** Builds window stores of values with timestamps and headers. */
    public static <K, V> StoreBuilder<TimestampedWindowStoreWithHeaders<K, V>> timestampedWindowStoreWithHeadersBuilder(
            WindowBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).windowWithHeaders(supplier);
    }

    /** Builds session stores of bare values. */
    public static <K, V> StoreBuilder<SessionStore<K, V>> sessionStoreBuilder(
            SessionBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).session(supplier);
    }

    /** Builds session stores of values with headers. */
    public static <K, V> StoreBuilder<SessionStoreWithHeaders<K, V>> sessionStoreWithHeadersBuilder(
            SessionBytesStoreSupplier supplier, Serde<K> keySerde, Serde<V> valueSerde) {
        return new StoreBuilders<>(keySerde, valueSerde).sessionWithHeaders(supplier);
    }
}
