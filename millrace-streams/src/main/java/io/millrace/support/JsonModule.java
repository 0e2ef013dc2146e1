package io.millrace.support;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;

/** What the engine knows of the serdes of {@code millrace-json}. It goes by names, as neither module depends on the other. */
public final class JsonModule {
    private static final String SERIALIZER = "io.millrace.json.JsonSerializer";
    private static final String DESERIALIZER = "io.millrace.json.JsonDeserializer";
    private static final String SERDE = "io.millrace.json.JsonSerde";

    private JsonModule() {}

    static boolean owns(Class<?> type) {
        return type.getName().equals(SERIALIZER) || type.getName().equals(DESERIALIZER);
    }

    /** The name of the type that it reads, if the deserializer is the module's. */
    public static Optional<String> targetOf(Deserializer<?> deserializer) {
        return owns(deserializer.getClass()) ? Optional.of(String.valueOf(deserializer)) : Optional.empty();
    }

    /** Whether the deserializer is the module's, and would ignore every field of this row. */
    @SuppressWarnings("unchecked") // The module's tests hold it to this.
    public static boolean ignoresAllOf(Deserializer<?> deserializer, byte[] row) {
        return owns(deserializer.getClass()) && ((Predicate<byte[]>) deserializer).test(row);
    }

    /** If the serde is the module's and has proved itself lossless, what gives the value that it would read back. */
    @SuppressWarnings("unchecked") // The module's tests hold it to this.
    public static <T> Optional<UnaryOperator<T>> rereaderOf(Serde<T> serde) {
        boolean owned = Stream.<Class<?>>iterate(serde.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> type.getName().equals(SERDE));
        return owned ? ((Supplier<Optional<UnaryOperator<T>>>) serde.deserializer()).get() : Optional.empty();
    }
}
