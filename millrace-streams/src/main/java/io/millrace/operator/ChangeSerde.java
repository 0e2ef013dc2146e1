package io.millrace.operator;

import io.millrace.support.DefaultSerdes;
import io.millrace.support.Defaultable;
import io.millrace.support.SerdeArrays;
import io.millrace.support.Varints;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * The values of the topic that regroups a table. The last byte tells what comes before it: an old value, a new value, or
 * the new one's length as a varint and then both.
 */
public final class ChangeSerde {
    private static final byte OLD = 0;
    private static final byte NEW = 1;
    private static final byte BOTH = 2;
    /** The same three forms again, with a byte for {@link Change#isLatest} after the values. They are only read. */
    private static final byte FLAGGED = 3;

    private ChangeSerde() {}

    /** A null serde stands for the default. */
    public static <V> Serializer<Change<V>> serializer(@Nullable Serde<V> values) {
        return new Writer<>(values == null ? null : values.serializer());
    }

    public static <V> Deserializer<Change<V>> deserializer(@Nullable Serde<V> values) {
        return new Reader<>(values == null ? null : values.deserializer());
    }

    private record Writer<V>(@Nullable Serializer<V> values)
            implements Serializer<Change<V>>, Defaultable<Serializer<Change<V>>> {
        @Override
        public Serializer<Change<V>> withDefaults(DefaultSerdes defaults) {
            return new Writer<>(defaults.valueSerializer(values));
        }

        @Override
        public byte[] serialize(String topic, Change<V> change) {
            return serialize(topic, new RecordHeaders(), change);
        }

        @Override
        public byte[] serialize(String topic, Headers headers, Change<V> change) {
            byte form = change.oldValue() == null ? NEW : change.newValue() == null ? OLD : BOTH;
            byte[] added = bytes(topic, headers, change.newValue());
            if (form == BOTH && SerdeArrays.mayKeep(Objects.requireNonNull(values))) {
                // The serializer may use its array again for the old value.
                added = added.clone();
            }
            byte[] removed = bytes(topic, headers, change.oldValue());
            ByteBuffer buffer = ByteBuffer.allocate(Varints.MAX_BYTES + added.length + removed.length + 1);
            if (form == BOTH) {
                Varints.put(buffer, added.length);
            }
            buffer.put(added).put(removed).put(form);
            return Arrays.copyOf(buffer.array(), buffer.position());
        }

        private byte[] bytes(String topic, Headers headers, @Nullable V value) {
            return value == null
                    ? new byte[0]
                    : Objects.requireNonNull(
                            Objects.requireNonNull(values).serialize(topic, headers, value),
                            "The value serde of groupBy() wrote null for a value that is not null.");
        }
    }

    private record Reader<V>(@Nullable Deserializer<V> values)
            implements Deserializer<Change<V>>, Defaultable<Deserializer<Change<V>>> {
        @Override
        public Deserializer<Change<V>> withDefaults(DefaultSerdes defaults) {
            return new Reader<>(defaults.valueDeserializer(values));
        }

        @Override
        public Change<V> deserialize(String topic, byte[] data) {
            return deserialize(topic, new RecordHeaders(), data);
        }

        @Override
        public Change<V> deserialize(String topic, Headers headers, byte[] data) {
            int form = data == null || data.length == 0 ? -1 : data[data.length - 1];
            if (form < OLD || form > FLAGGED + BOTH) {
                throw new SerializationException(
                        "Topic " + topic
                                + " holds a record that is not the change of a regrouped table. Only the application may write to it.");
            }
            int end = data.length - (form < FLAGGED ? 1 : 2);
            boolean isLatest = form < FLAGGED || data[end] != 0;
            ByteBuffer buffer = ByteBuffer.wrap(data, 0, end);
            return switch (form % FLAGGED) {
                case OLD -> new Change<>(null, value(topic, headers, buffer, end), isLatest);
                case NEW -> new Change<>(value(topic, headers, buffer, end), null, isLatest);
                default ->
                    new Change<>(
                            value(topic, headers, buffer, Varints.get(buffer)),
                            value(topic, headers, buffer, buffer.remaining()),
                            isLatest);
            };
        }

        private V value(String topic, Headers headers, ByteBuffer buffer, int length) {
            byte[] bytes = new byte[Objects.checkIndex(length, buffer.remaining() + 1)];
            buffer.get(bytes);
            return Objects.requireNonNull(values).deserialize(topic, headers, bytes);
        }
    }
}
