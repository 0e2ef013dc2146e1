package io.millrace.broker;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** What a node is configured with. */
final class NodeSettings {
    static final String ROLES = "process.roles";
    static final String ID = "node.id";
    static final String VOTERS = "controller.quorum.voters";
    static final String COMBINED = "broker,controller";

    /** Not a setting of Kafka: the id that the storage is formatted with. */
    static final String CLUSTER_ID = "local.cluster.id";

    /** Not a setting of Kafka: a copy of another broker's data, to start from. */
    static final String INITIAL_DATA = "local.initial.data";

    private static final String NEVER_MS = Long.toString(Duration.ofDays(365).toMillis());

    private NodeSettings() {}

    /** A node is both broker and controller, unless the overrides give it one role. Their listeners are added. */
    static Properties of(String broker, String controller, Path data, Map<String, String> overrides) {
        String roles = overrides.getOrDefault(ROLES, COMBINED);
        String id = overrides.getOrDefault(ID, "1");
        Properties settings = usual();
        settings.put(ROLES, roles);
        settings.put(ID, id);
        settings.put(VOTERS, id + "@" + controller);
        settings.put("log.dirs", data.toString());
        settings.put(
                "listeners",
                switch (roles) {
                    case "broker" -> "PLAINTEXT://" + broker;
                    case "controller" -> "CONTROLLER://" + controller;
                    default -> "PLAINTEXT://" + broker + ",CONTROLLER://" + controller;
                });
        overrides.forEach((name, value) ->
                settings.merge(name, value, (usual, given) -> name.equals("listeners") ? usual + "," + given : given));
        return settings;
    }

    /** The overrides for a cluster: up to three replicas of every topic, of which all but one must take a write. */
    static Map<String, String> replicated(int brokers) {
        int factor = Math.min(brokers, 3);
        String replicas = Integer.toString(factor);
        String inSync = Integer.toString(Math.max(1, factor - 1));
        var settings = new HashMap<String, String>();
        settings.put("default.replication.factor", replicas);
        settings.put("min.insync.replicas", inSync);
        settings.put("offsets.topic.replication.factor", replicas);
        settings.put("transaction.state.log.replication.factor", replicas);
        settings.put("transaction.state.log.min.isr", inSync);
        // Every broker is a coordinator.
        settings.put("offsets.topic.num.partitions", Integer.toString(brokers));
        settings.put("transaction.state.log.num.partitions", Integer.toString(brokers));
        // A silent broker soon loses its partitions, and leads them again soon after it is back.
        settings.put("broker.session.timeout.ms", "3000");
        settings.put("leader.imbalance.check.interval.seconds", "5");
        settings.put("replica.fetch.backoff.ms", "200");
        return settings;
    }

    /** On a broker that is not empty, the deleters must not have their first run either. */
    static void spareExistingData(Properties settings) {
        settings.put("log.initial.task.delay.ms", settings.getProperty("log.retention.check.interval.ms"));
        if (NEVER_MS.equals(settings.getProperty("log.cleaner.backoff.ms"))) {
            settings.put("log.cleaner.enable", "false");
        }
    }

    private static Properties usual() {
        var settings = new Properties();
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("auto.create.topics.enable", "false");

        // Internal topics must fit one node, and few partitions are quicker to create.
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("share.coordinator.state.topic.replication.factor", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");

        // Groups form at once, and clients may ask for a dead member or transaction to be noticed soon.
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("group.min.session.timeout.ms", "500");
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
        settings.put("broker.heartbeat.interval.ms", "500");
        settings.put("controlled.shutdown.enable", "false");

        // Replayed history is older than any retention, including what window changelogs set for themselves.
        // Both deleters therefore run once, on the empty broker, and not again.
        settings.put("log.retention.ms", "-1");
        settings.put("log.initial.task.delay.ms", "0");
        settings.put("log.retention.check.interval.ms", NEVER_MS);
        settings.put("log.cleaner.backoff.ms", NEVER_MS);
        // The default takes 128 MB of the heap that the broker shares with its user.
        settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(4 << 20));
        settings.put("log.segment.delete.delay.ms", "1000");
        return settings;
    }
}
