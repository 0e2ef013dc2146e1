package io.millrace.runtime.topics;

import io.millrace.config.MillraceSettings;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.WriteProfile;
import io.millrace.plan.InternalTopic;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import io.millrace.plan.TopicLayout;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.state.StoreLog;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** Lays the plan over the cluster's topics, and creates or checks the internal ones. Its calls wait for the cluster. */
public final class TopicSetup {
    private final Plan plan;
    private final StreamsConfig config;
    private final ClusterAdmin admin;
    private final CheckpointStore checkpoints;
    private final @Nullable String lateRecordsTopic;
    private final ReplayRetention retention;
    private volatile boolean prepared;

    public TopicSetup(
            Plan plan,
            StreamsConfig config,
            ClusterAdmin admin,
            CheckpointStore checkpoints,
            ReplayRetention retention) {
        this.checkpoints = checkpoints;
        this.retention = retention;
        this.plan = plan;
        this.config = config;
        this.admin = admin;
        this.lateRecordsTopic = new MillraceSettings(config).lateRecordsTopic();
    }

    public List<Pattern> patterns() {
        return plan.whole().sources().stream()
                .map(NodeSpec.Source::pattern)
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * Returns the layout once all its topics exist.
     *
     * @param seen partition counts from a broker that may be ahead of the one that is asked now
     */
    public TopicLayout ensure(Map<String, Integer> seen) {
        requireLateRecordsTopic();
        Map<String, Integer> counts = currentCounts();
        seen.forEach((topic, count) -> {
            if (!plan.isInternal(topic)) {
                counts.merge(topic, count, Math::max);
            }
        });
        TopicLayout layout = TopicLayout.of(plan, counts);
        List<InternalTopic> absent = layout.internalTopics().values().stream()
                .filter(topic -> !counts.containsKey(topic.name()))
                .toList();
        new InputGrowth(plan, admin, checkpoints).accommodate(layout, counts);
        verify(layout, counts);
        CompletableFuture<Boolean> createsCheckpoints = checkpoints.createTopic();
        if (!absent.isEmpty()) {
            verify(layout, create(absent));
        }
        if (Futures.await(createsCheckpoints)) {
            awaitVisible(
                    List.of(plan.checkpointTopic()),
                    () -> Futures.await(checkpoints.lookUpTopic()) || checkpoints.isRefused());
        }
        if ((!prepared || !absent.isEmpty()) && !layout.internalTopics().isEmpty()) {
            TimestampLimits.lift(layout.internalTopics(), admin);
            retention.prepare(layout);
            prepared = true;
        }
        return layout;
    }

    /** Lowers the raised settings of changelogs as their replays go on, where these running tasks speak for them. */
    public void followReplays(Set<TaskId> tasks) {
        retention.follow(() -> TopicLayout.of(plan, currentCounts()), tasks);
    }

    private Map<String, Integer> currentCounts() {
        Set<String> names = new TreeSet<>(plan.whole().namedTopics());
        names.addAll(plan.repartitionTopics().keySet());
        plan.whole().logs().values().forEach(log -> names.add(log.topic()));
        List<Pattern> patterns = patterns();
        if (!patterns.isEmpty()) {
            Futures.await(admin.topicNames()).stream()
                    .filter(topic -> patterns.stream()
                            .anyMatch(pattern -> pattern.matcher(topic).matches()))
                    .forEach(names::add);
        }
        return countsOf(names);
    }

    private void requireLateRecordsTopic() {
        if (lateRecordsTopic != null && countsOf(Set.of(lateRecordsTopic)).isEmpty()) {
            throw new StreamsException("The topic %s, which %s names, does not exist. Create it, or remove the setting."
                    .formatted(lateRecordsTopic, MillraceSettings.LATE_RECORDS_TOPIC));
        }
    }

    private Map<String, Integer> countsOf(Collection<String> topics) {
        Map<String, Integer> counts = new HashMap<>();
        try {
            Futures.await(admin.describe(topics)).forEach((name, topic) -> counts.put(name, topic.partitions()));
        } catch (AuthorizationException | InvalidTopicException e) {
            throw new StreamsException(
                    "Cannot look up the application's topics: %s Check their names, and the application's rights to them."
                            .formatted(e.getMessage()),
                    e);
        }
        return counts;
    }

    private Map<String, Integer> create(List<InternalTopic> topics) {
        List<String> names = topics.stream().map(InternalTopic::name).toList();
        try {
            Futures.await(admin.create(topics));
        } catch (RetriableException e) {
            throw e;
        } catch (ApiException e) {
            throw new StreamsException(
                    "Cannot create the internal topics %s: %s Check replication.factor, the topic.* settings and the application's right to create topics."
                            .formatted(names, e.getMessage()),
                    e);
        }
        Map<String, Integer> counts = new HashMap<>();
        awaitVisible(names, () -> {
            counts.putAll(countsOf(names));
            return counts.size() == names.size();
        });
        return counts;
    }

    private static void awaitVisible(List<String> names, BooleanSupplier visible) {
        if (!Visibility.await(visible)) {
            throw new TimeoutException("The brokers do not yet know the internal topics " + names);
        }
    }

    private static void verify(TopicLayout layout, Map<String, Integer> counts) {
        for (InternalTopic topic : layout.internalTopics().values()) {
            int actual = counts.getOrDefault(topic.name(), topic.partitions());
            if (actual != topic.partitions()) {
                throw new StreamsException(
                        ("The internal topic %s has %d partitions, but the application needs %d. If the input topics gained "
                                        + "partitions, reset the application or use a new application.id.")
                                .formatted(topic.name(), actual, topic.partitions()));
            }
        }
    }

    /** Finds out what the producers must respect. */
    public WriteProfile profile() {
        Set<String> sinks = plan.whole().sinkTopics();
        Set<String> written = new TreeSet<>(sinks);
        plan.whole().logs().values().stream().filter(StoreLog::written).forEach(log -> written.add(log.topic()));
        Optional.ofNullable(config.getString(StreamsConfig.ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG))
                .ifPresent(written::add);
        Optional.ofNullable(lateRecordsTopic).ifPresent(written::add);
        CompletableFuture<Map<String, ClusterAdmin.TopicLimits>> asked = admin.limits(written);
        Map<String, Integer> counts = countsOf(sinks);
        Map<String, ClusterAdmin.TopicLimits> limits = Futures.await(asked);

        Set<String> missing = new TreeSet<>(sinks);
        missing.removeIf(topic -> counts.containsKey(topic) || plan.isInternal(topic));
        if (!missing.isEmpty() && Futures.await(admin.mayCreateTopicsOnWrite())) {
            missing.clear();
        }
        return new WriteProfile(
                limits.values().stream()
                        .mapToInt(ClusterAdmin.TopicLimits::maxBatchBytes)
                        .min()
                        .orElse(Integer.MAX_VALUE),
                !plan.whole().picksTopics() && limits.size() == written.size(),
                counts.values().stream().mapToInt(Integer::intValue).sum(),
                missing);
    }
}
