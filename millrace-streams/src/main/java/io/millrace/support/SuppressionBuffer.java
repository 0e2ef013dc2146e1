package io.millrace.support;

import java.util.Map;
import org.apache.kafka.streams.kstream.Suppressed;
import org.jspecify.annotations.Nullable;

/**
 * The readable form of a {@link Suppressed.BufferConfig}. A bound that was not set is {@link Long#MAX_VALUE}.
 *
 * @param emitEarly whether a full buffer emits its oldest entries; if not, it stops the application
 */
public record SuppressionBuffer(
        long maxRecords, long maxBytes, boolean emitEarly, boolean loggingEnabled, Map<String, String> topicConfig) {
    private static final SuppressionBuffer UNBOUNDED =
            new SuppressionBuffer(Long.MAX_VALUE, Long.MAX_VALUE, false, true, Map.of());

    public SuppressionBuffer {
        topicConfig = Map.copyOf(topicConfig);
    }

    public static Suppressed.StrictBufferConfig unbounded() {
        return new Strict(UNBOUNDED);
    }

    /** Null stands for an unbounded buffer. A user's own implementation is refused, as it cannot be read. */
    public static SuppressionBuffer of(Suppressed.@Nullable BufferConfig<?> config) {
        if (config == null) {
            return UNBOUNDED;
        }
        if (config instanceof Config<?> known) {
            return known.buffer();
        }
        throw new IllegalArgumentException(
                "A buffer must come from BufferConfig.unbounded(), maxRecords() or maxBytes().");
    }

    // Kafka Streams turns logging back on at each such change. An application written that way has buffered updates in
    // a changelog, which would be lost if we read its calls differently.
    private SuppressionBuffer bounded(long maxRecords, long maxBytes, boolean emitEarly) {
        return new SuppressionBuffer(maxRecords, maxBytes, emitEarly, true, topicConfig);
    }

    private SuppressionBuffer logged(boolean loggingEnabled, Map<String, String> topicConfig) {
        return new SuppressionBuffer(maxRecords, maxBytes, emitEarly, loggingEnabled, topicConfig);
    }

    /** The API tells strict from eager by type, so there are two thin views of the one value. */
    private interface Config<BC extends Suppressed.BufferConfig<BC>> extends Suppressed.BufferConfig<BC> {
        SuppressionBuffer buffer();

        BC with(SuppressionBuffer buffer);

        @Override
        default BC withMaxRecords(long recordLimit) {
            return with(buffer().bounded(recordLimit, buffer().maxBytes, buffer().emitEarly));
        }

        @Override
        default BC withMaxBytes(long byteLimit) {
            return with(buffer().bounded(buffer().maxRecords, byteLimit, buffer().emitEarly));
        }

        @Override
        default Suppressed.StrictBufferConfig withNoBound() {
            return new Strict(buffer().bounded(Long.MAX_VALUE, Long.MAX_VALUE, false));
        }

        @Override
        default Suppressed.StrictBufferConfig shutDownWhenFull() {
            return new Strict(buffer().bounded(buffer().maxRecords, buffer().maxBytes, false));
        }

        @Override
        default Suppressed.EagerBufferConfig emitEarlyWhenFull() {
            return new Eager(buffer().bounded(buffer().maxRecords, buffer().maxBytes, true));
        }

        @Override
        default BC withLoggingDisabled() {
            return with(buffer().logged(false, Map.of()));
        }

        @Override
        default BC withLoggingEnabled(@Nullable Map<String, String> config) {
            return with(buffer().logged(true, config == null ? Map.of() : config));
        }
    }

    private record Strict(SuppressionBuffer buffer)
            implements Config<Suppressed.StrictBufferConfig>, Suppressed.StrictBufferConfig {
        @Override
        public Strict with(SuppressionBuffer buffer) {
            return new Strict(buffer);
        }
    }

    private record Eager(SuppressionBuffer buffer)
            implements Config<Suppressed.EagerBufferConfig>, Suppressed.EagerBufferConfig {
        @Override
        public Eager with(SuppressionBuffer buffer) {
            return new Eager(buffer);
        }
    }
}
