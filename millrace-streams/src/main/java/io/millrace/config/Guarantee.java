package io.millrace.config;

import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** Which of a task's records wait for its commit. Changelogs and checkpoints always do. */
public enum Guarantee {
    /** Outputs and repartitions do. */
    EXACTLY_ONCE,
    /** Repartitions do, so a crash can repeat an output but never miscounts. This is the default. */
    EXACT_STATE,
    /** Neither does. */
    AT_LEAST_ONCE;

    public static Guarantee of(StreamsConfig config) {
        if (ConfigRules.isExactlyOnce(config)) {
            return EXACTLY_ONCE;
        }
        // A reader that is told to see aborted records gains nothing by waiting for a transaction.
        boolean readsAborted = isolationOf(config.getMainConsumerConfigs("", "", 0)) == IsolationLevel.READ_UNCOMMITTED;
        return readsAborted || config.originals().containsKey(StreamsConfig.PROCESSING_GUARANTEE_CONFIG)
                ? AT_LEAST_ONCE
                : EXACT_STATE;
    }

    /** Whether a valid value of {@code processing.guarantee} is {@code exactly_once_v2} or one of its two forerunners. */
    public static boolean meansExactlyOnce(@Nullable Object setting) {
        return String.valueOf(setting).trim().startsWith("exactly_once");
    }

    /** What a consumer with these settings reads: only what is committed, unless the user says otherwise. */
    public static IsolationLevel isolationOf(Map<String, Object> consumer) {
        String name = ConsumerConfig.ISOLATION_LEVEL_CONFIG;
        String value =
                String.valueOf(consumer.getOrDefault(name, "read_committed")).trim();
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "read_committed" -> IsolationLevel.READ_COMMITTED;
            case "read_uncommitted" -> IsolationLevel.READ_UNCOMMITTED;
            default -> throw new ConfigException(name, value, "Choose read_committed or read_uncommitted.");
        };
    }
}
