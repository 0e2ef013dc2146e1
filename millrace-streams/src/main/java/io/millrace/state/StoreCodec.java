package io.millrace.state;

import io.millrace.support.SerdeArrays;
import java.util.function.LongConsumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/**
 * Turns one store's keys and values into bytes and back. Serdes always get headers, which they may read and change. No array
 * that a serde could keep is shared with the store.
 */
public final class StoreCodec<K, V> {
    private final String store;
    private final String topic;
    private final Serde<K> keySerde;
    private final Serde<V> valueSerde;
    private final Serializer<K> keySerializer;
    private final Deserializer<K> keyDeserializer;
    private final Serializer<V> valueSerializer;
    private final Deserializer<V> valueDeserializer;
    private final boolean keysSeeHeaders;
    private final boolean copiesWrittenKeys;
    private final boolean copiesReadKeys;
    private final boolean copiesWrittenValues;
    private final boolean copiesReadValues;

    public StoreCodec(String store, String topic, Serde<K> keySerde, Serde<V> valueSerde) {
        this.store = store;
        this.topic = topic;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
        this.keySerializer = keySerde.serializer();
        this.keyDeserializer = keySerde.deserializer();
        this.valueSerializer = valueSerde.serializer();
        this.valueDeserializer = valueSerde.deserializer();
        this.keysSeeHeaders = seesHeaders(keySerializer);
        this.copiesWrittenKeys = SerdeArrays.mayKeep(keySerializer);
        this.copiesReadKeys = SerdeArrays.mayKeep(keyDeserializer);
        this.copiesWrittenValues = SerdeArrays.mayKeep(valueSerializer);
        this.copiesReadValues = SerdeArrays.mayKeep(valueDeserializer);
    }

    private StoreCodec(StoreCodec<K, V> plain, SerdeTimer timer) {
        this.store = plain.store;
        this.topic = plain.topic;
        this.keySerde = plain.keySerde;
        this.valueSerde = plain.valueSerde;
        this.keySerializer = new TimedSerializer<>(plain.keySerializer, timer::wroteKey);
        this.keyDeserializer = plain.keyDeserializer;
        this.valueSerializer = new TimedSerializer<>(plain.valueSerializer, timer::wroteValue);
        this.valueDeserializer = new TimedDeserializer<>(plain.valueDeserializer, timer::readValue);
        this.keysSeeHeaders = plain.keysSeeHeaders;
        this.copiesWrittenKeys = plain.copiesWrittenKeys;
        this.copiesReadKeys = plain.copiesReadKeys;
        this.copiesWrittenValues = plain.copiesWrittenValues;
        this.copiesReadValues = plain.copiesReadValues;
    }

    /** A codec that does the same, and tells the timer. This one stays as cheap as it is. */
    public StoreCodec<K, V> timedBy(SerdeTimer timer) {
        return new StoreCodec<>(this, timer);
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

    public byte[] keyBytes(K key, Headers headers) {
        try {
            byte[] bytes = keySerializer.serialize(topic, headers, key);
            return copiesWrittenKeys && bytes != null ? bytes.clone() : bytes;
        } catch (ClassCastException e) {
            throw mismatch("key", keySerializer, key, e);
        }
    }

    /**
     * The key's bytes for a further operation on the same record. Only a serializer that sees headers is called again,
     * since what it adds to them on each call shows in the output.
     */
    public byte[] keyBytesAgain(K key, byte[] bytes, Headers headers) {
        return keysSeeHeaders ? keyBytes(key, headers) : bytes;
    }

    public byte @Nullable [] valueBytes(@Nullable V value, Headers headers) {
        try {
            return value == null
                    ? null
                    : SerdeArrays.copyIf(copiesWrittenValues, valueSerializer.serialize(topic, headers, value));
        } catch (ClassCastException e) {
            throw mismatch("value", valueSerializer, value, e);
        }
    }

    public K key(byte[] bytes, Headers headers) {
        return keyDeserializer.deserialize(topic, headers, copiesReadKeys ? bytes.clone() : bytes);
    }

    public @Nullable V value(byte @Nullable [] bytes, Headers headers) {
        return bytes == null
                ? null
                : valueDeserializer.deserialize(topic, headers, copiesReadValues ? bytes.clone() : bytes);
    }

    private static boolean seesHeaders(Serializer<?> serializer) {
        try {
            return serializer
                            .getClass()
                            .getMethod("serialize", String.class, Headers.class, Object.class)
                            .getDeclaringClass()
                    != Serializer.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Serializer lacks its own method", e);
        }
    }

    private StreamsException mismatch(String part, Serializer<?> serializer, @Nullable Object data, Exception cause) {
        return new StreamsException(
                ("Store '%s' cannot write a %s of type %s with the serializer %s. "
                                + "Give the store a matching serde, through Materialized or its builder, or change default.%s.serde.")
                        .formatted(
                                store,
                                part,
                                data == null ? "unknown" : data.getClass().getName(),
                                (serializer instanceof TimedSerializer<?> timed ? timed.inner : serializer)
                                        .getClass()
                                        .getName(),
                                part),
                cause);
    }

    private record TimedSerializer<T>(Serializer<T> inner, LongConsumer took) implements Serializer<T> {
        @Override
        public byte[] serialize(String topic, T data) {
            return inner.serialize(topic, data);
        }

        @Override
        public byte[] serialize(String topic, Headers headers, T data) {
            long startNanos = System.nanoTime();
            byte[] bytes = inner.serialize(topic, headers, data);
            took.accept(System.nanoTime() - startNanos);
            return bytes;
        }
    }

    private record TimedDeserializer<T>(Deserializer<T> inner, LongConsumer took) implements Deserializer<T> {
        @Override
        public T deserialize(String topic, byte[] bytes) {
            return inner.deserialize(topic, bytes);
        }

        @Override
        public T deserialize(String topic, Headers headers, byte[] bytes) {
            long startNanos = System.nanoTime();
            T data = inner.deserialize(topic, headers, bytes);
            took.accept(System.nanoTime() - startNanos);
            return data;
        }
    }
}
