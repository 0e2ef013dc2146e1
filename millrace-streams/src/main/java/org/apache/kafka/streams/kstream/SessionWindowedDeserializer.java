package org.apache.kafka.streams.kstream;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.internals.SessionWindow;

/** Reads what {@link SessionWindowedSerializer} writes, which is also the key of a session store's changelog. */
public class SessionWindowedDeserializer<T> implements Deserializer<Windowed<T>> {
    /** The setting that names the {@link Serde} of the inner key, if the constructor was given no deserializer. */
    public static final String WINDOWED_INNER_DESERIALIZER_CLASS = "windowed.inner.deserializer.class";

    private Deserializer<T> inner;

    /** Leaves the inner deserializer to {@link #configure}. */
    public SessionWindowedDeserializer() {}

    public SessionWindowedDeserializer(Deserializer<T> inner) {
        this.inner = inner;
    }

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        inner = WindowedKeys.inner(inner, configs, WINDOWED_INNER_DESERIALIZER_CLASS, Serde<T>::deserializer);
    }

    @Override
    public Windowed<T> deserialize(String topic, byte[] data) {
        return deserialize(topic, new RecordHeaders(), data);
    }

    @Override
    public Windowed<T> deserialize(String topic, Headers headers, byte[] data) {
        WindowedKeys.requireInner(inner, "Session", "Deserializer");
        if (data == null || data.length == 0) {
            return null;
        }
        byte[] key = WindowedKeys.keyOf(topic, data, 2 * Long.BYTES);
        ByteBuffer window = ByteBuffer.wrap(data).position(key.length);
        long endMs = window.getLong();
        long startMs = window.getLong();
        return new Windowed<>(inner.deserialize(topic, headers, key), new SessionWindow(startMs, endMs));
    }

    @Override
    public void close() {
        if (inner != null) {
            inner.close();
        }
    }
}
