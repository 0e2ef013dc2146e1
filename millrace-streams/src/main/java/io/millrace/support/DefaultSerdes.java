package io.millrace.support;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.jspecify.annotations.Nullable;

/**
 * Fills in the serdes that a topology left to the configuration. A default is asked for only where one is missing,
 * since an application that names all its serdes need not configure any.
 */
public record DefaultSerdes(Supplier<Serde<?>> defaultKey, Supplier<Serde<?>> defaultValue) {
    public <T> Serde<T> key(@Nullable Serde<T> given) {
        return given == null ? cast(defaultKey.get()) : settle(given);
    }

    public <T> Serde<T> value(@Nullable Serde<T> given) {
        return given == null ? cast(defaultValue.get()) : settle(given);
    }

    public <T> Serializer<T> keySerializer(@Nullable Serializer<T> given) {
        return given == null ? this.<T>key(null).serializer() : settle(given);
    }

    public <T> Serializer<T> valueSerializer(@Nullable Serializer<T> given) {
        return given == null ? this.<T>value(null).serializer() : settle(given);
    }

    public <T> Deserializer<T> keyDeserializer(@Nullable Deserializer<T> given) {
        return given == null ? this.<T>key(null).deserializer() : settle(given);
    }

    public <T> Deserializer<T> valueDeserializer(@Nullable Deserializer<T> given) {
        return given == null ? this.<T>value(null).deserializer() : settle(given);
    }

    /** Null leaves the choice to the producer. */
    @SuppressWarnings("unchecked") // As in settle.
    public <K, V> @Nullable StreamPartitioner<K, V> partitioner(@Nullable StreamPartitioner<K, V> given) {
        return given instanceof Defaultable<?> ours
                ? ((Optional<StreamPartitioner<K, V>>) ours.withDefaults(this)).orElse(null)
                : given;
    }

    @SuppressWarnings("unchecked") // A Defaultable's type argument is its own role.
    private <T> T settle(T given) {
        return given instanceof Defaultable<?> wrapper ? (T) wrapper.withDefaults(this) : given;
    }

    @SuppressWarnings("unchecked") // A default of the wrong type fails on first use, where the error can name the node.
    private static <T> Serde<T> cast(Serde<?> serde) {
        return (Serde<T>) serde;
    }
}
