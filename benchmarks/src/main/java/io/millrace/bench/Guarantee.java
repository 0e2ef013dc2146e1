package io.millrace.bench;

import java.util.Locale;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;

/** The values of {@code processing.guarantee}, and its absence, which on Millrace is a guarantee of its own. */
enum Guarantee {
    DEFAULT,
    AT_LEAST_ONCE,
    EXACTLY_ONCE_V2;

    Map<String, String> settings() {
        return this == DEFAULT ? Map.of() : Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, toString());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
