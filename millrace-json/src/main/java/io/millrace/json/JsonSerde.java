package io.millrace.json;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Extend this where a setting such as {@code default.value.serde} needs a class. Elsewhere use {@link Json#serde(Class)}.
 *
 * <pre>{@code
 * public class OrderSerde extends JsonSerde<Order> {}
 * }</pre>
 *
 * @param <T> what it reads and writes
 */
public class JsonSerde<T> implements Serde<T> {
    private final Serializer<T> serializer;
    private final Deserializer<T> deserializer;

    /** With the default mapper. */
    protected JsonSerde() {
        this(Json.MAPPER);
    }

    /** With your own mapper. */
    protected JsonSerde(ObjectMapper mapper) {
        JavaType[] arguments = mapper.constructType(getClass()).findTypeParameters(JsonSerde.class);
        if (arguments.length == 0 || getClass().getTypeParameters().length > 0) {
            throw new IllegalStateException(
                    getClass().getName() + " must name its type, as in \"extends JsonSerde<Order>\".");
        }
        serializer = new JsonSerializer<>(arguments[0], mapper);
        deserializer = new JsonDeserializer<>(arguments[0], mapper);
    }

    JsonSerde(JavaType type, ObjectMapper mapper) {
        serializer = new JsonSerializer<>(type, mapper);
        deserializer = new JsonDeserializer<>(type, mapper);
    }

    @Override
    public final Serializer<T> serializer() {
        return serializer;
    }

    @Override
    public final Deserializer<T> deserializer() {
        return deserializer;
    }
}
