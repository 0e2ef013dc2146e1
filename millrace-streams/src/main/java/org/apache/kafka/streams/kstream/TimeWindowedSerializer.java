package org.apache.kafka.streams.kstream;

import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.internals.WindowedSerializer;

/** Writes a key followed by its window's start, as a big-endian long. */
public class TimeWindowedSerializer<T> implements WindowedSerializer<T> {
    /** The setting that names the {@link Serde} of the inner key, if the constructor was given no serializer. */
    public static final String WINDOWED_INNER_SERIALIZER_CLASS = "windowed.inner.serializer.class";

    private Serializer<T> inner;

    /** Leaves the inner serializer to {@link #configure}. */
    public TimeWindowedSerializer() {}

    public TimeWindowedSerializer(Serializer<T> inner) {
        this.inner = inner;
    }

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        inner = WindowedKeys.inner(inner, configs, WINDOWED_INNER_SERIALIZER_CLASS, Serde<T>::serializer);
    }

    @Override
    public byte[] serialize(String topic, Windowed<T> data) {
        return serialize(topic, new RecordHeaders(), data);
    }

    @Override
    public byte[] serialize(String topic, Headers headers, Windowed<T> data) {
        WindowedKeys.requireInner(inner, "Time", "Serializer");
        if (data == null) {
            return null;
        }
        return WindowedKeys.startWith(inner.serialize(topic, headers, data.key()), Long.BYTES)
                .putLong(data.window().start())
                .array();
    }

    @Override
    public byte[] serializeBaseKey(String topic, Windowed<T> data) {
        return serializeBaseKey(topic, new RecordHeaders(), data);
    }

    @Override
    public byte[] serializeBaseKey(String topic, Headers headers, Windowed<T> data) {
        return WindowedKeys.requireInner(inner, "Time", "Serializer").serialize(topic, headers, data.key());
    }

    @Override
    public void close() {
        if (inner != null) {
            inner.close();
        }
    }
}
