package io.millrace.plan;

import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * How much event time a changelog must cover for its store to be restored whole. Brokers would measure that span back
 * from their own clock, and so lose the open windows of old data.
 *
 * @param ofVersions whether older records are compacted; otherwise they are deleted
 */
public record LogHistory(boolean ofVersions, long spanMs) {
    private static final long COMPACTION_MARGIN_MS = Duration.ofDays(1).toMillis();

    /** Operators keep rows a few milliseconds past their retention. */
    private static final long MIN_MARGIN_MS = 10;

    /** Empty if nothing in the store expires, or if the application has chosen the topic's setting itself. */
    public static Optional<LogHistory> of(StoreBuilder<?> builder, StreamsConfig config) {
        if (!(builder instanceof ShapedStoreBuilder<?> shaped) || shaped.shape().kind() == StoreKind.KEY_VALUE) {
            return Optional.empty();
        }
        LogHistory history = of(
                shaped.shape(), config.getLong(StreamsConfig.WINDOW_STORE_CHANGE_LOG_ADDITIONAL_RETENTION_MS_CONFIG));
        Map<String, String> own = builder.logConfig();
        return own != null && own.containsKey(history.setting()) ? Optional.empty() : Optional.of(history);
    }

    private static LogHistory of(StoreShape shape, long marginMs) {
        long retentionMs = shape.retentionMs();
        if (shape.kind() == StoreKind.VERSIONED) {
            return new LogHistory(true, Durations.sum(retentionMs, COMPACTION_MARGIN_MS));
        }
        // A session can be merged for one more gap after it has closed.
        long keptMs = shape.kind() == StoreKind.SESSION ? Durations.sum(retentionMs, retentionMs) : retentionMs;
        return new LogHistory(false, Durations.sum(keptMs, Math.max(marginMs, MIN_MARGIN_MS)));
    }

    /** The topic's setting by which brokers would limit it. */
    public String setting() {
        return ofVersions ? TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG : TopicConfig.RETENTION_MS_CONFIG;
    }
}
