package org.apache.kafka.streams;

import io.millrace.testing.Driver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.test.TestRecord;

/**
 * Reads what a {@link TopologyTestDriver} has written to a topic. Reading takes records away, also from other readers
 * of that topic. Reading one when there is none throws {@link NoSuchElementException}.
 */
public class TestOutputTopic<K, V> {
    private final Driver driver;
    private final String topic;
    private final Deserializer<K> keyDeserializer;
    private final Deserializer<V> valueDeserializer;

    TestOutputTopic(Driver driver, String topic, Deserializer<K> keyDeserializer, Deserializer<V> valueDeserializer) {
        this.driver = driver;
        this.topic = Objects.requireNonNull(topic, "topicName must not be null");
        this.keyDeserializer = Objects.requireNonNull(keyDeserializer, "keyDeserializer must not be null");
        this.valueDeserializer = Objects.requireNonNull(valueDeserializer, "valueDeserializer must not be null");
    }

    /** Takes the next record's value. */
    public V readValue() {
        return readRecord().value();
    }

    /** Takes the next record's key and value. */
    public KeyValue<K, V> readKeyValue() {
        TestRecord<K, V> record = readRecord();
        return KeyValue.pair(record.key(), record.value());
    }

    /** Takes the next record. */
    public TestRecord<K, V> readRecord() {
        Queue<ProducerRecord<byte[], byte[]>> unread = driver.unread(topic);
        if (unread == null || unread.isEmpty()) {
            throw new NoSuchElementException((unread == null ? "Uninitialized" : "Empty") + " topic: " + topic);
        }
        ProducerRecord<byte[], byte[]> record = unread.remove();
        K key = keyDeserializer.deserialize(topic, record.headers(), record.key());
        V value = valueDeserializer.deserialize(topic, record.headers(), record.value());
        return new TestRecord<>(key, value, record.headers(), record.timestamp());
    }

    /** Takes all records. */
    public List<TestRecord<K, V>> readRecordsToList() {
        return readAll(this::readRecord);
    }

    /**
     * Takes all records, and returns each key's last value, which is null for a deleted key.
     *
     * @throws IllegalStateException if a key is null
     */
    public Map<K, V> readKeyValuesToMap() {
        Map<K, V> latest = new HashMap<>();
        while (!isEmpty()) {
            TestRecord<K, V> record = readRecord();
            if (record.key() == null) {
                throw new IllegalStateException("A record has no key, so readKeyValuesToMap() cannot hold it.");
            }
            latest.put(record.key(), record.value());
        }
        return latest;
    }

    /** Takes all records' keys and values. */
    public List<KeyValue<K, V>> readKeyValuesToList() {
        return readAll(this::readKeyValue);
    }

    /** Takes all records' values. */
    public List<V> readValuesToList() {
        return readAll(this::readValue);
    }

    private <T> List<T> readAll(Supplier<T> next) {
        List<T> all = new ArrayList<>();
        while (!isEmpty()) {
            all.add(next.get());
        }
        return all;
    }

    /** How many records have not been read. */
    public final long getQueueSize() {
        Queue<?> unread = driver.unread(topic);
        return unread == null ? 0 : unread.size();
    }

    /** Whether all records have been read. */
    public final boolean isEmpty() {
        return getQueueSize() == 0;
    }

    @Override
    public String toString() {
        return "TestOutputTopic[topic='%s', keyDeserializer=%s, valueDeserializer=%s, size=%d]"
                .formatted(
                        topic,
                        keyDeserializer.getClass().getSimpleName(),
                        valueDeserializer.getClass().getSimpleName(),
                        getQueueSize());
    }
}
