package io.millrace.examples.support;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/** Writes values of one class as JSON. Null stays null, so tombstones survive. */
public record JsonSerde<T>(Class<T> type) implements Serde<T> {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Override
    public Serializer<T> serializer() {
        return (topic, value) -> {
            try {
                return value == null ? null : JSON.writeValueAsBytes(value);
            } catch (IOException e) {
                throw new SerializationException("Cannot write a " + type.getSimpleName() + " as JSON.", e);
            }
        };
    }

    @Override
    public Deserializer<T> deserializer() {
        return (topic, bytes) -> {
            try {
                return bytes == null ? null : JSON.readValue(bytes, type);
            } catch (IOException e) {
                throw new SerializationException("Cannot read a " + type.getSimpleName() + " from JSON.", e);
            }
        };
    }
}
