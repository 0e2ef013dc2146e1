package org.apache.kafka.streams.processor.api;

import io.millrace.support.LentHeaders;
import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.errors.StreamsException;

/**
 * A key, a value, a timestamp and headers. Each record has its own copy of the headers, so changing them affects no
 * other record; keys and values are shared. The {@code with} methods return a new record.
 */
@SuppressWarnings({"JavaLangClash", "AvoidCommonTypeNames"})
public class Record<K, V> implements ReadOnlyRecord<K, V> {
    private final K key;
    private final V value;
    private final long timestamp;
    private final Headers headers;

    /**
     * Creates a record with a copy of the headers, or with none if they are null.
     *
     * @throws StreamsException if the timestamp is negative
     */
    public Record(K key, V value, long timestamp, Headers headers) {
        if (timestamp < 0) {
            throw new StreamsException(
                    "Malformed Record",
                    new IllegalArgumentException("A timestamp cannot be negative, but was " + timestamp));
        }
        this.key = key;
        this.value = value;
        this.timestamp = timestamp;
        this.headers = LentHeaders.takeOrCopy(headers);
    }

    public Record(K key, V value, long timestamp) {
        this(key, value, timestamp, null);
    }

    @Override
    public K key() {
        return key;
    }

    @Override
    public V value() {
        return value;
    }

    @Override
    public long timestamp() {
        return timestamp;
    }

    @Override
    public Headers headers() {
        return headers;
    }

    public <NewK> Record<NewK, V> withKey(NewK key) {
        return new Record<>(key, value, timestamp, headers);
    }

    public <NewV> Record<K, NewV> withValue(NewV value) {
        return new Record<>(key, value, timestamp, headers);
    }

    public Record<K, V> withTimestamp(long timestamp) {
        return new Record<>(key, value, timestamp, headers);
    }

    public Record<K, V> withHeaders(Headers headers) {
        return new Record<>(key, value, timestamp, headers);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Record<?, ?> that
                && Objects.equals(key, that.key)
                && Objects.equals(value, that.value)
                && timestamp == that.timestamp
                && Objects.equals(headers, that.headers);
    }

    @Override
    public int hashCode() {
        return Objects.hash(key, value, timestamp, headers);
    }

    @Override
    public String toString() {
        return "Record{key=" + key + ", value=" + value + ", timestamp=" + timestamp + ", headers=" + headers + "}";
    }
}
