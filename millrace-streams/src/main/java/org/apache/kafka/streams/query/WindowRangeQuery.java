package org.apache.kafka.streams.query;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;

/** Asks for the windows of all keys or for one key's sessions. Immutable. */
public class WindowRangeQuery<K, V> implements Query<KeyValueIterator<Windowed<K>, V>> {
    private final K key;
    private final Instant timeFrom;
    private final Instant timeTo;

    private WindowRangeQuery(K key, Instant timeFrom, Instant timeTo) {
        this.key = key;
        this.timeFrom = timeFrom;
        this.timeTo = timeTo;
    }

    /** Selects a key's sessions in a session store. */
    public static <K, V> WindowRangeQuery<K, V> withKey(K key) {
        return new WindowRangeQuery<>(Objects.requireNonNull(key, "key must not be null"), null, null);
    }

    /** Selects the windows of a window store that start between the times, both included. */
    public static <K, V> WindowRangeQuery<K, V> withWindowStartRange(Instant timeFrom, Instant timeTo) {
        return new WindowRangeQuery<>(
                null,
                Objects.requireNonNull(timeFrom, "timeFrom must not be null"),
                Objects.requireNonNull(timeTo, "timeTo must not be null"));
    }

    public Optional<K> getKey() {
        return Optional.ofNullable(key);
    }

    public Optional<Instant> getTimeFrom() {
        return Optional.ofNullable(timeFrom);
    }

    public Optional<Instant> getTimeTo() {
        return Optional.ofNullable(timeTo);
    }

    @Override
    public String toString() {
        return "WindowRangeQuery{key=" + getKey() + ", timeFrom=" + getTimeFrom() + ", timeTo=" + getTimeTo() + "}";
    }
}
