package io.millrace.group;

import io.millrace.kafka.GroupMember;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.AssignmentConfigs;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the claims of all members. It keeps nothing from one rebalance to the next. */
public final class Leader {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);
    private static final String TOPOLOGY_PREFIX = "Invalid topology: ";
    /** The brokers keep all messages of a rebalance in one record, and by default accept none larger than this. */
    private static final long USUAL_RECORD_BYTES = 1 << 20;

    private final AssignmentConfigs configs;
    private final @Nullable UserAssignor userAssignor;

    public Leader(StreamsConfig config) {
        this.configs = AssignmentConfigs.of(config);
        this.userAssignor = UserAssignor.of(config);
    }

    /**
     * Decides one rebalance.
     *
     * @param assignable makes sure of the topics. If it throws a {@code RetriableException} so does this, and the members join again.
     */
    public Map<String, GroupMember.Grant> assign(
            Map<String, GroupMember.Claim> claims, Supplier<AssignableTasks> assignable, long nowMs) {
        Map<String, GroupMember.Grant> grants = new HashMap<>(decide(claims, assignable, nowMs));
        Map<TopicPartition, Integer> claimants = new HashMap<>();
        claims.values()
                .forEach(claim -> claim.owned().forEach(partition -> claimants.merge(partition, 1, Integer::sum)));
        claims.forEach((id, claim) -> {
            if (claim.owned().stream().anyMatch(partition -> claimants.getOrDefault(partition, 0) > 1)) {
                grants.computeIfPresent(
                        id,
                        (member, grant) -> new GroupMember.Grant(
                                grant.partitions(),
                                AssignmentData.decode(grant.data())
                                        .asContested()
                                        .encode()));
            }
        });
        return grants;
    }

    private Map<String, GroupMember.Grant> decide(
            Map<String, GroupMember.Claim> claims, Supplier<AssignableTasks> assignable, long nowMs) {
        SortedMap<String, SubscriptionData> subscriptions = new TreeMap<>();
        claims.forEach((id, claim) -> subscriptions.put(id, SubscriptionData.decode(claim.data())));
        if (subscriptions.values().stream().anyMatch(SubscriptionData::shutdown)) {
            boolean complete = subscriptions.values().stream().allMatch(SubscriptionData::shutdown);
            return refuse(
                    subscriptions,
                    complete ? AssignmentData.Outcome.SHUTDOWN_COMPLETE : AssignmentData.Outcome.SHUTDOWN,
                    "");
        }
        try {
            AssignableTasks tasks = assignable.get();
            GroupSnapshot snapshot = new GroupSnapshot(participants(claims, subscriptions, tasks), tasks, configs);
            Map<String, GroupMember.Grant> grants = userAssignor == null
                    ? ThreadAssignment.of(
                            snapshot, Transition.towards(TargetAssignment.of(snapshot), snapshot), Map.of())
                    : userAssignor.assign(snapshot, claims, nowMs);
            grants = Consoles.announce(subscriptions, grants);
            warnIfLarge(claims, grants);
            return grants;
        } catch (TaskAssignmentException e) {
            return refuse(subscriptions, AssignmentData.Outcome.BAD_ASSIGNMENT, String.valueOf(e.getMessage()));
        } catch (MissingSourceTopicException e) {
            return refuse(subscriptions, AssignmentData.Outcome.MISSING_SOURCE, String.valueOf(e.getMessage()));
        } catch (TopologyException e) {
            return refuse(
                    subscriptions,
                    AssignmentData.Outcome.BAD_TOPOLOGY,
                    String.valueOf(e.getMessage()).replace(TOPOLOGY_PREFIX, ""));
        } catch (StreamsException e) {
            return refuse(subscriptions, AssignmentData.Outcome.FAILED, String.valueOf(e.getMessage()));
        }
    }

    private static Map<String, GroupMember.Grant> refuse(
            Map<String, SubscriptionData> subscriptions, AssignmentData.Outcome outcome, String detail) {
        Map<String, GroupMember.Grant> grants = new HashMap<>();
        subscriptions.forEach((id, subscription) -> grants.put(
                id,
                new GroupMember.Grant(
                        List.of(),
                        AssignmentData.without(subscription.ticket(), outcome, detail)
                                .encode())));
        return grants;
    }

    private static List<Participant> participants(
            Map<String, GroupMember.Claim> claims,
            Map<String, SubscriptionData> subscriptions,
            AssignableTasks assignable) {
        Map<TopicPartition, TaskId> taskOf = new HashMap<>();
        assignable.specs().forEach((task, spec) -> spec.inputs().forEach(input -> taskOf.put(input, task)));
        Map<ProcessRun, SortedMap<String, Participant.Member>> runs = new HashMap<>();
        Map<UUID, ProcessRun> latest = new HashMap<>();
        subscriptions.forEach((id, subscription) -> {
            Set<TaskId> owned = Objects.requireNonNull(claims.get(id)).owned().stream()
                    .map(taskOf::get)
                    .filter(Objects::nonNull)
                    .collect(Collectors.toSet());
            ProcessRun run = subscription.run();
            runs.computeIfAbsent(run, first -> new TreeMap<>()).put(id, new Participant.Member(subscription, owned));
            latest.merge(run.process(), run, BinaryOperator.maxBy(ProcessRun.OLDEST_FIRST));
        });
        List<Participant> participants = new ArrayList<>();
        runs.forEach((run, members) -> {
            boolean copied = !run.equals(latest.get(run.process()));
            UUID id = copied ? new UUID(run.nonce(), run.startedMs()) : run.process();
            participants.add(new Participant(new ProcessId(id), run, copied, members));
        });
        participants.sort(Comparator.comparing(participant -> participant.id));
        return participants;
    }

    private static void warnIfLarge(Map<String, GroupMember.Claim> claims, Map<String, GroupMember.Grant> grants) {
        long bytes = Stream.concat(
                        claims.values().stream().map(GroupMember.Claim::data),
                        grants.values().stream().map(GroupMember.Grant::data))
                .mapToLong(ByteBuffer::remaining)
                .sum();
        if (bytes > USUAL_RECORD_BYTES) {
            LOG.warn(
                    "The group's messages take {} bytes. If rebalances fail, raise max.message.bytes of __consumer_offsets above that,"
                            + " or run fewer processes with more threads each.",
                    bytes);
        }
    }
}
