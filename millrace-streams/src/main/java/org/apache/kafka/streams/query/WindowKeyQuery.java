package org.apache.kafka.streams.query;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.state.WindowStoreIterator;

/** Asks a window store for one key's windows. Immutable. */
@InterfaceStability.Evolving
public class WindowKeyQuery<K, V> implements Query<WindowStoreIterator<V>> {
    private final K key;
    private final Instant timeFrom;
    private final Instant timeTo;

    private WindowKeyQuery(K key, Instant timeFrom, Instant timeTo) {
        this.key = key;
        this.timeFrom = timeFrom;
        this.timeTo = timeTo;
    }

    /** Selects the windows that start between the times, both included. */
    public static <K, V> WindowKeyQuery<K, V> withKeyAndWindowStartRange(K key, Instant timeFrom, Instant timeTo) {
        return new WindowKeyQuery<>(
                key,
                Objects.requireNonNull(timeFrom, "timeFrom must not be null"),
                Objects.requireNonNull(timeTo, "timeTo must not be null"));
    }

    public K getKey() {
        return key;
    }

    public Optional<Instant> getTimeFrom() {
        return Optional.ofNullable(timeFrom);
    }

    public Optional<Instant> getTimeTo() {
        return Optional.ofNullable(timeTo);
    }

    @Override
    public String toString() {
        return "WindowKeyQuery{key=" + key + ", timeFrom=" + getTimeFrom() + ", timeTo=" + getTimeTo() + "}";
    }
}
