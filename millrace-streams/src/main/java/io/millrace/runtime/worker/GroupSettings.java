package io.millrace.runtime.worker;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.StreamsConfig;

/**
 * The settings that bear on a process's place in the group.
 *
 * @param named whether the user has set {@code group.instance.id}
 * @param rack empty if none is set
 */
public record GroupSettings(
        boolean named,
        String rack,
        Map<String, String> tags,
        long sessionTimeoutMs,
        long maxPollIntervalMs,
        long acceptableLag) {
    public static GroupSettings of(StreamsConfig config) {
        Map<String, Object> consumer =
                config.getMainConsumerConfigs(config.getString(StreamsConfig.APPLICATION_ID_CONFIG), "", 0);

        return new GroupSettings(
                consumer.get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG) != null,
                Objects.toString(consumer.get(ConsumerConfig.CLIENT_RACK_CONFIG), "")
                        .trim(),
                Map.copyOf(config.getClientTags()),
                millis(consumer, ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG),
                millis(consumer, ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG),
                config.getLong(StreamsConfig.ACCEPTABLE_RECOVERY_LAG_CONFIG));
    }

    private static long millis(Map<String, Object> consumer, String name) {
        Object value = consumer.getOrDefault(
                name, ConsumerConfig.configDef().defaultValues().get(name));
        return ((Number) ConfigDef.parseType(name, value, ConfigDef.Type.INT)).longValue();
    }
}
