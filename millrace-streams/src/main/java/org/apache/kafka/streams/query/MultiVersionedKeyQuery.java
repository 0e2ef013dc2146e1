package org.apache.kafka.streams.query;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.state.VersionedRecordIterator;

/** Asks a versioned store for the versions of a key that were valid during a span of time. Immutable. */
@InterfaceStability.Evolving
public final class MultiVersionedKeyQuery<K, V> implements Query<VersionedRecordIterator<V>> {
    private final K key;
    private final Instant fromTime;
    private final Instant toTime;
    private final ResultOrder resultOrder;

    private MultiVersionedKeyQuery(K key, Instant fromTime, Instant toTime, ResultOrder resultOrder) {
        this.key = key;
        this.fromTime = fromTime;
        this.toTime = toTime;
        this.resultOrder = resultOrder;
    }

    /** Selects all versions. */
    public static <K, V> MultiVersionedKeyQuery<K, V> withKey(K key) {
        return new MultiVersionedKeyQuery<>(
                Objects.requireNonNull(key, "key must not be null"), null, null, ResultOrder.ANY);
    }

    /** Sets the start of the span; null leaves it open. */
    public MultiVersionedKeyQuery<K, V> fromTime(Instant fromTime) {
        return new MultiVersionedKeyQuery<>(key, fromTime, toTime, resultOrder);
    }

    public Optional<Instant> fromTime() {
        return Optional.ofNullable(fromTime);
    }

    /** Sets the end of the span; null leaves it open. */
    public MultiVersionedKeyQuery<K, V> toTime(Instant toTime) {
        return new MultiVersionedKeyQuery<>(key, fromTime, toTime, resultOrder);
    }

    public Optional<Instant> toTime() {
        return Optional.ofNullable(toTime);
    }

    public MultiVersionedKeyQuery<K, V> withAscendingTimestamps() {
        return new MultiVersionedKeyQuery<>(key, fromTime, toTime, ResultOrder.ASCENDING);
    }

    public MultiVersionedKeyQuery<K, V> withDescendingTimestamps() {
        return new MultiVersionedKeyQuery<>(key, fromTime, toTime, ResultOrder.DESCENDING);
    }

    public K key() {
        return key;
    }

    public ResultOrder resultOrder() {
        return resultOrder;
    }
}
