package org.apache.kafka.streams.query;

import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.state.KeyValueIterator;

/** Asks a key-value store for the values between two keys, both included. Keys are ordered by their serialized bytes. Immutable. */
@InterfaceStability.Evolving
public final class RangeQuery<K, V> implements Query<KeyValueIterator<K, V>> {
    private final K lower;
    private final K upper;
    private final ResultOrder resultOrder;

    private RangeQuery(K lower, K upper, ResultOrder resultOrder) {
        this.lower = lower;
        this.upper = upper;
        this.resultOrder = resultOrder;
    }

    /** Selects the keys between the bounds. A null bound is open. */
    public static <K, V> RangeQuery<K, V> withRange(K lower, K upper) {
        return new RangeQuery<>(lower, upper, ResultOrder.ANY);
    }

    public static <K, V> RangeQuery<K, V> withLowerBound(K lower) {
        return withRange(Objects.requireNonNull(lower, "lower must not be null"), null);
    }

    public static <K, V> RangeQuery<K, V> withUpperBound(K upper) {
        return withRange(null, Objects.requireNonNull(upper, "upper must not be null"));
    }

    public static <K, V> RangeQuery<K, V> withNoBounds() {
        return withRange(null, null);
    }

    public RangeQuery<K, V> withAscendingKeys() {
        return new RangeQuery<>(lower, upper, ResultOrder.ASCENDING);
    }

    public RangeQuery<K, V> withDescendingKeys() {
        return new RangeQuery<>(lower, upper, ResultOrder.DESCENDING);
    }

    public Optional<K> getLowerBound() {
        return Optional.ofNullable(lower);
    }

    public Optional<K> getUpperBound() {
        return Optional.ofNullable(upper);
    }

    public ResultOrder resultOrder() {
        return resultOrder;
    }
}
