package io.millrace.plan;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.TopicConfig;

/** A repartition or changelog topic as the application needs it. */
public record InternalTopic(String name, int partitions, Map<String, String> config) {
    /** The settings by which brokers refuse a record for its date, which would stop the application for good. */
    public static final Set<String> TIMESTAMP_LIMITS = Set.of(
            TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG, TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG);
}
