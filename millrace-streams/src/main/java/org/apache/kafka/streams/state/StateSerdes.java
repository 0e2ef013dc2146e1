package org.apache.kafka.streams.state;

import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.errors.StreamsException;

/** The key and value serdes of a store, with the topic name that is passed to them. */
public final class StateSerdes<K, V> {
    public static final int TIMESTAMP_SIZE = 8;
    public static final int BOOLEAN_SIZE = 1;

    private final String topic;
    private final Serde<K> keySerde;
    private final Serde<V> valueSerde;

    public StateSerdes(String topic, Serde<K> keySerde, Serde<V> valueSerde) {
        this.topic = Objects.requireNonNull(topic, "topic must not be null");
        this.keySerde = Objects.requireNonNull(keySerde, "key serde must not be null");
        this.valueSerde = Objects.requireNonNull(valueSerde, "value serde must not be null");
    }

    /** Uses Kafka's own serdes for the two classes. */
    public static <K, V> StateSerdes<K, V> withBuiltinTypes(String topic, Class<K> keyClass, Class<V> valueClass) {
        return new StateSerdes<>(topic, Serdes.serdeFrom(keyClass), Serdes.serdeFrom(valueClass));
    }

    public String topic() {
        return topic;
    }

    public Serde<K> keySerde() {
        return keySerde;
    }

    public Serde<V> valueSerde() {
        return valueSerde;
    }

    public Deserializer<K> keyDeserializer() {
        return keySerde.deserializer();
    }

    public Serializer<K> keySerializer() {
        return keySerde.serializer();
    }

    /**
     * Deserializes a key with empty headers.
     *
     * @deprecated Use {@link #keyFrom(byte[], Headers)}.
     */
    @Deprecated
    public K keyFrom(byte[] rawKey) {
        return keyFrom(rawKey, new RecordHeaders());
    }

    public K keyFrom(byte[] rawKey, Headers headers) {
        return keyDeserializer().deserialize(topic, headers, rawKey);
    }

    /**
     * Serializes a key with empty headers.
     *
     * @deprecated Use {@link #rawKey(Object, Headers)}.
     */
    @Deprecated
    public byte[] rawKey(K key) {
        return rawKey(key, new RecordHeaders());
    }

    public byte[] rawKey(K key, Headers headers) {
        return serialize(keySerializer(), key, headers, "key");
    }

    public Deserializer<V> valueDeserializer() {
        return valueSerde.deserializer();
    }

    public Serializer<V> valueSerializer() {
        return valueSerde.serializer();
    }

    /**
     * Deserializes a value with empty headers.
     *
     * @deprecated Use {@link #valueFrom(byte[], Headers)}.
     */
    @Deprecated
    public V valueFrom(byte[] rawValue) {
        return valueFrom(rawValue, new RecordHeaders());
    }

    public V valueFrom(byte[] rawValue, Headers headers) {
        return valueDeserializer().deserialize(topic, headers, rawValue);
    }

    /**
     * Serializes a value with empty headers.
     *
     * @deprecated Use {@link #rawValue(Object, Headers)}.
     */
    @Deprecated
    public byte[] rawValue(V value) {
        return rawValue(value, new RecordHeaders());
    }

    public byte[] rawValue(V value, Headers headers) {
        return serialize(valueSerializer(), value, headers, "value");
    }

    private <T> byte[] serialize(Serializer<T> serializer, T data, Headers headers, String role) {
        try {
            return serializer.serialize(topic, headers, data);
        } catch (ClassCastException e) {
            throw new StreamsException(
                    "The serializer %s cannot write this %s, since the %s is a %s. "
                                    .formatted(
                                            serializer.getClass().getName(),
                                            role,
                                            role,
                                            data == null
                                                    ? "unknown"
                                                    : data.getClass().getName())
                            + "Give the store a serde that fits, or change the default serdes.",
                    e);
        }
    }
}
