package org.apache.kafka.streams.query;

import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ValueAndTimestamp;

/** Asks a key-value store for the values and timestamps between two keys, both included. Keys are ordered by their serialized bytes. Immutable. */
@InterfaceStability.Evolving
public final class TimestampedRangeQuery<K, V> implements Query<KeyValueIterator<K, ValueAndTimestamp<V>>> {
    private final K lower;
    private final K upper;
    private final ResultOrder resultOrder;

    private TimestampedRangeQuery(K lower, K upper, ResultOrder resultOrder) {
        this.lower = lower;
        this.upper = upper;
        this.resultOrder = resultOrder;
    }

    /** Selects the keys between the bounds. A null bound is open. */
    public static <K, V> TimestampedRangeQuery<K, V> withRange(K lower, K upper) {
        return new TimestampedRangeQuery<>(lower, upper, ResultOrder.ANY);
    }

    public static <K, V> TimestampedRangeQuery<K, V> withLowerBound(K lower) {
        return withRange(Objects.requireNonNull(lower, "lower must not be null"), null);
    }

    public static <K, V> TimestampedRangeQuery<K, V> withUpperBound(K upper) {
        return withRange(null, Objects.requireNonNull(upper, "upper must not be null"));
    }

    public static <K, V> TimestampedRangeQuery<K, V> withNoBounds() {
        return withRange(null, null);
    }

    public TimestampedRangeQuery<K, V> withAscendingKeys() {
        return new TimestampedRangeQuery<>(lower, upper, ResultOrder.ASCENDING);
    }

    public TimestampedRangeQuery<K, V> withDescendingKeys() {
        return new TimestampedRangeQuery<>(lower, upper, ResultOrder.DESCENDING);
    }

    public Optional<K> lowerBound() {
        return Optional.ofNullable(lower);
    }

    public Optional<K> upperBound() {
        return Optional.ofNullable(upper);
    }

    public ResultOrder resultOrder() {
        return resultOrder;
    }
}
