package io.millrace.kafka;

import io.millrace.plan.InternalTopic;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.StreamsConfig;

/** Puts the runtime's questions to a real cluster. */
final class KafkaClusterAdmin implements ClusterAdmin {
    /** Bounds the questions that pile up while no broker answers. */
    private static final int MEMBERS_TIMEOUT_MS = 5_000;

    private static final String TRANSACTION_LOG = "__transaction_state";

    private final Admin admin;
    private final PolledEnds polledEnds;
    private final String group;
    private final short replicationFactor;

    KafkaClusterAdmin(Admin admin, StreamsConfig config) {
        this.admin = admin;
        this.polledEnds = new PolledEnds(admin);
        this.group = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        this.replicationFactor =
                config.getInt(StreamsConfig.REPLICATION_FACTOR_CONFIG).shortValue();
    }

    @Override
    public CompletableFuture<Set<String>> topicNames() {
        return Futures.of(admin.listTopics().names());
    }

    @Override
    public CompletableFuture<Map<String, TopicInfo>> describe(Collection<String> topics) {
        if (topics.isEmpty()) {
            return CompletableFuture.completedFuture(Map.of());
        }
        return describeExisting(admin, topics)
                .thenApply(found -> found.values().stream()
                        .collect(Collectors.toMap(
                                TopicDescription::name,
                                topic -> new TopicInfo(
                                        topic.topicId(), topic.partitions().size()))));
    }

    static CompletableFuture<Map<String, TopicDescription>> describeExisting(Admin admin, Collection<String> topics) {
        return Futures.gather(
                admin.describeTopics(topics).topicNameValues(), UnknownTopicOrPartitionException.class::isInstance);
    }

    @Override
    public CompletableFuture<Map<String, TopicLimits>> limits(Collection<String> topics) {
        return fromConfigs(topics, KafkaClusterAdmin::limitsOf);
    }

    @Override
    public CompletableFuture<Map<String, TopicSettings>> settings(Collection<String> topics) {
        return fromConfigs(topics, KafkaClusterAdmin::settingsOf);
    }

    private static TopicSettings settingsOf(Config config) {
        List<ConfigEntry> shown =
                config.entries().stream().filter(entry -> entry.value() != null).toList();
        return new TopicSettings(
                shown.stream().collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value)),
                shown.stream()
                        .filter(entry -> entry.source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG
                                && entry.source() != ConfigEntry.ConfigSource.UNKNOWN)
                        .map(ConfigEntry::name)
                        .collect(Collectors.toSet()));
    }

    private <T> CompletableFuture<Map<String, T>> fromConfigs(Collection<String> topics, Function<Config, T> reading) {
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        return Futures.gather(
                        admin.describeConfigs(resources).values(), failure -> !(failure instanceof TimeoutException))
                .thenApply(found -> found.entrySet().stream()
                        .collect(Collectors.toMap(
                                entry -> entry.getKey().name(), entry -> reading.apply(entry.getValue()))));
    }

    @Override
    public CompletableFuture<Void> configure(String setting, Map<String, String> valuesByTopic) {
        Map<ConfigResource, Collection<AlterConfigOp>> request = new HashMap<>();
        valuesByTopic.forEach((topic, value) -> request.put(
                new ConfigResource(ConfigResource.Type.TOPIC, topic),
                List.of(new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET))));
        return Futures.of(admin.incrementalAlterConfigs(request).all());
    }

    @Override
    public CompletableFuture<Void> inherit(String setting, String topic) {
        return Futures.of(admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(setting, ""), AlterConfigOp.OpType.DELETE))))
                .all());
    }

    static TopicLimits limitsOf(Config config) {
        boolean compacted =
                valueOf(config, TopicConfig.CLEANUP_POLICY_CONFIG, "compact").contains("compact");
        // Redpanda's default of -1 means that tombstones stay.
        long lifeMs = Long.parseLong(valueOf(config, TopicConfig.DELETE_RETENTION_MS_CONFIG, "86400000"));
        return new TopicLimits(
                Math.min(
                        Integer.parseInt(valueOf(config, TopicConfig.MAX_MESSAGE_BYTES_CONFIG, "1048588")),
                        Integer.parseInt(valueOf(config, TopicConfig.SEGMENT_BYTES_CONFIG, "1073741824"))),
                compacted && lifeMs >= 0 ? lifeMs : Long.MAX_VALUE);
    }

    // Hosted clusters hide some settings.
    private static String valueOf(Config config, String name, String usual) {
        ConfigEntry entry = config.get(name);
        return entry == null || entry.value() == null ? usual : entry.value();
    }

    @Override
    public CompletableFuture<Boolean> mayCreateTopicsOnWrite() {
        return Futures.of(admin.describeCluster().nodes())
                .thenApply(nodes -> new ConfigResource(
                        ConfigResource.Type.BROKER, nodes.iterator().next().idString()))
                .thenCompose(broker ->
                        Futures.of(admin.describeConfigs(List.of(broker)).all()))
                .thenApply(configs -> Boolean.parseBoolean(
                        valueOf(configs.values().iterator().next(), "auto.create.topics.enable", "true")))
                .exceptionally(unknown -> true);
    }

    @Override
    public CompletableFuture<Void> create(Collection<InternalTopic> topics) {
        return create(topics, Set.of()).exceptionallyCompose(failure -> {
            // Brokers before 3.6 do not know these settings, and a hosted cluster may forbid them.
            RuntimeException cause = Futures.unwrap(failure);
            return cause instanceof InvalidConfigurationException || cause instanceof PolicyViolationException
                    ? create(topics, InternalTopic.TIMESTAMP_LIMITS)
                    : CompletableFuture.failedFuture(cause);
        });
    }

    private CompletableFuture<Void> create(Collection<InternalTopic> topics, Set<String> leftOut) {
        Optional<Short> replicas = replicationFactor < 0 ? Optional.empty() : Optional.of(replicationFactor);
        List<NewTopic> wanted = topics.stream()
                .map(topic -> {
                    Map<String, String> config = new HashMap<>(topic.config());
                    config.keySet().removeAll(leftOut);
                    return new NewTopic(topic.name(), Optional.of(topic.partitions()), replicas).configs(config);
                })
                .toList();
        return Futures.gather(admin.createTopics(wanted).values(), TopicExistsException.class::isInstance)
                .thenAccept(created -> {});
    }

    @Override
    public CompletableFuture<Void> grow(Map<String, Integer> partitionCounts) {
        Map<String, NewPartitions> request = new HashMap<>();
        partitionCounts.forEach((topic, count) -> request.put(topic, NewPartitions.increaseTo(count)));
        return Futures.gather(admin.createPartitions(request).values(), InvalidPartitionsException.class::isInstance)
                .thenAccept(grown -> {});
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Set<String>>> racks(Collection<String> topics) {
        return Futures.of(admin.describeTopics(topics).allTopicNames()).thenApply(found -> {
            Map<TopicPartition, Set<String>> racks = new HashMap<>();
            found.forEach((name, topic) -> topic.partitions()
                    .forEach(partition -> partition.replicas().stream()
                            .filter(Node::hasRack)
                            .forEach(broker -> racks.computeIfAbsent(
                                            new TopicPartition(name, partition.partition()), first -> new HashSet<>())
                                    .add(broker.rack()))));
            return racks;
        });
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Long>> startOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, partition -> OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Long>> endOffsets(
            Collection<TopicPartition> partitions, IsolationLevel isolation) {
        return offsets(partitions, partition -> OffsetSpec.latest(), isolation);
    }

    @Override
    public Map<TopicPartition, CompletableFuture<Long>> endOffsetOfEach(
            Set<TopicPartition> partitions, IsolationLevel isolation) {
        return polledEnds.of(partitions, isolation);
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Long>> offsetsAt(Map<TopicPartition, Long> timesMs) {
        return offsets(
                timesMs.keySet(),
                partition -> OffsetSpec.forTimestamp(timesMs.getOrDefault(partition, 0L)),
                IsolationLevel.READ_UNCOMMITTED);
    }

    private CompletableFuture<Map<TopicPartition, Long>> offsets(
            Collection<TopicPartition> partitions,
            Function<TopicPartition, OffsetSpec> spec,
            IsolationLevel isolation) {
        if (partitions.isEmpty()) {
            return CompletableFuture.completedFuture(Map.of());
        }
        Map<TopicPartition, OffsetSpec> request =
                partitions.stream().distinct().collect(Collectors.toMap(partition -> partition, spec));
        return Futures.of(admin.listOffsets(request, new ListOffsetsOptions(isolation))
                        .all())
                .thenApply(found -> found.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().offset())));
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> stableOffsets(
            Collection<TopicPartition> partitions) {
        return groupOffsets(partitions, /* stable= */ true);
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> committedOffsets(
            Collection<TopicPartition> partitions) {
        return groupOffsets(partitions, /* stable= */ false);
    }

    private CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> groupOffsets(
            Collection<TopicPartition> partitions, boolean stable) {
        // The client gives null for a partition without a commit, and no entry for one that is not stable.
        return Futures.of(admin.listConsumerGroupOffsets(
                                Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions)),
                                new ListConsumerGroupOffsetsOptions().requireStable(stable))
                        .partitionsToOffsetAndMetadata(group))
                .thenApply(found -> found.entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, entry -> Optional.ofNullable(entry.getValue()))));
    }

    @Override
    public CompletableFuture<Void> purge(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, RecordsToDelete> request = new HashMap<>();
        offsets.forEach((partition, offset) -> request.put(partition, RecordsToDelete.beforeOffset(offset)));
        return Futures.of(admin.deleteRecords(request).all());
    }

    @Override
    public CompletableFuture<GroupMembers> members() {
        return Futures.of(admin.describeConsumerGroups(
                                List.of(group), new DescribeConsumerGroupsOptions().timeoutMs(MEMBERS_TIMEOUT_MS))
                        .all())
                .thenApply(groups -> GroupMembers.of(Objects.requireNonNull(groups.get(group))));
    }

    /** Brokers create the transaction log when it is first needed, if there are enough of them for its replication factor. */
    @Override
    public CompletableFuture<Boolean> mayHaveTransactionCoordinator() {
        return Futures.of(admin.describeCluster().nodes())
                .thenCompose(brokers -> Futures.of(
                                admin.describeTopics(List.of(TRANSACTION_LOG)).allTopicNames())
                        .thenCombine(settings(List.of(TRANSACTION_LOG)), (topics, settings) -> {
                            int replicas = Objects.requireNonNull(topics.get(TRANSACTION_LOG))
                                    .partitions()
                                    .get(0)
                                    .replicas()
                                    .size();
                            return replicas
                                    >= Integer.parseInt(settings.getOrDefault(TRANSACTION_LOG, TopicSettings.HIDDEN)
                                            .values()
                                            .getOrDefault(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, "1"));
                        })
                        .exceptionally(failure -> {
                            RuntimeException cause = Futures.unwrap(failure);
                            if (cause instanceof UnknownTopicOrPartitionException) {
                                return false;
                            }
                            if (cause instanceof RetriableException) {
                                throw cause;
                            }
                            // The application may not see the log. A lone broker that answers has no coordinator that
                            // could be away.
                            return brokers.size() > 1;
                        }));
    }

    @Override
    public CompletableFuture<Boolean> isReachable(Duration timeout) {
        return Futures.of(admin.describeCluster(new DescribeClusterOptions().timeoutMs((int) timeout.toMillis()))
                        .clusterId())
                .handle((id, failure) -> failure == null || !(Futures.unwrap(failure) instanceof RetriableException));
    }
}
