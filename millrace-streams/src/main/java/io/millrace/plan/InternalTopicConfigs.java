package io.millrace.plan;

import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.StoreBuilder;

/** The settings with which internal topics are created: ours, then the application's, then the store's own. */
final class InternalTopicConfigs {
    private static final long REPARTITION_SEGMENT_BYTES = 50L << 20;

    private final Map<String, String> application = new TreeMap<>();
    private final StreamsConfig streamsConfig;

    InternalTopicConfigs(StreamsConfig config) {
        config.originalsWithPrefix(StreamsConfig.TOPIC_PREFIX).forEach((name, value) -> {
            if (value != null) {
                application.put(name, value.toString());
            }
        });
        streamsConfig = config;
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
        LogHistory.of(builder, streamsConfig)
                .ifPresent(history -> config.put(history.setting(), Long.toString(history.usualMs())));
        Map<String, String> own = builder.logConfig();
        if (own != null) {
            config.putAll(own);
        }
        return Collections.unmodifiableMap(config);
    }

    private static Map<String, String> withPolicy(String cleanupPolicy) {
        Map<String, String> config = new TreeMap<>(Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                cleanupPolicy,
                TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
                "CreateTime"));
        InternalTopic.TIMESTAMP_LIMITS.forEach(limit -> config.put(limit, Long.toString(Long.MAX_VALUE)));
        return config;
    }
}
