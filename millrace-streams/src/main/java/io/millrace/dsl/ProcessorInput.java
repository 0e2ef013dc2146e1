package io.millrace.dsl;

import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the records that reach a user's processor: by its class, and by the serdes of its stream.
 *
 * @param api the processor's interface, whose first two type arguments are the key and the value that it takes
 * @param traits those that it has for an optimizer that sees processors
 */
record ProcessorInput(
        Supplier<?> processors,
        Class<?> api,
        @Nullable Serde<?> keySerde,
        @Nullable Serde<?> valueSerde,
        List<DslNode.Trait> traits) {
    /** Whether these serializers are sure to fail on such records. Null stands for one that is not known. */
    boolean isRefusedBy(@Nullable Serializer<?> keys, @Nullable Serializer<?> values) {
        Object processor = processors.get();
        return refuses(keys, DeclaredTypes.argument(processor, api, 0), keySerde)
                || refuses(values, DeclaredTypes.argument(processor, api, 1), valueSerde);
    }

    private static boolean refuses(@Nullable Serializer<?> serializer, Class<?> declared, @Nullable Serde<?> serde) {
        return DeclaredTypes.refuses(serializer, declared)
                || DeclaredTypes.refuses(serializer, DeclaredTypes.takenBy(Sinks.serializer(serde)));
    }
}
