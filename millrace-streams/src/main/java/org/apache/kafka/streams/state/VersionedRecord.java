package org.apache.kafka.streams.state;

import java.util.Objects;
import java.util.Optional;

/** One version of a key: a value, never null, and the time from which it is valid. */
public final class VersionedRecord<V> {
    private final V value;
    private final long timestamp;
    private final Optional<Long> validTo;

    public VersionedRecord(V value, long timestamp) {
        this(value, timestamp, Optional.empty());
    }

    public VersionedRecord(V value, long timestamp, long validTo) {
        this(value, timestamp, Optional.of(validTo));
    }

    private VersionedRecord(V value, long timestamp, Optional<Long> validTo) {
        this.value = Objects.requireNonNull(value, "value must not be null");
        this.timestamp = timestamp;
        this.validTo = validTo;
    }

    public V value() {
        return value;
    }

    public long timestamp() {
        return timestamp;
    }

    /** The time at which the next version takes over, if known. */
    public Optional<Long> validTo() {
        return validTo;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof VersionedRecord<?> that
                && Objects.equals(value, that.value)
                && timestamp == that.timestamp
                && Objects.equals(validTo, that.validTo);
    }

    @Override
    public int hashCode() {
        return Objects.hash(value, timestamp, validTo);
    }

    @Override
    public String toString() {
        return "<" + value + "," + timestamp + "," + validTo + ">";
    }
}
