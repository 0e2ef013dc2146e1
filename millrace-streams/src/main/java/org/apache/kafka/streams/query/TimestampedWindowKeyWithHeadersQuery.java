package org.apache.kafka.streams.query;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.ReadOnlyRecordIterator;

/** Asks a window store for one key's windows, with their timestamps and headers. Immutable. */
@InterfaceStability.Evolving
public final class TimestampedWindowKeyWithHeadersQuery<K, V> implements Query<ReadOnlyRecordIterator<Windowed<K>, V>> {
    private final K key;
    private final Instant timeFrom;
    private final Instant timeTo;

    private TimestampedWindowKeyWithHeadersQuery(K key, Instant timeFrom, Instant timeTo) {
        this.key = key;
        this.timeFrom = timeFrom;
        this.timeTo = timeTo;
    }

    /** Selects the windows that start between the times, both included. */
    public static <K, V> TimestampedWindowKeyWithHeadersQuery<K, V> withKeyAndWindowStartRange(
            K key, Instant timeFrom, Instant timeTo) {
        return new TimestampedWindowKeyWithHeadersQuery<>(
                Objects.requireNonNull(key, "key must not be null"),
                Objects.requireNonNull(timeFrom, "timeFrom must not be null"),
                Objects.requireNonNull(timeTo, "timeTo must not be null"));
    }

    public K key() {
        return key;
    }

    public Optional<Instant> timeFrom() {
        return Optional.ofNullable(timeFrom);
    }

    public Optional<Instant> timeTo() {
        return Optional.ofNullable(timeTo);
    }

    @Override
    public String toString() {
        return "TimestampedWindowKeyWithHeadersQuery{key=" + key + ", timeFrom=" + timeFrom() + ", timeTo=" + timeTo()
                + "}";
    }
}
