package org.apache.kafka.streams.query;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.state.VersionedRecord;

/** Asks a versioned store for one version of a key. Immutable. */
@InterfaceStability.Evolving
public final class VersionedKeyQuery<K, V> implements Query<VersionedRecord<V>> {
    private final K key;
    private final Instant asOfTimestamp;

    private VersionedKeyQuery(K key, Instant asOfTimestamp) {
        this.key = key;
        this.asOfTimestamp = asOfTimestamp;
    }

    /** Selects the latest version. */
    public static <K, V> VersionedKeyQuery<K, V> withKey(K key) {
        return new VersionedKeyQuery<>(Objects.requireNonNull(key, "key must not be null"), null);
    }

    /** Selects the version that was valid at the time. */
    public VersionedKeyQuery<K, V> asOf(Instant asOfTimestamp) {
        return new VersionedKeyQuery<>(key, Objects.requireNonNull(asOfTimestamp, "asOf timestamp must not be null"));
    }

    public K key() {
        return key;
    }

    public Optional<Instant> asOfTimestamp() {
        return Optional.ofNullable(asOfTimestamp);
    }
}
