package io.millrace.kafka;

import io.millrace.config.ConfigRules;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupResult;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.streams.ClientInstanceIds;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** Connects an instance to a real cluster, through the application's {@link KafkaClientSupplier}. */
public final class KafkaClients implements Clients {
    /** A member that cannot be removed goes at its session's time-out. */
    private static final int REMOVAL_TIMEOUT_MS = 5_000;

    private static final int UPKEEP_FETCH_BYTES = 1 << 20;

    private final StreamsConfig config;
    private final KafkaClientSupplier supplier;
    private final String clientId;
    private final String applicationId;

    private final InputBudget input;
    /** How many threads the budget counts for this instance. */
    private final AtomicInteger threads = new AtomicInteger();

    private final ClientTuning tuning;
    private final Admin admin;
    private final ClusterAdmin cluster;
    private final OpenClients open;
    private volatile UUID processId;
    private volatile boolean namesMembers;

    /** The id is {@code lasting} if the next run of the process will have the same one. */
    public KafkaClients(
            StreamsConfig config,
            KafkaClientSupplier supplier,
            String clientId,
            UUID processId,
            boolean lasting,
            InputBudget input) {
        this.input = input;
        this.config = config;
        this.supplier = supplier;
        this.clientId = clientId;
        this.applicationId = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        this.processId = processId;
        this.namesMembers = lasting
                && config.getMainConsumerConfigs(applicationId, clientId, 0)
                                .get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG)
                        == null;
        boolean ownClients = supplier.getClass() == DefaultKafkaClientSupplier.class;
        this.tuning = new ClientTuning(config, Runtime.getRuntime().maxMemory(), input, ownClients);
        tuning.checkProducer();
        this.admin = supplier.getAdmin(config.getAdminConfigs(clientId + ClientNames.ADMIN));
        this.cluster = new KafkaClusterAdmin(admin, config);
        this.open = new OpenClients(
                admin,
                ownClients
                        ? new AwaitedProducerMetrics(
                                () -> config.getProducerConfigs(clientId + "-metrics" + ClientNames.PRODUCER))
                        : null);
        countThreads(Math.max(1, config.getInt(StreamsConfig.NUM_STREAM_THREADS_CONFIG)));
    }

    private void countThreads(int atLeast) {
        input.addThreads(Math.max(0, atLeast - threads.getAndAccumulate(atLeast, Math::max)));
    }

    @Override
    public InputBudget inputBudget() {
        return input;
    }

    @Override
    public ClusterAdmin admin() {
        return cluster;
    }

    public ApplicationHistory history() {
        return new KafkaApplicationHistory(admin, cluster, config, supplier, clientId + "-guard");
    }

    @Override
    public GroupReader groupReader(String thread, int threadNumber, GroupMember member) {
        countThreads(threadNumber);
        String id = thread + ClientNames.CONSUMER;
        Map<String, Object> settings =
                tuning.mainConsumer(config.getMainConsumerConfigs(applicationId, id, threadNumber));
        String name = memberName(threadNumber);
        boolean named = namesMembers;
        if (named) {
            settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, name);
        }
        PollLimit limit = pollLimit(settings, supplier::getConsumer);
        return new KafkaGroupReader(
                member,
                limit,
                ClientTuning.fetchBytes(settings),
                named ? () -> remove(List.of(name)) : null,
                relay -> {
                    settings.put(GroupMember.SETTING, relay);
                    return limit.connect(settings);
                },
                consumer -> open.add(id, consumer, thread + ClientNames.PRODUCER));
    }

    @Override
    public LogReader restoreReader(String thread) {
        String id = thread + ClientNames.RESTORE_CONSUMER;
        Map<String, Object> settings = tuning.restoreConsumer(config.getRestoreConsumerConfigs(id));
        return logReader(id, settings, supplier::getRestoreConsumer);
    }

    @Override
    public LogReader upkeepReader() {
        String id = clientId + "-upkeep" + ClientNames.RESTORE_CONSUMER;
        Map<String, Object> settings = tuning.restoreConsumer(config.getRestoreConsumerConfigs(id));
        settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1);
        settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, UPKEEP_FETCH_BYTES);
        PollLimit limit =
                new PollLimit(tuning.limitsPolls(settings) ? null : supplier::getRestoreConsumer, input::fetchBytes);
        return new KafkaLogReader(settings, limit, consumer -> open.add(id, consumer));
    }

    @Override
    public Writer upkeepWriter() {
        return writer(clientId + "-upkeep", WriteProfile.UNKNOWN);
    }

    @Override
    public LogReader globalReader() {
        Map<String, Object> settings =
                tuning.consumer(config.getGlobalConsumerConfigs(clientId), StreamsConfig.GLOBAL_CONSUMER_PREFIX);
        return logReader(clientId + ClientNames.GLOBAL_CONSUMER, settings, supplier::getGlobalConsumer);
    }

    @Override
    public LogReader checkpointReader() {
        String id = clientId + ClientNames.CHECKPOINT_CONSUMER;
        return logReader(
                id, tuning.checkpointConsumer(config.getRestoreConsumerConfigs(id)), supplier::getRestoreConsumer);
    }

    private LogReader logReader(
            String id, Map<String, Object> settings, Function<Map<String, Object>, Consumer<byte[], byte[]>> connect) {
        return new KafkaLogReader(settings, pollLimit(settings, connect), consumer -> open.add(id, consumer));
    }

    private PollLimit pollLimit(
            Map<String, Object> settings, Function<Map<String, Object>, Consumer<byte[], byte[]>> connect) {
        return new PollLimit(tuning.limitsPolls(settings) ? null : connect, input::pollBytes);
    }

    @Override
    public Writer writer(String thread, WriteProfile profile) {
        String id = thread + ClientNames.PRODUCER;
        KafkaWriter writer = new KafkaWriter(
                tuning.producer(config.getProducerConfigs(id), profile), connector(id), profile, cluster);
        // Bad settings show at once, and not with the first output.
        writer.producer();
        return writer;
    }

    @Override
    public TransactionalWriter transactionalWriter(String thread, int threadNumber, WriteProfile profile) {
        // Under exactly-once it is the thread's only producer, and quotas and dashboards know it by that name.
        String id = thread + (ConfigRules.isExactlyOnce(config) ? ClientNames.PRODUCER : ClientNames.COMMIT_PRODUCER);
        Map<String, Object> given = config.getProducerConfigs(id);
        Map<String, Object> settings = tuning.transactionalProducer(given, profile);
        settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId(threadNumber));
        return new KafkaTransactionalWriter(
                settings, connector(id), profile, cluster, tuning.compresses(given, profile));
    }

    private Function<Map<String, Object>, KafkaWriter.Connection> connector(String id) {
        return settings -> {
            Producer<byte[], byte[]> producer = supplier.getProducer(settings);
            return new KafkaWriter.Connection(producer, open.add(id, producer));
        };
    }

    @Override
    public CompletableFuture<Void> fence(Collection<Integer> threadNumbers, int timeoutMs) {
        return Futures.of(admin.fenceProducers(
                        threadNumbers.stream().map(this::transactionalId).toList(),
                        new FenceProducersOptions().timeoutMs(timeoutMs))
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

    @Override
    public void giveUpStaticMembership() {
        namesMembers = false;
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
        input.addThreads(-threads.getAndSet(0));
        admin.close(Duration.ZERO);
    }
}
