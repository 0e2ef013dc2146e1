package io.millrace.check;

import io.millrace.check.Connection.TopicAccess;
import io.millrace.check.Report.Level;
import io.millrace.config.Guarantee;
import io.millrace.plan.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.utils.internals.SecurityUtils;
import org.jspecify.annotations.Nullable;

/** Checks the cluster that an application's settings name. Each client may have a login of its own. */
final class ClusterCheck {
    private static final String REPLICAS = "transaction.state.log.replication.factor";
    private static final String IN_SYNC = "transaction.state.log.min.isr";

    /** Kafka's default for {@link #REPLICAS}. */
    private static final int USUAL_REPLICAS = 3;

    private final Settings settings;
    private final Admin admin;
    private final Connection consumer;
    private final Connection producer;
    private final Report report;

    private ClusterCheck(Settings settings, Admin admin, Connection consumer, Connection producer, Report report) {
        this.settings = settings;
        this.admin = admin;
        this.consumer = consumer;
        this.producer = producer;
        this.report = report;
    }

    static void run(Path file, List<String> inputs, List<String> outputs, Report report) {
        Settings settings = Settings.read(file, report).orElse(null);
        if (settings == null) {
            return;
        }
        try (var consumer = Connection.open(settings.consumer());
                var producer = Connection.open(settings.producer());
                var admin = Admin.create(settings.admin())) {
            if (!consumer.isRecentEnough()) {
                report.add(Level.BLOCKER, "The broker is older than Kafka 2.7, the oldest that Millrace supports.");
                return;
            }
            report.add(Level.OK, "The broker speaks the protocol of Kafka 2.7 or later.");
            var check = new ClusterCheck(settings, admin, consumer, producer, report);
            check.checkRights(inputs, outputs);
            check.checkOwnTopic(Plan.CHECKPOINT_TOPIC_SUFFIX, "keeps its checkpoints with its offsets");
            check.checkOwnTopic(Plan.GUARD_TOPIC_SUFFIX, "is guarded against fewer changes of its topology");
            check.checkGuarantee();
        } catch (AuthenticationException e) {
            report.add(
                    Level.BLOCKER, "The login with the settings in %s failed: %s".formatted(file, Settings.explain(e)));
        } catch (IOException e) {
            report.add(
                    Level.ERROR,
                    "No broker answers at the bootstrap.servers in %s. Check them, and security.protocol."
                            .formatted(file));
        } catch (RuntimeException | LinkageError e) {
            report.add(
                    Level.ERROR,
                    "The cluster cannot be checked with the settings in %s: %s".formatted(file, Settings.explain(e)));
        }
    }

    private void checkRights(List<String> inputs, List<String> outputs) throws IOException {
        boolean joins = consumer.mayJoin(settings.applicationId());
        report.add(
                joins ? Level.OK : Level.BLOCKER,
                (joins ? "It has" : "It lacks") + " Read on the group <application.id>.");
        for (String topic : inputs) {
            checkTopic(topic, consumer, AclOperation.READ, Level.BLOCKER);
        }
        for (String topic : outputs) {
            // Brokers may create an output when it is first written.
            checkTopic(topic, producer, AclOperation.WRITE, Level.WARNING);
        }
        if (inputs.isEmpty() && outputs.isEmpty()) {
            report.add(Level.NOTE, "To check the rights to its topics too, name them with --input and --output.");
        }
    }

    private void checkTopic(String topic, Connection client, AclOperation needed, Level ifAbsent) throws IOException {
        if (!Topic.isValid(topic)) {
            report.add(Level.ERROR, "'%s' is not the name of a topic.".formatted(topic));
            return;
        }
        // Old brokers create an internal topic when they are asked about it by name, whatever the request says.
        if (Topic.isInternal(topic)) {
            report.add(Level.NOTE, "The topic %s is Kafka's own, and is not checked.".formatted(topic));
            return;
        }
        TopicAccess access = client.access(topic);
        String right = SecurityUtils.operationName(needed);
        if (!access.rights().contains(needed)) {
            report.add(Level.BLOCKER, "It lacks %s on the topic %s.".formatted(right, topic));
        } else if (!access.exists()) {
            report.add(ifAbsent, "The topic %s does not exist.".formatted(topic));
        } else {
            report.add(Level.OK, "It has %s on the topic %s.".formatted(right, topic));
        }
    }

    /** Kafka Streams has no such topic, so rights that were given topic by topic miss it. */
    private void checkOwnTopic(String suffix, String otherwise) throws IOException {
        String topic = settings.applicationId() + "-" + suffix;
        TopicAccess access = consumer.access(topic);
        var lacking = new ArrayList<String>();
        if (!access.exists() && !mayCreate(topic)) {
            lacking.add("create");
        }
        if (!access.rights().contains(AclOperation.READ)) {
            lacking.add("read");
        }
        if (!producer.access(topic).rights().contains(AclOperation.WRITE)) {
            lacking.add("write");
        }
        if (lacking.isEmpty()) {
            report.add(Level.OK, "It can use the topic <application.id>-%s.".formatted(suffix));
        } else {
            report.add(
                    Level.WARNING,
                    "It cannot %s the topic <application.id>-%s.".formatted(String.join(" or ", lacking), suffix));
            report.detail("Without that, an application with state %s.".formatted(otherwise));
        }
    }

    private boolean mayCreate(String topic) {
        var trial = new NewTopic(topic, 1, (short) settings.replicationFactor())
                .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
        try {
            await(admin.createTopics(List.of(trial), new CreateTopicsOptions().validateOnly(true))
                    .all());
            return true;
        } catch (TopicExistsException e) {
            return true;
        } catch (AuthorizationException | PolicyViolationException | InvalidReplicationFactorException e) {
            return false;
        }
    }

    private void checkGuarantee() throws IOException {
        Guarantee asked = settings.guarantee();
        String obstacle = obstacleToTransactions();
        if (obstacle == null) {
            report.add(
                    Level.OK,
                    switch (asked) {
                        case EXACTLY_ONCE -> "Guarantee: exactly-once.";
                        case EXACT_STATE -> "Guarantee: exact state. After a crash, only outputs can repeat.";
                        case AT_LEAST_ONCE ->
                            "Guarantee: at-least-once, as processing.guarantee or isolation.level asks.";
                    });
            return;
        }
        if (asked == Guarantee.EXACTLY_ONCE) {
            report.add(Level.BLOCKER, "Guarantee: none, since exactly-once needs transactions.");
        } else {
            report.add(Level.WARNING, "Guarantee: at-least-once without transactions, as on Kafka Streams.");
        }
        report.detail(obstacle);
    }

    private @Nullable String obstacleToTransactions() throws IOException {
        if (!producer.knowsTransactions()) {
            return "The cluster offers no transactions.";
        }
        if (!producer.mayTransact(settings.applicationId())) {
            return "It lacks Write on the transactional ids with the prefix <application.id>-.";
        }
        Collection<Node> brokers = await(admin.describeCluster().nodes());
        boolean logExists = await(admin.listTopics(new ListTopicsOptions().listInternal(true))
                        .names())
                .contains(Topic.TRANSACTION_STATE_TOPIC_NAME);
        var broker = new ConfigResource(
                ConfigResource.Type.BROKER, brokers.iterator().next().idString());
        try {
            Config config = await(admin.describeConfigs(List.of(broker)).all()).get(broker);
            // The replication factor counts only until the brokers have created their log of transactions.
            for (String name : logExists ? List.of(IN_SYNC) : List.of(REPLICAS, IN_SYNC)) {
                ConfigEntry entry = config == null ? null : config.get(name);
                if (entry != null && entry.value() != null && Integer.parseInt(entry.value()) > brokers.size()) {
                    return "The brokers' %s is %s, but the cluster has only %d."
                            .formatted(name, entry.value(), brokers.size());
                }
            }
        } catch (AuthorizationException e) {
            if (!logExists && brokers.size() < USUAL_REPLICAS) {
                report.add(
                        Level.WARNING,
                        "The cluster has fewer than %d brokers, and this login may not see their settings."
                                .formatted(USUAL_REPLICAS));
                report.detail("The guarantee below holds only if %s and %s are at most %d."
                        .formatted(REPLICAS, IN_SYNC, brokers.size()));
            }
        }
        return null;
    }

    private static <T> T await(KafkaFuture<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : e;
        }
    }
}
