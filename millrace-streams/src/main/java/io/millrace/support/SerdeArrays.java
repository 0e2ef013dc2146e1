package io.millrace.support;

import java.util.Set;
import org.apache.kafka.common.serialization.BooleanDeserializer;
import org.apache.kafka.common.serialization.BooleanSerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.DoubleDeserializer;
import org.apache.kafka.common.serialization.DoubleSerializer;
import org.apache.kafka.common.serialization.FloatDeserializer;
import org.apache.kafka.common.serialization.FloatSerializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.ShortDeserializer;
import org.apache.kafka.common.serialization.ShortSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.serialization.UUIDDeserializer;
import org.apache.kafka.common.serialization.UUIDSerializer;
import org.apache.kafka.streams.kstream.SessionWindowedDeserializer;
import org.apache.kafka.streams.kstream.SessionWindowedSerializer;
import org.apache.kafka.streams.kstream.TimeWindowedDeserializer;
import org.apache.kafka.streams.kstream.TimeWindowedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Knows which serdes leave their arrays alone. Any other may return the same array again, or keep and change the one
 * that it is given, so what is stored must be a copy. A subclass can do either, and is not known.
 */
public final class SerdeArrays {
    private static final Set<Class<?>> SAFE = Set.of(
            BooleanSerializer.class,
            BooleanDeserializer.class,
            ShortSerializer.class,
            ShortDeserializer.class,
            IntegerSerializer.class,
            IntegerDeserializer.class,
            LongSerializer.class,
            LongDeserializer.class,
            FloatSerializer.class,
            FloatDeserializer.class,
            DoubleSerializer.class,
            DoubleDeserializer.class,
            StringSerializer.class,
            StringDeserializer.class,
            UUIDSerializer.class,
            UUIDDeserializer.class,
            // These copy between their own array and that of the serde within.
            TimeWindowedSerializer.class,
            TimeWindowedDeserializer.class,
            SessionWindowedSerializer.class,
            SessionWindowedDeserializer.class);

    private SerdeArrays() {}

    public static boolean mayKeep(Serializer<?> serializer) {
        return !isSafe(serializer.getClass());
    }

    public static boolean mayKeep(Deserializer<?> deserializer) {
        return !isSafe(deserializer.getClass());
    }

    private static boolean isSafe(Class<?> type) {
        return SAFE.contains(type) || JsonModule.owns(type);
    }

    public static byte @Nullable [] copyIf(boolean needed, byte @Nullable [] bytes) {
        return needed && bytes != null ? bytes.clone() : bytes;
    }
}
