package io.millrace.kafka;

import io.millrace.config.ConfigRules;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupResult;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.streams.ClientInstanceIds;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;

/** Connects an instance to a real cluster, through the application's {@link KafkaClientSupplier}. */
public final class KafkaClients implements Clients {
    /** A member that cannot be removed goes at its session's time-out. */
    private static final int REMOVAL_TIMEOUT_MS = 5_000;
    /** Bounds the questions that pile up while no broker answers. */
    private static final int ROLL_TIMEOUT_MS = 5_000;

    private final StreamsConfig config;
    private final KafkaClientSupplier supplier;
    private final String clientId;
    private final String applicationId;
    private final boolean namesMembers;
    private final ClientTuning tuning;
    private final Admin admin;
    private final ClusterAdmin cluster;
    private final OpenClients open;
    private volatile UUID processId;

    /** The id is {@code lasting} if the next run of the process will have the same one. */
    public KafkaClients(
            StreamsConfig config, KafkaClientSupplier supplier, String clientId, UUID processId, boolean lasting) {
        this.config = config;
        this.supplier = supplier;
        this.clientId = clientId;
        this.applicationId = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        this.processId = processId;
        this.namesMembers = lasting
                && config.getMainConsumerConfigs(applicationId, clientId, 0)
                                .get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG)
                        == null;
        this.tuning = new ClientTuning(config);
        tuning.checkProducer();
        this.admin = supplier.getAdmin(config.getAdminConfigs(clientId + ClientNames.ADMIN));
        this.cluster = new KafkaClusterAdmin(admin, config);
        this.open = new OpenClients(admin);
    }

    @Override
    public ClusterAdmin admin() {
        return cluster;
    }

    /** Asks the group's coordinator who its members are. */
    public CompletableFuture<GroupMembers> roll() {
        return Futures.of(admin.describeConsumerGroups(
                                List.of(applicationId), new DescribeConsumerGroupsOptions().timeoutMs(ROLL_TIMEOUT_MS))
                        .all())
                .thenApply(groups -> GroupMembers.of(Objects.requireNonNull(groups.get(applicationId))));
    }

    public ApplicationHistory ledger() {
        return new KafkaApplicationHistory(admin, cluster, config, supplier, clientId + "-guard");
    }

    @Override
    public GroupReader groupReader(String thread, int threadNumber, GroupMember member) {
        String id = thread + ClientNames.CONSUMER;
        Map<String, Object> settings =
                tuning.mainConsumer(config.getMainConsumerConfigs(applicationId, id, threadNumber));
        String name = memberName(threadNumber);
        if (namesMembers) {
            settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, name);
        }
        return new KafkaGroupReader(
                member,
                ConfigRules.isExactlyOnce(config),
                namesMembers ? () -> remove(List.of(name)) : null,
                relay -> {
                    settings.put(GroupMember.SETTING, relay);
                    return supplier.getConsumer(settings);
                },
                consumer -> open.add(id, consumer));
    }

    @Override
    public LogReader restoreReader(String thread) {
        String id = thread + ClientNames.RESTORE_CONSUMER;
        Map<String, Object> settings =
                tuning.consumer(config.getRestoreConsumerConfigs(id), StreamsConfig.RESTORE_CONSUMER_PREFIX);
        return new KafkaLogReader(() -> supplier.getRestoreConsumer(settings), consumer -> open.add(id, consumer));
    }

    @Override
    public LogReader globalReader() {
        Map<String, Object> settings =
                tuning.consumer(config.getGlobalConsumerConfigs(clientId), StreamsConfig.GLOBAL_CONSUMER_PREFIX);
        return new KafkaLogReader(
                () -> supplier.getGlobalConsumer(settings),
                consumer -> open.add(clientId + ClientNames.GLOBAL_CONSUMER, consumer));
    }

    @Override
    public Writer writer(String thread, int threadNumber, WriteProfile profile) {
        String id = thread + ClientNames.PRODUCER;
        Map<String, Object> settings = tuning.producer(config.getProducerConfigs(id), profile);
        boolean transactional = ConfigRules.isExactlyOnce(config);
        if (transactional) {
            settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId(threadNumber));
        }
        return new KafkaWriter(
                () -> supplier.getProducer(settings),
                producer -> open.add(id, producer),
                transactional,
                profile,
                cluster);
    }

    @Override
    public CompletableFuture<Void> fence(Collection<Integer> threadNumbers) {
        return Futures.of(admin.fenceProducers(
                        threadNumbers.stream().map(this::transactionalId).toList())
                .all());
    }

    @Override
    public CompletableFuture<Void> evict(Collection<Integer> threadNumbers) {
        return namesMembers
                ? remove(threadNumbers.stream().map(this::memberName).toList())
                : CompletableFuture.completedFuture(null);
    }

    private CompletableFuture<Void> remove(List<String> names) {
        List<MemberToRemove> members = names.stream().map(MemberToRemove::new).toList();
        RemoveMembersFromConsumerGroupOptions options = new RemoveMembersFromConsumerGroupOptions(members);
        options.timeoutMs(REMOVAL_TIMEOUT_MS);
        RemoveMembersFromConsumerGroupResult result = admin.removeMembersFromConsumerGroup(applicationId, options);
        return Futures.gather(
                        members.stream().collect(Collectors.toMap(member -> member, result::memberResult)),
                        absent -> absent instanceof UnknownMemberIdException
                                || absent instanceof GroupIdNotFoundException)
                .thenAccept(removed -> {});
    }

    @Override
    public void rename(UUID processId) {
        this.processId = processId;
    }

    private String memberName(int threadNumber) {
        return "millrace-" + processId + "-" + threadNumber;
    }

    private String transactionalId(int threadNumber) {
        return applicationId + "-" + processId + "-" + threadNumber;
    }

    @Override
    public Map<MetricName, Metric> metrics() {
        return open.metrics();
    }

    @Override
    public ClientInstanceIds instanceIds(Duration timeout) {
        return open.instanceIds(timeout);
    }

    @Override
    public void abandon() {
        open.abandon();
    }

    // Nothing that the admin client may still be doing is needed once the threads have ended.
    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
