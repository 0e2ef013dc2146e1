package io.millrace.simulation.cluster;

import io.millrace.group.GroupAssignor;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;

/** A consumer's side of the classic, cooperative group protocol. It moves only within {@link #poll}. */
final class FakeMembership {
    final String thread;
    final long sessionTimeoutMs;
    final long maxPollMs;
    private final FakeCluster cluster;
    private final Link link;
    private final String groupId;
    private final Group group;
    private final Optional<String> instanceId;
    private final ConsumerPartitionAssignor assignor;
    private final FakeConsumer consumer;

    private List<String> topics = List.of();
    private ConsumerRebalanceListener listener;
    private Group.Member member;
    /** That of the last assignment that it took on. */
    private ConsumerGroupMetadata metadata;

    private int joinedGeneration;
    private boolean rebalancing;
    private boolean wantsToJoin = true;
    private boolean closed;
    private long polledAtMs;

    FakeMembership(FakeCluster cluster, Link link, Map<String, Object> settings, FakeConsumer consumer) {
        this.cluster = cluster;
        this.link = link;
        this.consumer = consumer;
        this.thread = FakeCluster.threadOf(settings);
        this.sessionTimeoutMs = FakeCluster.number(settings, ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 45_000);
        this.maxPollMs = FakeCluster.number(settings, ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 300_000);
        this.groupId = (String) settings.get(ConsumerConfig.GROUP_ID_CONFIG);
        this.group = cluster.group(groupId);
        this.instanceId = Optional.ofNullable((String) settings.get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG));
        this.metadata = metadata(-1, "");
        GroupAssignor ours = new GroupAssignor();
        ours.configure(settings);
        this.assignor = ours;
    }

    @SuppressWarnings("removal") // Only consumers are meant to make these, and this is one.
    private ConsumerGroupMetadata metadata(int generation, String memberId) {
        return new ConsumerGroupMetadata(groupId, generation, memberId, instanceId);
    }

    ConsumerGroupMetadata metadata() {
        return metadata;
    }

    void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
        this.topics = topics.stream().sorted().toList();
        this.listener = listener;
    }

    void rejoin() {
        wantsToJoin = true;
    }

    boolean hasBeenFrozenForLong() {
        return link.frozenForMs() > sessionTimeoutMs / 2;
    }

    boolean sendsHeartbeats() {
        return !closed && link.isRunning() && cluster.time.nowMs() - polledAtMs <= maxPollMs;
    }

    /** A consumer that has not been polled in time gives up its generation, even if it is static and stays in the group. */
    private boolean hasMissedAPoll() {
        return member != null && !member.joining && cluster.time.nowMs() - polledAtMs > maxPollMs;
    }

    void poll() {
        if (hasMissedAPoll()) {
            if (instanceId.isEmpty()) {
                group.remove(member, "it missed a poll");
            }
            loseAll();
        }
        polledAtMs = cluster.time.nowMs();
        // A sync response that has arrived is taken on, whatever the coordinator has done since.
        if (member != null && member.synced != null) {
            takeOn();
        }
        // News of an expulsion or a rebalance comes with some later heartbeat.
        if (member != null && (rebalancing || wantsToJoin || cluster.time.oneIn(2))) {
            if (!group.knows(member.id, instanceId)) {
                loseAll();
            }
            wantsToJoin |=
                    !rebalancing && (group.phase() == Group.Phase.JOINING || group.generation() != joinedGeneration);
        }
        if (rebalancing && member.joined != null) {
            sync();
        }
        if (rebalancing ? !member.joining && !member.syncing && member.synced == null : wantsToJoin) {
            join();
        }
    }

    private void loseAll() {
        member = null;
        rebalancing = false;
        wantsToJoin = true;
        List<TopicPartition> lost = consumer.assigned();
        if (!lost.isEmpty()) {
            cluster.time.note(thread, "finds that it has lost %s", lost);
            listener.onPartitionsLost(lost);
            consumer.assign(List.of());
        }
    }

    private void join() {
        Subscription subscription =
                new Subscription(topics, assignor.subscriptionUserData(Set.copyOf(topics)), consumer.assigned());
        subscription.setGroupInstanceId(instanceId);
        rebalancing = true;
        if (member == null) {
            member = group.admit(this, instanceId, subscription);
        } else {
            group.join(member, subscription);
        }
    }

    private void sync() {
        Group.Joined joined = member.joined;
        member.joined = null;
        joinedGeneration = joined.generation();
        try {
            group.sync(
                    member,
                    joinedGeneration,
                    joined.subscriptions().isEmpty() ? Map.of() : link.lead(() -> lead(joined.subscriptions())));
        } catch (RetriableException e) {
            cluster.time.note(thread, "cannot assign, and joins again");
        }
    }

    private Map<String, Assignment> lead(Map<String, Subscription> subscriptions) {
        Map<String, Subscription> copies = new TreeMap<>();
        subscriptions.forEach((id, given) -> {
            Subscription copy =
                    new Subscription(given.topics(), given.userData().duplicate(), given.ownedPartitions());
            copy.setGroupInstanceId(given.groupInstanceId());
            copies.put(id, copy);
        });
        List<PartitionInfo> partitions = topics.stream()
                .flatMap(topic -> cluster.partitionsOf(topic).stream())
                .toList();
        Map<String, Assignment> assignments = assignor.assign(
                        new Cluster("fake", List.of(), partitions, Set.of(), Set.of()), new GroupSubscription(copies))
                .groupAssignment();
        Set<TopicPartition> added = new HashSet<>();
        Set<TopicPartition> revoked = new HashSet<>();
        subscriptions.forEach((id, given) -> {
            List<TopicPartition> next = assignments.get(id).partitions();
            next.stream()
                    .filter(partition -> !given.ownedPartitions().contains(partition))
                    .forEach(added::add);
            given.ownedPartitions().stream()
                    .filter(partition -> !next.contains(partition))
                    .forEach(revoked::add);
        });
        if (!Collections.disjoint(added, revoked)) {
            throw new IllegalStateException("A cooperative assignor moved a partition that is still owned.");
        }
        return assignments;
    }

    private void takeOn() {
        Assignment assignment = member.synced;
        member.synced = null;
        rebalancing = false;
        // As in the real consumer, a request to join again that came during the rebalance is forgotten.
        wantsToJoin = false;
        metadata = metadata(joinedGeneration, member.id);
        List<TopicPartition> owned = consumer.assigned();
        List<TopicPartition> next =
                assignment.partitions().stream().sorted(FakeCluster.BY_NAME).toList();
        List<TopicPartition> revoked =
                owned.stream().filter(partition -> !next.contains(partition)).toList();
        List<TopicPartition> added =
                next.stream().filter(partition -> !owned.contains(partition)).toList();
        cluster.time.note(thread, "has %s in generation %d", next, joinedGeneration);
        if (!revoked.isEmpty()) {
            if (group.generation() == joinedGeneration) {
                cluster.witness.onHandover(
                        thread,
                        revoked.stream()
                                .filter(partition -> !group.isClaimedByAnother(member, partition))
                                .toList());
            }
            listener.onPartitionsRevoked(revoked);
            wantsToJoin = true;
        }
        assignor.onAssignment(new Assignment(next, assignment.userData().duplicate()), metadata);
        consumer.assign(next);
        if (group.generation() == joinedGeneration && group.isMember(member)) {
            cluster.witness.onHandover(thread, next);
        }
        listener.onPartitionsAssigned(added);
    }

    void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        if (rebalancing) {
            throw new RebalanceInProgressException();
        }
        if (member == null || hasMissedAPoll()) {
            throw new CommitFailedException();
        }
        try {
            link.request("an offset commit", () -> group.commit(thread, metadata, offsets, null));
        } catch (FencedInstanceIdException e) {
            // A heartbeat that is fenced first makes the consumer forget its member id, and leaves the news to a poll.
            throw cluster.time.oneIn(2) ? e : new CommitFailedException();
        }
    }

    void close(CloseOptions.GroupMembershipOperation operation) {
        List<TopicPartition> owned = consumer.assigned();
        if (!owned.isEmpty() && rebalancing) {
            listener.onPartitionsLost(owned);
        } else if (!owned.isEmpty()) {
            listener.onPartitionsRevoked(owned);
        }
        closed = true;
        boolean leaves = operation == CloseOptions.GroupMembershipOperation.LEAVE_GROUP
                || (operation == CloseOptions.GroupMembershipOperation.DEFAULT && instanceId.isEmpty());
        if (member != null && leaves && link.fateOf("leaving the group") != Link.Fate.REQUEST_LOST) {
            group.remove(member, "it left");
        }
    }
}
