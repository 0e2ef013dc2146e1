package io.millrace.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What holds between settings: defaults that depend on others, older names, and combinations that cannot work. */
public final class ConfigRules {
    // Users set log levels by the name of the class that they know.
    static final Logger LOG = LoggerFactory.getLogger(StreamsConfig.class);

    private static final long EXACTLY_ONCE_COMMIT_INTERVAL_MS = 100;

    private static final Map<String, String> OLDER_NAMES = Map.of(
            "statestore.cache.max.bytes", "cache.max.bytes.buffering",
            "deserialization.exception.handler", "default.deserialization.exception.handler",
            "production.exception.handler", "default.production.exception.handler");

    private ConfigRules() {}

    /** The values that replace parsed ones, given the names that the user set. */
    public static Map<String, Object> derivedValues(Set<String> given, Map<String, Object> parsed) {
        Map<String, Object> derived = new HashMap<>();
        if (Guarantee.meansExactlyOnce(parsed.get("processing.guarantee")) && !given.contains("commit.interval.ms")) {
            derived.put("commit.interval.ms", EXACTLY_ONCE_COMMIT_INTERVAL_MS);
        }
        if (given.contains("reconnect.backoff.ms") && !given.contains("reconnect.backoff.max.ms")) {
            derived.put("reconnect.backoff.max.ms", parsed.get("reconnect.backoff.ms"));
        }
        for (String name : List.of("bootstrap.servers", "metric.reporters", "config.providers")) {
            if (parsed.get(name) instanceof List<?> entries) {
                derived.put(name, entries.stream().distinct().toList());
            }
        }
        return derived;
    }

    /** The older name of a setting if the user set only that, else the given name. */
    public static String nameInUse(AbstractConfig config, String name) {
        String older = OLDER_NAMES.get(name);
        if (older == null) {
            return name;
        }
        Set<String> given = config.originals().keySet();
        return given.contains(older) && !given.contains(name) ? older : name;
    }

    public static boolean isExactlyOnce(StreamsConfig config) {
        return Guarantee.meansExactlyOnce(config.getString("processing.guarantee"));
    }

    /** Refuses settings that contradict each other, and warns of those that will not be obeyed. */
    public static void check(StreamsConfig config) {
        var clients = new ClientConfigs(config);
        ClientTags.check(config);
        MillraceSettings.check(config);
        if (isExactlyOnce(config)) {
            checkTransactionOutlastsCommitInterval(
                    config.getLong("commit.interval.ms"), clients.transactionTimeoutMs());
        }
        if (config.getBoolean("enable.metrics.push")) {
            checkClientsCanPushMetrics(clients);
        }
        Set<String> given = config.originals().keySet();
        OLDER_NAMES.forEach((name, older) -> {
            if (given.contains(name) && given.contains(older)) {
                LOG.warn("Both {} and its older name {} are set. The older one is ignored; remove it.", name, older);
            }
        });
    }

    private static void checkTransactionOutlastsCommitInterval(long commitIntervalMs, int transactionTimeoutMs) {
        if (commitIntervalMs > transactionTimeoutMs) {
            throw new IllegalArgumentException(
                    "transaction.timeout.ms (%d) is below commit.interval.ms (%d), so transactions would expire"
                                    .formatted(transactionTimeoutMs, commitIntervalMs)
                            + " before their commit. Lower commit.interval.ms or raise producer.transaction.timeout.ms.");
        }
    }

    private static void checkClientsCanPushMetrics(ClientConfigs clients) {
        List<String> disabled = new ArrayList<>();
        if (!clients.mainConsumerPushesMetrics()) {
            disabled.add("main.consumer");
        }
        if (!clients.adminPushesMetrics()) {
            disabled.add("admin.client");
        }
        if (!disabled.isEmpty()) {
            throw new ConfigException("enable.metrics.push is true, but %s metrics push %s disabled."
                            .formatted(String.join(" and ", disabled), disabled.size() == 1 ? "is" : "are")
                    + " Set enable.metrics.push=false without a prefix, or remove the prefixed setting.");
        }
    }
}
