package org.apache.kafka.streams.kstream;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** Serdes for the keys of windowed results. */
public class WindowedSerdes {
    /** For the keys of tumbling, hopping, sliding and unlimited windows. */
    public static class TimeWindowedSerde<T> extends Serdes.WrapperSerde<Windowed<T>> {
        /** Takes the inner serde and the window size from the settings. */
        public TimeWindowedSerde() {
            super(new TimeWindowedSerializer<>(), new TimeWindowedDeserializer<>());
        }

        /**
         * Gives every window the end {@code Long.MAX_VALUE}.
         *
         * @deprecated Use the form with the window size.
         */
        @Deprecated
        public TimeWindowedSerde(Serde<T> inner) {
            this(inner, Long.MAX_VALUE);
        }

        /** The window size is in milliseconds. */
        public TimeWindowedSerde(Serde<T> inner, long windowSize) {
            super(
                    new TimeWindowedSerializer<>(inner.serializer()),
                    new TimeWindowedDeserializer<>(inner.deserializer(), windowSize));
        }

        /** Sets whether this serde reads the keys of a window store's changelog. What it writes is not affected. */
        public TimeWindowedSerde<T> forChangelog(boolean isChangelogTopic) {
            ((TimeWindowedDeserializer<T>) deserializer()).setIsChangelogTopic(isChangelogTopic);
            return this;
        }
    }

    /** For the keys of sessions. */
    public static class SessionWindowedSerde<T> extends Serdes.WrapperSerde<Windowed<T>> {
        /** Takes the inner serde from the settings. */
        public SessionWindowedSerde() {
            super(new SessionWindowedSerializer<>(), new SessionWindowedDeserializer<>());
        }

        public SessionWindowedSerde(Serde<T> inner) {
            super(
                    new SessionWindowedSerializer<>(inner.serializer()),
                    new SessionWindowedDeserializer<>(inner.deserializer()));
        }
    }

    /** A {@link TimeWindowedSerde} around Kafka's built-in serde for the type. The window size is in milliseconds. */
    public static <T> Serde<Windowed<T>> timeWindowedSerdeFrom(Class<T> type, long windowSize) {
        return new TimeWindowedSerde<>(Serdes.serdeFrom(type), windowSize);
    }

    /**
     * Gives every window the end {@code Long.MAX_VALUE}.
     *
     * @deprecated Use the form with the window size.
     */
    @Deprecated
    public static <T> Serde<Windowed<T>> timeWindowedSerdeFrom(Class<T> type) {
        return timeWindowedSerdeFrom(type, Long.MAX_VALUE);
    }

    /** A {@link SessionWindowedSerde} around Kafka's built-in serde for the type. */
    public static <T> Serde<Windowed<T>> sessionWindowedSerdeFrom(Class<T> type) {
        return new SessionWindowedSerde<>(Serdes.serdeFrom(type));
    }
}
