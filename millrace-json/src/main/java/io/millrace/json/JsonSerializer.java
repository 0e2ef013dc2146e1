package io.millrace.json;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** The engine knows this class by its name, and relies on it to return a new array each time. */
final class JsonSerializer<T> implements Serializer<T> {
    private final JavaType type;
    private final ObjectWriter declared;
    private final ObjectWriter untyped;

    /** One for each class of value that it has written. */
    private final Map<Class<?>, ObjectWriter> ofSubclasses = new ConcurrentHashMap<>();

    JsonSerializer(JavaType type, ObjectMapper mapper) {
        this.type = type;
        // Fetched eagerly, the serializer of a type with a type id goes by the class alone, without its arguments.
        this.untyped = type.hasGenericTypes()
                ? mapper.writer().without(SerializationFeature.EAGER_SERIALIZER_FETCH)
                : mapper.writer();
        this.declared = untyped.forType(type);
    }

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable T value) {
        if (value == null) {
            return null;
        }
        try {
            return writerOf(value.getClass()).writeValueAsBytes(value);
        } catch (IOException | RuntimeException e) {
            throw Failures.withoutContents("Cannot write " + type.toCanonical() + " as JSON", e);
        }
    }

    /** The declared type would leave out a subclass's fields. But only its arguments tell which values need a type id. */
    private ObjectWriter writerOf(Class<?> actual) {
        if (type.hasRawClass(actual) || type.isContainerType()) {
            return declared;
        }
        if (!type.hasGenericTypes()) {
            return untyped;
        }
        return ofSubclasses.computeIfAbsent(
                actual,
                subclass -> untyped.forType(untyped.getTypeFactory().constructSpecializedType(type, subclass, true)));
    }
}
