package io.millrace.dsl;

import io.millrace.support.DefaultSerdes;
import io.millrace.support.Defaultable;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * For the windowed keys of an aggregation that goes by the default key serde. Kafka Streams gives that serde the whole
 * key, so one that can take it still gets it. Any other gets the inner key, as if it had been named.
 *
 * @param <K> the inner key
 * @param <R> the windowed key
 */
record DefaultWindowedSerde<K, R>(Function<Serde<K>, Serde<R>> windowed) implements Serde<R>, Defaultable<Serde<R>> {
    @Override
    public Serde<R> withDefaults(DefaultSerdes defaults) {
        return wrapping(defaults).orElseGet(() -> defaults.key(null));
    }

    /** Empty if the default serde gets the whole key. */
    Optional<Serde<R>> wrapping(DefaultSerdes defaults) {
        return Optional.of(defaults.<K>key(null))
                .filter(keys -> DeclaredTypes.refuses(keys.serializer(), Windowed.class))
                .map(windowed);
    }

    @Override
    public Serializer<R> serializer() {
        return new Writer<>(this);
    }

    @Override
    public Deserializer<R> deserializer() {
        return new Reader<>(this);
    }

    private static IllegalStateException unsettled() {
        return new IllegalStateException(
                "This serde stands for default.key.serde, and works only within a topology. Name a windowed serde instead.");
    }

    private record Writer<R>(DefaultWindowedSerde<?, R> serde) implements Serializer<R>, Defaultable<Serializer<R>> {
        @Override
        public Serializer<R> withDefaults(DefaultSerdes defaults) {
            return serde.withDefaults(defaults).serializer();
        }

        @Override
        public byte[] serialize(String topic, R key) {
            throw unsettled();
        }
    }

    private record Reader<R>(DefaultWindowedSerde<?, R> serde)
            implements Deserializer<R>, Defaultable<Deserializer<R>> {
        @Override
        public Deserializer<R> withDefaults(DefaultSerdes defaults) {
            return serde.withDefaults(defaults).deserializer();
        }

        @Override
        public R deserialize(String topic, byte[] bytes) {
            throw unsettled();
        }
    }
}
