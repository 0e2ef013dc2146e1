package io.millrace.simulation.cluster;

import io.millrace.kafka.GroupMembers;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/** The coordinator of one group of the classic protocol. */
final class Group {
    enum Phase {
        STABLE,
        JOINING,
        SYNCING
    }

    /** The answer to a join. Only the leader is told the subscriptions. */
    record Joined(int generation, Map<String, Subscription> subscriptions) {}

    /** A member, with the answers that wait for its next poll. */
    static final class Member {
        final String id;
        final Optional<String> instanceId;
        final FakeMembership client;
        Subscription subscription;
        Assignment assignment = new Assignment(List.of(), ByteBuffer.allocate(0));
        long heardAtMs;
        boolean joining;
        boolean syncing;
        Joined joined;
        Assignment synced;

        Member(String id, Optional<String> instanceId, FakeMembership client) {
            this.id = id;
            this.instanceId = instanceId;
            this.client = client;
        }
    }

    final Offsets offsets = new Offsets();
    private final FakeCluster cluster;
    private final Timeline time;
    private final Map<String, Member> members = new LinkedHashMap<>();
    private Phase phase = Phase.STABLE;
    private int generation;
    private int admitted;
    private long phaseBeganMs;

    Group(FakeCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
    }

    Phase phase() {
        return phase;
    }

    int generation() {
        return generation;
    }

    boolean isMember(Member member) {
        return members.containsKey(member.id);
    }

    /** Whether it is still a member. Throws if another has taken its static id. */
    boolean knows(String memberId, Optional<String> instanceId) {
        if (members.containsKey(memberId)) {
            return true;
        }
        if (holderOf(instanceId).isPresent()) {
            throw new FencedInstanceIdException("Another member has the same group.instance.id.");
        }
        return false;
    }

    private Optional<Member> holderOf(Optional<String> instanceId) {
        return members.values().stream()
                .filter(member -> instanceId.isPresent() && member.instanceId.equals(instanceId))
                .findFirst();
    }

    Member admit(FakeMembership client, Optional<String> instanceId, Subscription subscription) {
        // Real member ids end in a random part, which decides their order.
        Member member = new Member(client.thread + "-" + time.between(100, 999) + "-" + ++admitted, instanceId, client);
        Optional<Member> replaced = holderOf(instanceId);
        members.put(member.id, member);
        cluster.witness.onFrozenOut(client.thread, false);
        if (replaced.isPresent()) {
            time.note(client.thread, "takes the static id of %s", replaced.get().client.thread);
            members.remove(replaced.get().id);
            member.assignment = replaced.get().assignment;
            if (phase == Phase.STABLE) {
                member.subscription = subscription;
                member.heardAtMs = time.nowMs();
                member.joined = new Joined(generation, Map.of());
                return member;
            }
        }
        join(member, subscription);
        return member;
    }

    void join(Member member, Subscription subscription) {
        rebalance();
        member.subscription = subscription;
        member.heardAtMs = time.nowMs();
        member.joining = true;
        member.joined = null;
        member.synced = null;
        completeJoinIfAllAreIn();
    }

    private void rebalance() {
        if (phase != Phase.JOINING) {
            enter(Phase.JOINING);
            members.values().forEach(member -> member.syncing = false);
        }
    }

    private void enter(Phase next) {
        phase = next;
        phaseBeganMs = time.nowMs();
    }

    private void completeJoinIfAllAreIn() {
        if (members.values().stream().allMatch(member -> member.joining)) {
            completeJoin();
        }
    }

    private void completeJoin() {
        generation++;
        enter(members.isEmpty() ? Phase.STABLE : Phase.SYNCING);
        Map<String, Subscription> subscriptions = new TreeMap<>();
        members.forEach((id, member) -> subscriptions.put(id, member.subscription));
        time.note("group", "generation %d has %s", generation, subscriptions.keySet());
        boolean leads = true;
        for (Member member : members.values()) {
            if (member.joining) {
                member.joining = false;
                member.joined = new Joined(generation, leads ? subscriptions : Map.of());
                leads = false;
            }
        }
    }

    /** The member is left neither syncing nor synced if a further rebalance has begun. */
    void sync(Member member, int itsGeneration, Map<String, Assignment> assignments) {
        if (itsGeneration != generation || phase == Phase.JOINING || !isMember(member)) {
            return;
        }
        member.syncing = true;
        if (!assignments.isEmpty()) {
            members.forEach((id, each) -> each.assignment = assignments.get(id));
            enter(Phase.STABLE);
        }
        for (Member waiting : members.values()) {
            if (phase == Phase.STABLE && waiting.syncing) {
                waiting.syncing = false;
                waiting.synced = waiting.assignment;
            }
        }
    }

    void remove(Member member, String why) {
        if (members.remove(member.id) != null) {
            time.note(member.client.thread, "is out of the group: %s", why);
            rebalance();
            completeJoinIfAllAreIn();
        }
    }

    boolean isClaimedByAnother(Member member, TopicPartition partition) {
        return members.values().stream()
                .anyMatch(other -> !other.equals(member)
                        && other.subscription.ownedPartitions().contains(partition));
    }

    void removeAll() {
        List.copyOf(members.values()).forEach(member -> remove(member, "all have stopped"));
    }

    GroupMembers describe() {
        Map<String, Set<TopicPartition>> partitions = new HashMap<>();
        members.forEach((id, member) -> partitions.put(id, Set.copyOf(member.assignment.partitions())));
        return new GroupMembers(phase == Phase.STABLE, partitions);
    }

    void evict(String instanceId) {
        holderOf(Optional.of(instanceId)).ifPresent(member -> remove(member, "evicted"));
    }

    void expire() {
        for (Member member : List.copyOf(members.values())) {
            // The coordinator expects no heartbeats while it owes a member an answer.
            if (member.client.sendsHeartbeats() || member.joining || member.syncing) {
                member.heardAtMs = time.nowMs();
            } else if (time.nowMs() - member.heardAtMs > member.client.sessionTimeoutMs) {
                if (member.client.hasBeenFrozenForLong()) {
                    cluster.witness.onFrozenOut(member.client.thread, true);
                }
                remove(member, "its session timed out");
            }
        }
        if (phase == Phase.JOINING
                && members.values().stream().anyMatch(member -> member.joining)
                && members.values().stream()
                        .allMatch(member -> time.nowMs() - phaseBeganMs > member.client.maxPollMs)) {
            // A static member that is late stays, with what it said when it last joined.
            for (Member member : List.copyOf(members.values())) {
                if (!member.joining && member.instanceId.isEmpty() && phase == Phase.JOINING) {
                    remove(member, "it did not join in time");
                }
            }
            if (phase == Phase.JOINING) {
                completeJoin();
            }
        }
    }

    /** Checks member and generation, and not who owns the partitions. */
    void commit(
            String thread,
            ConsumerGroupMetadata as,
            Map<TopicPartition, OffsetAndMetadata> given,
            Transaction transaction) {
        boolean anonymous = as.memberId().isEmpty() && transaction != null;
        if (!anonymous && (!knows(as.memberId(), as.groupInstanceId()) || as.generationId() != generation)) {
            time.note(thread, "has its offsets refused");
            throw new CommitFailedException();
        }
        if (transaction == null && phase == Phase.SYNCING) {
            throw new RebalanceInProgressException();
        }
        if (given.values().stream()
                .anyMatch(offset -> offset.metadata().length() > cluster.features.maxMetadataChars())) {
            // Within a transaction the client names the error only in its text.
            throw transaction == null
                    ? new OffsetMetadataTooLarge("The metadata is too large.")
                    : new KafkaException("Unexpected error.");
        }
        Map<TopicPartition, Long> shown = new TreeMap<>(FakeCluster.BY_NAME);
        given.forEach((partition, offset) -> shown.put(partition, offset.offset()));
        time.note(thread, transaction == null ? "commits %s" : "adds %s to its transaction", shown);
        cluster.witness.onOffsets(thread, shown.keySet());
        if (transaction == null) {
            offsets.commit(given);
            cluster.witness.onCommit();
        } else {
            offsets.add(transaction, given);
        }
    }
}
