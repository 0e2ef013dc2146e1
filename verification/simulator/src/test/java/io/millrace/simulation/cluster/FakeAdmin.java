package io.millrace.simulation.cluster;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.GroupMembers;
import io.millrace.plan.InternalTopic;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/**
 * Answers each question at one moment, and lets the world go on between two of them. An answer about offsets, with which
 * a restore begins, may come some turns later.
 */
public final class FakeAdmin implements ClusterAdmin {
    private static final int MAX_BATCH_BYTES = 1 << 20;

    /** An answer that is still to come, or something that follows from one. To wait for it brings it about. */
    private final class Later<T> extends CompletableFuture<T> {
        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new Later<>();
        }

        @Override
        public T get() throws InterruptedException, ExecutionException {
            while (!isDone()) {
                if (!unanswered.isEmpty()) {
                    unanswered.remove().run();
                } else {
                    // A process that has crashed at the reply waits for nothing.
                    link.passAtOnce();
                    link.awaitsBystander();
                    cluster.time.runFor(Math.max(1, hanging.element().untilMs() - cluster.time.nowMs()));
                    link.passAtOnce();
                    endHangs();
                }
            }
            return super.get();
        }
    }

    private final FakeCluster cluster;
    private final Link link;
    private final String group;
    private final Queue<Runnable> unanswered = new ArrayDeque<>();
    private final Queue<Hang> hanging = new PriorityQueue<>(Comparator.comparingLong(Hang::untilMs));

    private record Hang(long untilMs, Runnable answer) {}

    public FakeAdmin(FakeCluster cluster, Link link, String group) {
        this.cluster = cluster;
        this.link = link;
        this.group = group;
    }

    /** What the admin client's own thread does. */
    public void hearOne() {
        endHangs();
        if (!unanswered.isEmpty()) {
            unanswered.remove().run();
        }
    }

    private void endHangs() {
        while (!hanging.isEmpty() && hanging.element().untilMs() <= cluster.time.nowMs()) {
            unanswered.add(hanging.remove().answer());
        }
    }

    private <T> CompletableFuture<T> askAnyBroker(String question, Supplier<T> atBroker) {
        long hangMs = link.hangMs();
        if (hangMs == 0) {
            return ask(question, atBroker);
        }
        Later<T> later = new Later<>();
        hanging.add(new Hang(cluster.time.nowMs() + hangMs, () -> {
            var unused = answer(later, question, atBroker);
        }));
        return later;
    }

    private <T> CompletableFuture<T> ask(String question, Supplier<T> atBroker) {
        return answer(new Later<>(), question, atBroker);
    }

    private <T> CompletableFuture<T> answer(CompletableFuture<T> answer, String question, Supplier<T> atBroker) {
        AtomicReference<T> reply = new AtomicReference<>();
        try {
            link.request(question, () -> reply.set(atBroker.get()));
            answer.complete(reply.get());
        } catch (KafkaException e) {
            answer.completeExceptionally(e);
        }
        return answer;
    }

    private CompletableFuture<Void> order(String order, Runnable atBroker) {
        return ask(order, () -> {
            atBroker.run();
            return null;
        });
    }

    private <T> Map<String, T> ofTopics(Collection<String> names, Function<FakeCluster.Topic, T> fact) {
        return names.stream()
                .distinct()
                .filter(cluster.topics::containsKey)
                .collect(Collectors.toMap(name -> name, name -> fact.apply(cluster.topics.get(name))));
    }

    private CompletableFuture<Map<TopicPartition, Long>> ofLogs(
            String question, Collection<TopicPartition> partitions, Function<Log, Long> fact) {
        return partitions.isEmpty()
                ? CompletableFuture.completedFuture(Map.of())
                : ask(
                        question,
                        () -> partitions.stream()
                                .distinct()
                                .collect(Collectors.toMap(
                                        partition -> partition, partition -> fact.apply(cluster.log(partition)))));
    }

    @Override
    public CompletableFuture<Set<String>> topicNames() {
        return ask("listing topics", () -> new TreeSet<>(cluster.topics.keySet()));
    }

    @Override
    public CompletableFuture<Map<String, TopicInfo>> describe(Collection<String> topics) {
        return askAnyBroker("describing topics", () -> {
            if (topics.contains(cluster.features.forbiddenTopic())) {
                throw new TopicAuthorizationException(Set.of(cluster.features.forbiddenTopic()));
            }
            return ofTopics(
                    topics, topic -> new TopicInfo(topic.id(), topic.logs().size()));
        });
    }

    @Override
    public CompletableFuture<Map<String, TopicLimits>> limits(Collection<String> topics) {
        return ask(
                "reading topic settings",
                () -> ofTopics(topics, topic -> new TopicLimits(MAX_BATCH_BYTES, topic.tombstoneLifeMs())));
    }

    /** This cluster has no retention and no limits on timestamps, so it shows no such settings. */
    @Override
    public CompletableFuture<Map<String, TopicSettings>> settings(Collection<String> topics) {
        return CompletableFuture.completedFuture(Map.of());
    }

    @Override
    public CompletableFuture<Void> configure(String setting, Map<String, String> valuesByTopic) {
        throw new IllegalStateException("No topic has shown a setting " + setting);
    }

    @Override
    public CompletableFuture<Void> inherit(String setting, String topic) {
        throw new IllegalStateException("No topic has shown a setting " + setting);
    }

    @Override
    public CompletableFuture<Boolean> mayCreateTopicsOnWrite() {
        return CompletableFuture.completedFuture(false);
    }

    @Override
    public CompletableFuture<Void> create(Collection<InternalTopic> topics) {
        return order(
                "creating topics",
                () -> topics.forEach(topic -> cluster.createTopic(topic.name(), topic.partitions(), topic.config())));
    }

    @Override
    public CompletableFuture<Void> grow(Map<String, Integer> partitionCounts) {
        return order("adding partitions", () -> partitionCounts.forEach(cluster::grow));
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Set<String>>> racks(Collection<String> topics) {
        return CompletableFuture.completedFuture(Map.of());
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Long>> startOffsets(Collection<TopicPartition> partitions) {
        return ofLogs("reading start offsets", partitions, Log::start);
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Long>> endOffsets(
            Collection<TopicPartition> partitions, IsolationLevel isolation) {
        return ofLogs("reading end offsets", partitions, log -> log.end(isolation));
    }

    @Override
    public Map<TopicPartition, CompletableFuture<Long>> endOffsetOfEach(
            Set<TopicPartition> partitions, IsolationLevel isolation) {
        var all = endOffsets(partitions, isolation);
        Map<TopicPartition, CompletableFuture<Long>> each = new HashMap<>();
        partitions.forEach(partition -> each.put(partition, all.thenApply(ends -> ends.get(partition))));
        return each;
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Long>> offsetsAt(Map<TopicPartition, Long> timesMs) {
        return ofLogs(
                "looking up times",
                timesMs.keySet(),
                log -> log.read(log.start(), log.highWatermark(), IsolationLevel.READ_UNCOMMITTED).stream()
                        .filter(record -> record.timestamp() >= timesMs.get(log.partition))
                        .map(ConsumerRecord::offset)
                        .findFirst()
                        .orElse(-1L));
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> stableOffsets(
            Collection<TopicPartition> partitions) {
        return groupOffsets(partitions, cluster.offsets(group)::isStable);
    }

    @Override
    public CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> committedOffsets(
            Collection<TopicPartition> partitions) {
        return groupOffsets(partitions, partition -> true);
    }

    private CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> groupOffsets(
            Collection<TopicPartition> partitions, Predicate<TopicPartition> shown) {
        Offsets offsets = cluster.offsets(group);
        Later<Map<TopicPartition, Optional<OffsetAndMetadata>>> later = new Later<>();
        unanswered.add(() -> {
            var unused = answer(
                    later,
                    "reading committed offsets",
                    () -> partitions.stream()
                            .distinct()
                            .filter(shown)
                            .collect(Collectors.toMap(partition -> partition, offsets::of)));
        });
        return later;
    }

    @Override
    public CompletableFuture<Void> purge(Map<TopicPartition, Long> offsets) {
        return order(
                "a purge",
                () -> offsets.forEach(
                        (partition, offset) -> cluster.log(partition).purge(offset)));
    }

    @Override
    public CompletableFuture<GroupMembers> members() {
        return ask("describing the group", cluster.group(group)::describe);
    }

    @Override
    public CompletableFuture<Boolean> mayHaveTransactionCoordinator() {
        return ask(
                "describing the transaction log",
                () -> cluster.features.transactions() != Features.Transactions.NO_COORDINATOR);
    }

    @Override
    public CompletableFuture<Boolean> isReachable(Duration timeout) {
        return ask("a probe", () -> true).exceptionally(lost -> false);
    }
}
