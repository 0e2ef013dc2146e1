package io.millrace.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * The engine knows this class by its name, and relies on it to leave arrays alone. Neither module depends on the other,
 * so the engine asks through types of the JDK: {@link #toString}, {@link #test} and {@link #get}.
 */
final class JsonDeserializer<T>
        implements Deserializer<T>, Predicate<byte[]>, Supplier<Optional<UnaryOperator<Object>>> {
    private final JavaType type;
    private final ObjectReader reader;
    private final boolean hasDefaultMapper;

    JsonDeserializer(JavaType type, ObjectMapper mapper) {
        this.type = type;
        this.reader = mapper.readerFor(type);
        this.hasDefaultMapper = Json.MAPPER.equals(mapper);
    }

    @Override
    public @Nullable T deserialize(String topic, byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        try {
            return reader.readValue(bytes);
        } catch (IOException | RuntimeException e) {
            throw Failures.withoutContents("Cannot read " + bytes.length + " bytes as JSON of " + this, e);
        }
    }

    /** Whether the bytes are an object of whose fields the type knows none, so that it would be read as an empty one. */
    @Override
    public boolean test(byte[] bytes) {
        UnknownFields unknown = new UnknownFields();
        try {
            reader.withHandler(unknown).readValue(bytes);
            JsonNode row = reader.readTree(bytes);
            Set<String> fields = new HashSet<>();
            row.fieldNames().forEachRemaining(fields::add);
            return !fields.isEmpty() && unknown.names.containsAll(fields);
        } catch (IOException e) {
            return false;
        }
    }

    /** If the serde is sure to be lossless, what gives the value that it would read back. */
    @Override
    public Optional<UnaryOperator<Object>> get() {
        return hasDefaultMapper ? PlainRecords.rereader(type.getRawClass()) : Optional.empty();
    }

    /** The type that it reads. */
    @Override
    public String toString() {
        return type.toCanonical();
    }

    private final class UnknownFields extends DeserializationProblemHandler {
        final Set<String> names = new HashSet<>();

        @Override
        public boolean handleUnknownProperty(
                DeserializationContext context,
                JsonParser parser,
                com.fasterxml.jackson.databind.JsonDeserializer<?> deserializer,
                Object owner,
                String name) {
            if (type.hasRawClass(Failures.classOf(owner))) {
                names.add(name);
            }
            return false;
        }
    }
}
