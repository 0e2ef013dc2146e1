package io.millrace.operator.join;

import io.millrace.support.DefaultSerdes;
import io.millrace.support.Defaultable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.jspecify.annotations.Nullable;

/**
 * The right row for one subscription. On the wire: a version byte, the hash if there is one, and the value if there is one.
 *
 * @param hash that of the left value which asked, or null if the left row was deleted
 * @param partition where the left row lives; known only before the response is sent
 */
public record Response<R>(
        @Nullable ValueHash hash, @Nullable R value, int partition) {
    private static final int VERSION = 0;

    /** The header that tells a value of no bytes from no value, which the bytes cannot. It ends at the resolver. */
    private static final String EMPTY = "millrace.empty.v1";

    static void unmark(Headers headers) {
        if (headers.lastHeader(EMPTY) != null) {
            headers.remove(EMPTY);
        }
    }

    /** A null serde stands for the default. */
    public static <R> Serde<Response<R>> serde(@Nullable Serde<R> values) {
        return Serdes.serdeFrom(
                new Writer<>(values == null ? null : values.serializer()),
                new Reader<>(values == null ? null : values.deserializer()));
    }

    /** Back to the partition that asked, if the subscription named it. */
    @SuppressWarnings("removal") // A lambda implements the deprecated method.
    public static <K, R> StreamPartitioner<K, Response<R>> toSubscriber() {
        return (topic, key, response, partitionCount) ->
                response.partition() < 0 ? Optional.empty() : Optional.of(Set.of(response.partition()));
    }

    private record Writer<R>(@Nullable Serializer<R> values)
            implements Serializer<Response<R>>, Defaultable<Serializer<Response<R>>> {
        @Override
        public Serializer<Response<R>> withDefaults(DefaultSerdes defaults) {
            return new Writer<>(defaults.valueSerializer(values));
        }

        @Override
        public byte[] serialize(String topic, Response<R> response) {
            return serialize(topic, new RecordHeaders(), response);
        }

        @Override
        public byte[] serialize(String topic, Headers headers, Response<R> response) {
            ValueHash hash = response.hash();
            byte[] value = response.value() == null
                    ? null
                    : Objects.requireNonNull(values).serialize(topic, headers, response.value());
            // Kafka Streams passes the mark on, so an input can have it.
            unmark(headers);
            if (value != null && value.length == 0) {
                headers.add(EMPTY, new byte[0]);
            }
            ByteBuffer bytes =
                    ByteBuffer.allocate(1 + (hash == null ? 0 : ValueHash.BYTES) + (value == null ? 0 : value.length));
            bytes.put((byte) (hash == null ? VERSION | Subscription.NO_HASH : VERSION));
            if (hash != null) {
                hash.writeTo(bytes);
            }
            return (value == null ? bytes : bytes.put(value)).array();
        }
    }

    private record Reader<R>(@Nullable Deserializer<R> values)
            implements Deserializer<Response<R>>, Defaultable<Deserializer<Response<R>>> {
        @Override
        public Deserializer<Response<R>> withDefaults(DefaultSerdes defaults) {
            return new Reader<>(defaults.valueDeserializer(values));
        }

        @Override
        public Response<R> deserialize(String topic, byte[] message) {
            return deserialize(topic, new RecordHeaders(), message);
        }

        @Override
        public Response<R> deserialize(String topic, Headers headers, byte[] message) {
            Subscription.version(message, VERSION);
            ByteBuffer bytes = ByteBuffer.wrap(message);
            ValueHash hash = (bytes.get() & Subscription.NO_HASH) == 0 ? ValueHash.readFrom(bytes) : null;
            R value = bytes.hasRemaining() || headers.lastHeader(EMPTY) != null
                    ? Objects.requireNonNull(values)
                            .deserialize(topic, headers, Arrays.copyOfRange(message, bytes.position(), message.length))
                    : null;
            return new Response<>(hash, value, Subscription.UNKNOWN_PARTITION);
        }
    }
}
