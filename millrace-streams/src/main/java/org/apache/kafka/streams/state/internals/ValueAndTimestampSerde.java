package org.apache.kafka.streams.state.internals;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.state.ValueAndTimestamp;

/** Not public API. Writes the timestamp in eight bytes, and then the value. */
public class ValueAndTimestampSerde<V> implements Serde<ValueAndTimestamp<V>> {
    private final Serde<V> values;

    public ValueAndTimestampSerde(Serde<V> values) {
        this.values = Objects.requireNonNull(values, "The serde of the values cannot be null.");
    }

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        values.configure(configs, isKey);
    }

    @Override
    public Serializer<ValueAndTimestamp<V>> serializer() {
        Serializer<V> serializer = values.serializer();
        return (topic, data) -> {
            byte[] value = data == null ? null : serializer.serialize(topic, data.value());
            return value == null
                    ? null
                    : ByteBuffer.allocate(Long.BYTES + value.length)
                            .putLong(data.timestamp())
                            .put(value)
                            .array();
        };
    }

    @Override
    public Deserializer<ValueAndTimestamp<V>> deserializer() {
        Deserializer<V> deserializer = values.deserializer();
        return (topic, bytes) -> bytes == null
                ? null
                : ValueAndTimestamp.make(
                        deserializer.deserialize(topic, Arrays.copyOfRange(bytes, Long.BYTES, bytes.length)),
                        ByteBuffer.wrap(bytes).getLong());
    }

    @Override
    public void close() {
        values.close();
    }
}
