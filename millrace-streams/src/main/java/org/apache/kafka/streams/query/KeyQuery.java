package org.apache.kafka.streams.query;

import java.util.Objects;
import org.apache.kafka.common.annotation.InterfaceStability;

/** Asks a key-value store for one key's value. Immutable. */
@InterfaceStability.Evolving
public final class KeyQuery<K, V> implements Query<V> {
    private final K key;
    private final boolean skipCache;

    private KeyQuery(K key, boolean skipCache) {
        this.key = key;
        this.skipCache = skipCache;
    }

    public static <K, V> KeyQuery<K, V> withKey(K key) {
        return new KeyQuery<>(Objects.requireNonNull(key, "key must not be null"), false);
    }

    /** Asks the store beneath the record cache. */
    public KeyQuery<K, V> skipCache() {
        return new KeyQuery<>(key, true);
    }

    public K getKey() {
        return key;
    }

    public boolean isSkipCache() {
        return skipCache;
    }
}
