package io.millrace.json;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** The engine knows this class by its name, and relies on it to return a new array each time. */
final class JsonSerializer<T> implements Serializer<T> {
    private final JavaType type;
    private final ObjectWriter declared;
    private final ObjectWriter ofSubclass;

    JsonSerializer(JavaType type, ObjectMapper mapper) {
        this.type = type;
        this.declared = mapper.writerFor(type);
        // The declared writer would leave out a subclass's fields. But only it knows the type of a collection's
        // elements.
        this.ofSubclass = type.isContainerType() ? declared : mapper.writer();
    }

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable T value) {
        if (value == null) {
            return null;
        }
        try {
            return (type.hasRawClass(value.getClass()) ? declared : ofSubclass).writeValueAsBytes(value);
        } catch (IOException | RuntimeException e) {
            throw Failures.withoutContents("Cannot write " + type.toCanonical() + " as JSON", e);
        }
    }
}
