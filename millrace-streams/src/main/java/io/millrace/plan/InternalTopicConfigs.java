package io.millrace.plan;

import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.StoreBuilder;

/** The settings with which internal topics are created: ours, then the application's, then the store's own. */
final class InternalTopicConfigs {
    private static final long REPARTITION_SEGMENT_BYTES = 50L << 20;
    private static final long COMPACTION_MARGIN_MS = Duration.ofDays(1).toMillis();

    private final Map<String, String> application = new TreeMap<>();
    private final long retentionMarginMs;

    InternalTopicConfigs(StreamsConfig config) {
        config.originalsWithPrefix(StreamsConfig.TOPIC_PREFIX).forEach((name, value) -> {
            if (value != null) {
                application.put(name, value.toString());
            }
        });
        retentionMarginMs = config.getLong(StreamsConfig.WINDOW_STORE_CHANGE_LOG_ADDITIONAL_RETENTION_MS_CONFIG);
    }

    Map<String, String> repartition() {
        Map<String, String> config = withPolicy(TopicConfig.CLEANUP_POLICY_DELETE);
        config.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
        config.put(TopicConfig.SEGMENT_BYTES_CONFIG, Long.toString(REPARTITION_SEGMENT_BYTES));
        config.putAll(application);
        return Collections.unmodifiableMap(config);
    }

    Map<String, String> changelog(StoreBuilder<?> builder) {
        StoreShape shape = builder instanceof ShapedStoreBuilder<?> ours ? ours.shape() : StoreShape.keyValue(true);
        boolean windowed = shape.kind() == StoreKind.WINDOW || shape.kind() == StoreKind.SESSION;
        Map<String, String> config = withPolicy(windowed ? "compact,delete" : TopicConfig.CLEANUP_POLICY_COMPACT);
        config.putAll(application);
        // What a store needs in order to be restored whole is not left to an application-wide setting.
        if (shape.keepsDuplicates()) {
            config.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
        }
        if (windowed) {
            config.put(TopicConfig.RETENTION_MS_CONFIG, sum(shape.retentionMs(), retentionMarginMs));
        } else if (shape.kind() == StoreKind.VERSIONED) {
            config.put(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, sum(shape.retentionMs(), COMPACTION_MARGIN_MS));
        }
        Map<String, String> own = builder.logConfig();
        if (own != null) {
            config.putAll(own);
        }
        return Collections.unmodifiableMap(config);
    }

    private static Map<String, String> withPolicy(String cleanupPolicy) {
        return new TreeMap<>(Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                cleanupPolicy,
                TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
                "CreateTime"));
    }

    private static String sum(long retentionMs, long marginMs) {
        return Long.toString(retentionMs > Long.MAX_VALUE - marginMs ? Long.MAX_VALUE : retentionMs + marginMs);
    }
}
