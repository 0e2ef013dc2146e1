package org.apache.kafka.streams;

import io.millrace.testing.Driver;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.test.TestRecord;

/**
 * Pipes records into a {@link TopologyTestDriver}. A record without a time gets the topic's, which then advances by the
 * step that the topic was created with.
 */
public class TestInputTopic<K, V> {
    private final Driver driver;
    private final String topic;
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final Duration autoAdvance;
    private Instant time;

    TestInputTopic(
            Driver driver,
            String topic,
            Serializer<K> keySerializer,
            Serializer<V> valueSerializer,
            Instant start,
            Duration autoAdvance) {
        this.driver = driver;
        this.topic = Objects.requireNonNull(topic, "topicName must not be null");
        this.keySerializer = Objects.requireNonNull(keySerializer, "keySerializer must not be null");
        this.valueSerializer = Objects.requireNonNull(valueSerializer, "valueSerializer must not be null");
        this.time = Objects.requireNonNull(start, "startTimestamp must not be null");
        this.autoAdvance = forward(autoAdvance, "autoAdvance");
    }

    private static Duration forward(Duration step, String name) {
        if (Objects.requireNonNull(step, name + " must not be null").isNegative()) {
            throw new IllegalArgumentException(name + " must be zero or more");
        }
        return step;
    }

    /** Moves the time of later records forward. Neither stream time nor the wall clock moves. */
    public void advanceTime(Duration advance) {
        time = time.plus(forward(advance, "advance"));
    }

    /** Sends a record and processes it. */
    public void pipeInput(TestRecord<K, V> record) {
        Instant recordTime = record.getRecordTime();
        if (recordTime == null) {
            recordTime = time;
            time = time.plus(autoAdvance);
        }
        byte[] key = keySerializer.serialize(topic, record.headers(), record.key());
        byte[] value = valueSerializer.serialize(topic, record.headers(), record.value());
        driver.pipe(topic, recordTime.toEpochMilli(), key, value, record.headers());
    }

    /** Sends a value with a null key. */
    public void pipeInput(V value) {
        pipeInput(new TestRecord<>(value));
    }

    /** Sends a key and value at the topic's time. */
    public void pipeInput(K key, V value) {
        pipeInput(new TestRecord<>(key, value));
    }

    /** Sends a value with a null key at the given time. */
    public void pipeInput(V value, Instant timestamp) {
        pipeInput(new TestRecord<K, V>(null, value, timestamp));
    }

    /** Sends a key and value at the given time. */
    public void pipeInput(K key, V value, long timestampMs) {
        pipeInput(new TestRecord<>(key, value, null, timestampMs));
    }

    /** Sends a key and value at the given time. */
    public void pipeInput(K key, V value, Instant timestamp) {
        pipeInput(new TestRecord<>(key, value, timestamp));
    }

    /** Sends the records one by one. */
    public void pipeRecordList(List<? extends TestRecord<K, V>> records) {
        for (TestRecord<K, V> record : records) {
            pipeInput(record);
        }
    }

    /** Sends the pairs one by one at the topic's time. */
    public void pipeKeyValueList(List<KeyValue<K, V>> keyValues) {
        keyValues.forEach(pair -> pipeInput(pair.key, pair.value));
    }

    /** Sends the values one by one with null keys, at the topic's time. */
    public void pipeValueList(List<V> values) {
        values.forEach(value -> pipeInput(value));
    }

    /** Sends the pairs at evenly spaced times. The topic's own time does not move. */
    public void pipeKeyValueList(List<KeyValue<K, V>> keyValues, Instant startTimestamp, Duration advance) {
        Instant next = startTimestamp;
        for (KeyValue<K, V> pair : keyValues) {
            pipeInput(pair.key, pair.value, next);
            next = next.plus(advance);
        }
    }

    /** Sends the values with null keys at evenly spaced times. The topic's own time does not move. */
    public void pipeValueList(List<V> values, Instant startTimestamp, Duration advance) {
        pipeKeyValueList(
                values.stream().map(value -> new KeyValue<K, V>(null, value)).toList(), startTimestamp, advance);
    }

    @Override
    public String toString() {
        return "TestInputTopic[topic='%s', keySerializer=%s, valueSerializer=%s]"
                .formatted(
                        topic,
                        keySerializer.getClass().getSimpleName(),
                        valueSerializer.getClass().getSimpleName());
    }
}
