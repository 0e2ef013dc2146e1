package org.apache.kafka.streams.query;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.ReadOnlyRecordIterator;

/** Asks for the windows of all keys or for one key's sessions, with their timestamps and headers. Immutable. */
@InterfaceStability.Evolving
public final class TimestampedWindowRangeWithHeadersQuery<K, V>
        implements Query<ReadOnlyRecordIterator<Windowed<K>, V>> {
    private final K key;
    private final Instant timeFrom;
    private final Instant timeTo;

    private TimestampedWindowRangeWithHeadersQuery(K key, Instant timeFrom, Instant timeTo) {
        this.key = key;
        this.timeFrom = timeFrom;
        this.timeTo = timeTo;
    }

    /** Selects a key's sessions in a session store. */
    public static <K, V> TimestampedWindowRangeWithHeadersQuery<K, V> withKey(K key) {
        return new TimestampedWindowRangeWithHeadersQuery<>(
                Objects.requireNonNull(key, "key must not be null"), null, null);
    }

    /** Selects the windows of a window store that start between the times, both included. */
    public static <K, V> TimestampedWindowRangeWithHeadersQuery<K, V> withWindowStartRange(
            Instant timeFrom, Instant timeTo) {
        return new TimestampedWindowRangeWithHeadersQuery<>(
                null,
                Objects.requireNonNull(timeFrom, "timeFrom must not be null"),
                Objects.requireNonNull(timeTo, "timeTo must not be null"));
    }

    public Optional<K> key() {
        return Optional.ofNullable(key);
    }

    public Optional<Instant> timeFrom() {
        return Optional.ofNullable(timeFrom);
    }

    public Optional<Instant> timeTo() {
        return Optional.ofNullable(timeTo);
    }

    @Override
    public String toString() {
        return "TimestampedWindowRangeWithHeadersQuery{key=" + key() + ", timeFrom=" + timeFrom() + ", timeTo="
                + timeTo() + "}";
    }
}
