package org.apache.kafka.streams.state;

import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** A stored value with its timestamp and headers. The headers are not copied; null stands for none. */
public final class ValueTimestampHeaders<V> {
    private final V value;
    private final long timestamp;
    private final Headers headers;

    private ValueTimestampHeaders(V value, long timestamp, Headers headers) {
        this.value = value;
        this.timestamp = timestamp;
        this.headers = headers == null ? new RecordHeaders() : headers;
    }

    /** Combines the three, or returns null if the value is null. */
    public static <V> ValueTimestampHeaders<V> make(V value, long timestamp, Headers headers) {
        return value == null ? null : new ValueTimestampHeaders<>(value, timestamp, headers);
    }

    /** Combines the three, even if the value is null. */
    public static <V> ValueTimestampHeaders<V> makeAllowNullable(V value, long timestamp, Headers headers) {
        return new ValueTimestampHeaders<>(value, timestamp, headers);
    }

    public static <V> V getValueOrNull(ValueTimestampHeaders<V> valueTimestampHeaders) {
        return valueTimestampHeaders == null ? null : valueTimestampHeaders.value;
    }

    public V value() {
        return value;
    }

    public long timestamp() {
        return timestamp;
    }

    public Headers headers() {
        return headers;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ValueTimestampHeaders<?> that
                && Objects.equals(value, that.value)
                && timestamp == that.timestamp
                && Objects.equals(headers, that.headers);
    }

    @Override
    public int hashCode() {
        return Objects.hash(value, timestamp, headers);
    }

    @Override
    public String toString() {
        return "ValueTimestampHeaders{value=" + value + ", timestamp=" + timestamp + ", headers=" + headers + "}";
    }
}
