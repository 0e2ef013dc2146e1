package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;

/** What the serializers and deserializers of windowed keys share: finding the inner serde, and the key's bytes. */
final class WindowedKeys {
    /** The older setting, which names one serde for both directions. */
    private static final String INNER_SERDE_CLASS = "windowed.inner.class.serde";

    private WindowedKeys() {}

    /**
     * Picks the inner serializer or deserializer: the one given to the constructor, or that of the serde named by the
     * settings. It is not passed the settings, because Kafka Streams does not do so and they could change its bytes.
     */
    static <T, S> S inner(S given, Map<String, ?> configs, String setting, Function<Serde<T>, S> side) {
        String usedSetting = configs.get(setting) != null ? setting : INNER_SERDE_CLASS;
        Object serdeClass = configs.get(usedSetting);
        if (serdeClass == null) {
            if (given == null) {
                throw new IllegalArgumentException("A windowed serde has no serde for the key inside the window. "
                        + "Pass one to its constructor, or set " + setting + ".");
            }
            return given;
        }
        S configured = side.apply(newSerde(usedSetting, serdeClass));
        if (given == null) {
            return configured;
        }
        if (given.getClass() != configured.getClass()) {
            throw new IllegalArgumentException(
                    "A windowed serde was constructed with %s, but %s asks for %s. Remove one of them."
                            .formatted(
                                    given.getClass().getName(),
                                    usedSetting,
                                    configured.getClass().getName()));
        }
        return given;
    }

    @SuppressWarnings("unchecked") // A class name says nothing about the type of key.
    private static <T> Serde<T> newSerde(String setting, Object serdeClass) {
        var type = (Class<?>) ConfigDef.parseType(setting, serdeClass, ConfigDef.Type.CLASS);
        if (!Serde.class.isAssignableFrom(type)) {
            throw new ConfigException(
                    setting, serdeClass, "It must name a Serde, even where only one direction is used.");
        }
        try {
            return (Serde<T>) type.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            var failure = new ConfigException(
                    setting, serdeClass, "It needs a working public constructor without arguments.");
            failure.initCause(e);
            throw failure;
        }
    }

    /** {@code kind} is "Time" or "Session", and {@code role} "Serializer" or "Deserializer". */
    static <S> S requireInner(S inner, String kind, String role) {
        if (inner == null) {
            throw new NullPointerException(
                    ("There is no inner %s. Pass one to " + "new %sWindowed%s(%s), or configure one.")
                            .formatted(role.toLowerCase(Locale.ROOT), kind, role, role));
        }
        return inner;
    }

    /** A buffer that holds the key and has room for {@code windowBytes} more. */
    static ByteBuffer startWith(byte[] key, int windowBytes) {
        requireNonNull(key, "A windowed key cannot be written when the key inside it serializes to null.");
        return ByteBuffer.allocate(key.length + windowBytes).put(key);
    }

    /** The bytes in front of the last {@code windowBytes}. */
    static byte[] keyOf(String topic, byte[] data, int windowBytes) {
        if (data.length < windowBytes) {
            throw new SerializationException(
                    ("A key of %d bytes in topic %s is too short to hold a window of %d bytes. "
                                    + "Was it written with the same kind of windowed serde?")
                            .formatted(data.length, topic, windowBytes));
        }
        return Arrays.copyOf(data, data.length - windowBytes);
    }
}
