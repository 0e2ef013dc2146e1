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
    private final @Nullable UserAssignor delegate;

    public Leader(StreamsConfig config) {
        this.configs = AssignmentConfigs.of(config);
        this.delegate = UserAssignor.of(config);
    }

    /**
     * Decides one rebalance.
     *
     * @param workload makes sure of the topics. If it throws a {@code RetriableException} so does this, and the members join again.
     */
    public Map<String, GroupMember.Grant> assign(
            Map<String, GroupMember.Claim> claims, Supplier<AssignableTasks> workload, long nowMs) {
        Map<String, GroupMember.Grant> grants = new HashMap<>(decide(claims, workload, nowMs));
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
            Map<String, GroupMember.Claim> claims, Supplier<AssignableTasks> workload, long nowMs) {
        SortedMap<String, SubscriptionData> applications = new TreeMap<>();
        claims.forEach((id, claim) -> applications.put(id, SubscriptionData.decode(claim.data())));
        if (applications.values().stream().anyMatch(SubscriptionData::shutdown)) {
            boolean complete = applications.values().stream().allMatch(SubscriptionData::shutdown);
            return refuse(
                    applications,
                    complete ? AssignmentData.Outcome.SHUTDOWN_COMPLETE : AssignmentData.Outcome.SHUTDOWN,
                    "");
        }
        try {
            AssignableTasks work = workload.get();
            GroupSnapshot situation = new GroupSnapshot(participants(claims, applications, work), work, configs);
            Map<String, GroupMember.Grant> grants = delegate == null
                    ? ThreadAssignment.of(
                            situation, Transition.towards(TargetAssignment.of(situation), situation), Map.of())
                    : delegate.assign(situation, claims, nowMs);
            grants = Consoles.announce(applications, grants);
            warnIfLarge(claims, grants);
            return grants;
        } catch (TaskAssignmentException e) {
            return refuse(applications, AssignmentData.Outcome.BAD_ASSIGNMENT, String.valueOf(e.getMessage()));
        } catch (MissingSourceTopicException e) {
            return refuse(applications, AssignmentData.Outcome.MISSING_SOURCE, String.valueOf(e.getMessage()));
        } catch (TopologyException e) {
            return refuse(
                    applications,
                    AssignmentData.Outcome.BAD_TOPOLOGY,
                    String.valueOf(e.getMessage()).replace(TOPOLOGY_PREFIX, ""));
        } catch (StreamsException e) {
            return refuse(applications, AssignmentData.Outcome.FAILED, String.valueOf(e.getMessage()));
        }
    }

    private static Map<String, GroupMember.Grant> refuse(
            Map<String, SubscriptionData> applications, AssignmentData.Outcome outcome, String detail) {
        Map<String, GroupMember.Grant> grants = new HashMap<>();
        applications.forEach((id, application) -> grants.put(
                id,
                new GroupMember.Grant(
                        List.of(),
                        AssignmentData.without(application.ticket(), outcome, detail)
                                .encode())));
        return grants;
    }

    private static List<Participant> participants(
            Map<String, GroupMember.Claim> claims,
            Map<String, SubscriptionData> applications,
            AssignableTasks workload) {
        Map<TopicPartition, TaskId> taskOf = new HashMap<>();
        workload.jobs().forEach((task, job) -> job.inputs().forEach(input -> taskOf.put(input, task)));
        Map<ProcessRun, SortedMap<String, Participant.Member>> runs = new HashMap<>();
        Map<UUID, ProcessRun> latest = new HashMap<>();
        applications.forEach((id, application) -> {
            Set<TaskId> owned = Objects.requireNonNull(claims.get(id)).owned().stream()
                    .map(taskOf::get)
                    .filter(Objects::nonNull)
                    .collect(Collectors.toSet());
            ProcessRun run = application.run();
            runs.computeIfAbsent(run, first -> new TreeMap<>()).put(id, new Participant.Member(application, owned));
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
