package org.apache.kafka.streams.query;

import java.util.Objects;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.processor.api.ReadOnlyRecord;

/** Asks a key-value store for one key's value, timestamp and headers. Immutable. */
@InterfaceStability.Evolving
public final class TimestampedKeyWithHeadersQuery<K, V> implements Query<ReadOnlyRecord<K, V>> {
    private final K key;
    private final boolean skipCache;

    private TimestampedKeyWithHeadersQuery(K key, boolean skipCache) {
        this.key = key;
        this.skipCache = skipCache;
    }

    public static <K, V> TimestampedKeyWithHeadersQuery<K, V> withKey(K key) {
        return new TimestampedKeyWithHeadersQuery<>(Objects.requireNonNull(key, "key must not be null"), false);
    }

    /** Asks the store beneath the record cache. */
    public TimestampedKeyWithHeadersQuery<K, V> skipCache() {
        return new TimestampedKeyWithHeadersQuery<>(key, true);
    }

    public K key() {
        return key;
    }

    public boolean isSkipCache() {
        return skipCache;
    }
}
