package io.millrace.config;

import static org.apache.kafka.streams.StreamsConfig.ADMIN_CLIENT_PREFIX;
import static org.apache.kafka.streams.StreamsConfig.CONSUMER_PREFIX;
import static org.apache.kafka.streams.StreamsConfig.GLOBAL_CONSUMER_PREFIX;
import static org.apache.kafka.streams.StreamsConfig.MAIN_CONSUMER_PREFIX;
import static org.apache.kafka.streams.StreamsConfig.PRODUCER_PREFIX;
import static org.apache.kafka.streams.StreamsConfig.RESTORE_CONSUMER_PREFIX;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;

/**
 * Derives the settings of each Kafka client. From weakest to strongest they are: our defaults, the user's settings
 * without a prefix, those with ever narrower prefixes, and the few that the guarantees rest on.
 *
 * <p>Names are spelled out because older kafka-clients lack some of the constants.
 */
public final class ClientConfigs {
    private static final String ASSIGNOR = "io.millrace.group.GroupAssignor";
    private static final int TRANSACTION_TIMEOUT_MS = 10_000;
    private static final int MAX_IDEMPOTENT_REQUESTS_IN_FLIGHT = 5;

    /** An assignor sees only its consumer's settings, so these are copied there. */
    private static final List<String> ASSIGNOR_SETTINGS = List.of(
            "acceptable.recovery.lag",
            "application.server",
            "max.warmup.replicas",
            "num.standby.replicas",
            "probing.rebalance.interval.ms",
            "rack.aware.assignment.non_overlap_cost",
            "rack.aware.assignment.strategy",
            "rack.aware.assignment.tags",
            "rack.aware.assignment.traffic_cost",
            "replication.factor",
            "task.assignor.class",
            "upgrade.from",
            "windowstore.changelog.additional.retention.ms");

    private final StreamsConfig config;
    private final boolean exactlyOnce;

    public ClientConfigs(StreamsConfig config) {
        this.config = config;
        this.exactlyOnce = ConfigRules.isExactlyOnce(config);
    }

    public Map<String, Object> mainConsumer(String groupId, String clientId, int threadNumber) {
        checkBatchFitsSegment();
        Client client = consumer("consumer", MAIN_CONSUMER_PREFIX);
        client.force("group.id", groupId);
        client.force("partition.assignment.strategy", ASSIGNOR);
        Map<String, Object> settings = client.named(clientId);
        settings.putIfAbsent("auto.offset.reset", "earliest");
        settings.computeIfPresent("group.instance.id", (name, id) -> id + "-" + threadNumber);
        settings.put("application.id", groupId);
        ASSIGNOR_SETTINGS.forEach(name -> settings.put(name, config.values().get(name)));
        return settings;
    }

    public Map<String, Object> restoreConsumer(String clientId) {
        return withoutGroup(
                consumer("restore consumer", RESTORE_CONSUMER_PREFIX).named(clientId));
    }

    public Map<String, Object> globalConsumer(String clientId) {
        return withoutGroup(consumer("global consumer", GLOBAL_CONSUMER_PREFIX).named(clientId + "-global-consumer"));
    }

    public Map<String, Object> producer(String clientId) {
        var client = new Client("producer", producerSettings());
        client.force("bootstrap.servers", bootstrapServers());
        client.settings.putIfAbsent("linger.ms", "100");
        if (exactlyOnce) {
            checkRequestsInFlight(client.settings);
            client.force("enable.idempotence", true);
            client.force("transactional.id", "<generated>");
            client.settings.remove("transactional.id");
            client.settings.putIfAbsent("delivery.timeout.ms", Integer.MAX_VALUE);
            client.settings.putIfAbsent("transaction.timeout.ms", TRANSACTION_TIMEOUT_MS);
        }
        return client.named(clientId);
    }

    public Map<String, Object> admin(String clientId) {
        var client = new Client("admin", adminSettings());
        client.settings.putIfAbsent("enable.metrics.push", true);
        return client.named(clientId);
    }

    boolean transactionTimeoutIsSet() {
        return producerSettings().containsKey("transaction.timeout.ms");
    }

    int transactionTimeoutMs() {
        return intValue(producerSettings(), "transaction.timeout.ms", TRANSACTION_TIMEOUT_MS);
    }

    boolean mainConsumerPushesMetrics() {
        return pushesMetrics(userSettings(ConsumerConfig.configNames(), CONSUMER_PREFIX, MAIN_CONSUMER_PREFIX));
    }

    boolean adminPushesMetrics() {
        return pushesMetrics(adminSettings());
    }

    private Client consumer(String role, String prefix) {
        var client = new Client(role, userSettings(ConsumerConfig.configNames(), CONSUMER_PREFIX, prefix));
        if (!config.originals().containsKey(prefix + "bootstrap.servers")) {
            client.force("bootstrap.servers", bootstrapServers());
        }
        client.settings.putIfAbsent("max.poll.records", "1000");
        client.force("enable.auto.commit", "false");
        client.force("allow.auto.create.topics", "false");
        client.force("group.protocol", "classic");
        if (exactlyOnce) {
            client.force("isolation.level", "read_committed");
            client.force("internal.throw.on.fetch.stable.offset.unsupported", true);
        }
        return client;
    }

    // A position that is out of range means that local state is stale, which a silent reset would hide.
    private static Map<String, Object> withoutGroup(Map<String, Object> settings) {
        settings.remove("group.id");
        settings.remove("group.instance.id");
        settings.put("auto.offset.reset", "none");
        return settings;
    }

    private Object bootstrapServers() {
        return config.originals().getOrDefault("bootstrap.servers", config.getList("bootstrap.servers"));
    }

    private Map<String, Object> producerSettings() {
        return userSettings(ProducerConfig.configNames(), PRODUCER_PREFIX);
    }

    private Map<String, Object> adminSettings() {
        return userSettings(AdminClientConfig.configNames(), ADMIN_CLIENT_PREFIX);
    }

    private Map<String, Object> userSettings(Set<String> knownToClient, String... prefixes) {
        Map<String, Object> settings = new HashMap<>(config.originals());
        settings.keySet().removeIf(name -> !knownToClient.contains(name) && !isCustom(name));
        // Without a prefix this is the application's setting, which only shares its name with the consumer's.
        settings.remove("group.protocol");
        for (String prefix : prefixes) {
            settings.putAll(config.originalsWithPrefix(prefix));
        }
        return settings;
    }

    private static boolean isCustom(String name) {
        return !Definitions.isDefined(name)
                && !ConsumerConfig.configNames().contains(name)
                && !ProducerConfig.configNames().contains(name)
                && !AdminClientConfig.configNames().contains(name)
                && Stream.of(CONSUMER_PREFIX, PRODUCER_PREFIX, ADMIN_CLIENT_PREFIX, MillraceSettings.PREFIX)
                        .noneMatch(name::startsWith);
    }

    private void checkBatchFitsSegment() {
        int segmentBytes = intValue(config.originals(), "topic.segment.bytes", Integer.MAX_VALUE);
        int batchBytes = intValue(producerSettings(), "batch.size", 0);
        if (segmentBytes < batchBytes) {
            throw new IllegalArgumentException(
                    "topic.segment.bytes is %d, so internal topics would refuse the producer's batches of %d bytes."
                                    .formatted(segmentBytes, batchBytes)
                            + " Raise it, or lower producer.batch.size.");
        }
    }

    private static void checkRequestsInFlight(Map<String, Object> settings) {
        String name = "max.in.flight.requests.per.connection";
        Object value = settings.getOrDefault(name, MAX_IDEMPOTENT_REQUESTS_IN_FLIGHT);
        int requests;
        try {
            requests = Integer.parseInt(String.valueOf(value).trim());
        } catch (NumberFormatException e) {
            throw new ConfigException(name, value, "It must be a whole number.");
        }
        if (requests > MAX_IDEMPOTENT_REQUESTS_IN_FLIGHT) {
            throw new ConfigException(name, requests, "Exactly-once allows at most 5.");
        }
    }

    private static boolean pushesMetrics(Map<String, Object> settings) {
        String name = "enable.metrics.push";
        return !Boolean.FALSE.equals(ConfigDef.parseType(name, settings.get(name), ConfigDef.Type.BOOLEAN));
    }

    private static int intValue(Map<String, Object> settings, String name, int fallback) {
        return ConfigDef.parseType(name, settings.get(name), ConfigDef.Type.LONG) instanceof Long value
                ? (int) Math.min(value, Integer.MAX_VALUE)
                : fallback;
    }

    private record Client(String role, Map<String, Object> settings) {
        /** Logs the value that it replaces, so it is not for settings that can hold a secret. */
        void force(String name, Object value) {
            Object given = settings.put(name, value);
            if (given != null && !given.toString().equalsIgnoreCase(value.toString())) {
                ConfigRules.LOG.warn(
                        "The {} setting '{}' is given as {}, which is ignored, because"
                                + " Millrace depends on {}. Remove the setting.",
                        role,
                        name,
                        given,
                        value);
            }
        }

        Map<String, Object> named(String clientId) {
            // A broker name that does not resolve then fails when the client is created, and not on a later call.
            force("bootstrap.resolve.timeout.ms", 0L);
            settings.put("client.id", clientId);
            return settings;
        }
    }
}
