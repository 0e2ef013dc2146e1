package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.internals.TimeWindow;

/** Reads what {@link TimeWindowedSerializer} writes. The bytes hold only the start, so the size must be given. */
public class TimeWindowedDeserializer<T> implements Deserializer<Windowed<T>> {
    /** The setting for the window size, if the constructor was given none. */
    public static final String WINDOW_SIZE_MS_CONFIG = "window.size.ms";

    /** The setting that names the {@link Serde} of the inner key, if the constructor was given no deserializer. */
    public static final String WINDOWED_INNER_DESERIALIZER_CLASS = "windowed.inner.deserializer.class";

    private Deserializer<T> inner;
    private Long windowSizeMs;
    private boolean changelog;

    /** Leaves the inner deserializer and the window size to {@link #configure}. */
    public TimeWindowedDeserializer() {}

    /**
     * Gives every window the end {@code Long.MAX_VALUE}.
     *
     * @deprecated Use the form with the window size.
     */
    @Deprecated
    public TimeWindowedDeserializer(Deserializer<T> inner) {
        this(inner, Long.MAX_VALUE);
    }

    public TimeWindowedDeserializer(Deserializer<T> inner, Long windowSize) {
        this.inner = inner;
        this.windowSizeMs = windowSize;
    }

    /** The window size in milliseconds, or null if not yet known. */
    public Long getWindowSize() {
        return windowSizeMs;
    }

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        Object configuredSize = configs.get(WINDOW_SIZE_MS_CONFIG);
        if ((windowSizeMs == null) == (configuredSize == null)) {
            throw new IllegalArgumentException(
                    "A time-windowed deserializer needs its window size either from its constructor or from "
                            + WINDOW_SIZE_MS_CONFIG + ", but has it from "
                            + (configuredSize == null ? "neither." : "both."));
        }
        if (configuredSize != null) {
            windowSizeMs = (Long) ConfigDef.parseType(WINDOW_SIZE_MS_CONFIG, configuredSize, ConfigDef.Type.LONG);
        }
        inner = WindowedKeys.inner(inner, configs, WINDOWED_INNER_DESERIALIZER_CLASS, Serde<T>::deserializer);
    }

    @Override
    public Windowed<T> deserialize(String topic, byte[] data) {
        return deserialize(topic, new RecordHeaders(), data);
    }

    @Override
    public Windowed<T> deserialize(String topic, Headers headers, byte[] data) {
        WindowedKeys.requireInner(inner, "Time", "Deserializer");
        if (data == null || data.length == 0) {
            return null;
        }
        long sizeMs = requireNonNull(
                windowSizeMs,
                "The window size is unknown. Pass it to the constructor, or set " + WINDOW_SIZE_MS_CONFIG + ".");
        byte[] key = WindowedKeys.keyOf(topic, data, changelog ? Long.BYTES + Integer.BYTES : Long.BYTES);
        long startMs = ByteBuffer.wrap(data).getLong(key.length);
        // An unlimited window has the size Long.MAX_VALUE, which overflows any start but the epoch.
        long endMs = startMs + Math.min(sizeMs, Long.MAX_VALUE - startMs);
        return new Windowed<>(inner.deserialize(topic, headers, key), new TimeWindow(startMs, endMs));
    }

    @Override
    public void close() {
        if (inner != null) {
            inner.close();
        }
    }

    /** Whether keys come from a window store's changelog, where a sequence number follows the start. */
    public void setIsChangelogTopic(boolean isChangelogTopic) {
        changelog = isChangelogTopic;
    }
}
