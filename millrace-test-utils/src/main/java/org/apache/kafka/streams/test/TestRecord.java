package org.apache.kafka.streams.test;

import java.time.Instant;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** A record that a test sends or expects. Without a time, it gets that of the topic into which it is piped. */
public class TestRecord<K, V> {
    private final K key;
    private final V value;
    private final Headers headers;
    private final Instant recordTime;

    /** The headers are copied; they and the time may be null. */
    public TestRecord(K key, V value, Headers headers, Instant recordTime) {
        this.key = key;
        this.value = value;
        this.headers = new RecordHeaders(headers);
        this.recordTime = recordTime;
    }

    /** The timestamp may be null, but not negative. */
    public TestRecord(K key, V value, Headers headers, Long timestampMs) {
        this(key, value, headers, timeOf(timestampMs));
    }

    /** Without headers. */
    public TestRecord(K key, V value, Instant recordTime) {
        this(key, value, null, recordTime);
    }

    /** Without a time. */
    public TestRecord(K key, V value, Headers headers) {
        this(key, value, headers, (Instant) null);
    }

    /** Without headers or time. */
    public TestRecord(K key, V value) {
        this(key, value, (Headers) null);
    }

    /** With a null key. */
    public TestRecord(V value) {
        this(null, value);
    }

    /** With the key, value, headers and time of a consumed record. */
    public TestRecord(ConsumerRecord<K, V> record) {
        this(record.key(), record.value(), record.headers(), Instant.ofEpochMilli(record.timestamp()));
    }

    /** With the key, value, headers and time of a produced record. */
    public TestRecord(ProducerRecord<K, V> record) {
        this(record.key(), record.value(), record.headers(), record.timestamp());
    }

    private static Instant timeOf(Long timestampMs) {
        if (timestampMs != null && timestampMs < 0) {
            throw new IllegalArgumentException(
                    "A record's timestamp must be null, or zero or more, but is %d.".formatted(timestampMs));
        }
        return timestampMs == null ? null : Instant.ofEpochMilli(timestampMs);
    }

    public Headers headers() {
        return headers;
    }

    public K key() {
        return key;
    }

    public V value() {
        return value;
    }

    /** The time in milliseconds, or null if it has none. */
    public Long timestamp() {
        return recordTime == null ? null : recordTime.toEpochMilli();
    }

    public Headers getHeaders() {
        return headers;
    }

    public K getKey() {
        return key;
    }

    public V getValue() {
        return value;
    }

    public Instant getRecordTime() {
        return recordTime;
    }

    /** Whether key, value, headers and time are equal. */
    public boolean equalsIgnorePartition(TestRecord<? extends K, ? super V> other) {
        return equals(other);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TestRecord<?, ?> that
                && Objects.equals(key, that.key)
                && Objects.equals(value, that.value)
                && headers.equals(that.headers)
                && Objects.equals(recordTime, that.recordTime);
    }

    @Override
    public int hashCode() {
        return Objects.hash(headers, key, value, recordTime);
    }

    @Override
    public String toString() {
        return "TestRecord[key=%s, value=%s, headers=%s, recordTime=%s]".formatted(key, value, headers, recordTime);
    }
}
