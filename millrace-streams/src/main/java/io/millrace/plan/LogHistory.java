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
 * How much history a changelog must hold for its store to be restored whole.
 *
 * @param retentionMs the store's
 * @param usualMs the value of {@link #setting} with which the topic is created, as by Kafka Streams
 */
public record LogHistory(StoreKind kind, long retentionMs, long usualMs) {
    private static final long COMPACTION_MARGIN_MS = Duration.ofDays(1).toMillis();

    /** Empty if nothing in the store expires, or if the application has chosen the topic's setting itself. */
    public static Optional<LogHistory> of(StoreBuilder<?> builder, StreamsConfig config) {
        if (!(builder instanceof ShapedStoreBuilder<?> shaped) || shaped.shape().kind() == StoreKind.KEY_VALUE) {
            return Optional.empty();
        }
        StoreShape shape = shaped.shape();
        long marginMs = shape.kind() == StoreKind.VERSIONED
                ? COMPACTION_MARGIN_MS
                : config.getLong(StreamsConfig.WINDOW_STORE_CHANGE_LOG_ADDITIONAL_RETENTION_MS_CONFIG);
        LogHistory history =
                new LogHistory(shape.kind(), shape.retentionMs(), Durations.sum(shape.retentionMs(), marginMs));
        Map<String, String> own = builder.logConfig();
        return own != null && own.containsKey(history.setting()) ? Optional.empty() : Optional.of(history);
    }

    /** Whether older records are compacted. Otherwise they are deleted. */
    public boolean ofVersions() {
        return kind == StoreKind.VERSIONED;
    }

    /** The topic's setting by which brokers limit the history. They measure it back from their own clock. */
    public String setting() {
        return ofVersions() ? TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG : TopicConfig.RETENTION_MS_CONFIG;
    }

    /** How far behind the store's time its rows can lie. A session can be merged for one more gap after it has closed. */
    public long spanMs() {
        return kind == StoreKind.SESSION ? Durations.sum(retentionMs, retentionMs) : retentionMs;
    }
}
