package io.millrace.group;

import io.millrace.kafka.GroupMember;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ProcessId;

/**
 * Divides each process's share among its threads, and writes their messages. A task that must move is first given to
 * nobody, so that its owner commits and lets go.
 */
final class ThreadAssignment {
    private static final ByteBuffer NO_ENDPOINTS = ByteBuffer.allocate(0);

    private final GroupSnapshot snapshot;
    private final Map<TaskId, Set<String>> owners = new HashMap<>();
    private final Map<String, Integer> partitionCounts = new TreeMap<>();
    private final Map<String, GroupMember.Grant> grants = new HashMap<>();

    private ThreadAssignment(GroupSnapshot snapshot) {
        this.snapshot = snapshot;
        snapshot.specs
                .values()
                .forEach(spec -> spec.inputs()
                        .forEach(input -> partitionCounts.merge(input.topic(), input.partition() + 1, Math::max)));
        snapshot.participants.forEach(participant -> participant.members.forEach((id, member) -> member.owned()
                .forEach(task ->
                        owners.computeIfAbsent(task, first -> new HashSet<>()).add(id))));
    }

    /** By member id. */
    static Map<String, GroupMember.Grant> of(
            GroupSnapshot snapshot, Map<ProcessId, ProcessAssignment> shares, Map<ProcessId, Long> followUpsMs) {
        Map<String, Endpoints.Hosted> byAddress = new TreeMap<>();
        for (Participant participant : snapshot.participants) {
            if (!participant.run.endpoint().isEmpty()) {
                ProcessAssignment share = shares.getOrDefault(participant.id, ProcessAssignment.NONE);
                Endpoints.Hosted hosted = byAddress.computeIfAbsent(
                        participant.run.endpoint(), first -> new Endpoints.Hosted(new TreeSet<>(), new TreeSet<>()));
                hosted.active().addAll(share.active());
                hosted.standbys().addAll(share.standbys());
            }
        }
        ByteBuffer endpoints = new Endpoints(byAddress).encode();
        ThreadAssignment all = new ThreadAssignment(snapshot);
        for (Participant participant : snapshot.participants) {
            all.add(
                    participant,
                    shares.getOrDefault(participant.id, ProcessAssignment.NONE),
                    followUpsMs.getOrDefault(participant.id, AssignmentData.NEVER),
                    endpoints);
        }
        return all.grants;
    }

    private void add(Participant participant, ProcessAssignment share, long followUpAtMs, ByteBuffer endpoints) {
        List<String> ids = List.copyOf(participant.members.keySet());
        List<Participant.Member> members = List.copyOf(participant.members.values());
        List<Set<TaskId>> active = Spread.of(
                share.active(), members.stream().map(ThreadAssignment::binOf).toList(), TaskId::subtopology);
        List<Set<TaskId>> standbys = Spread.of(
                share.standbys(), members.stream().map(ThreadAssignment::binOf).toList(), task -> 0);
        for (int thread = 0; thread < ids.size(); thread++) {
            String id = ids.get(thread);
            SubscriptionData subscription = members.get(thread).subscription();
            // A standby that is about to be promoted keeps up until its partitions arrive.
            subscription.localTasks().standbys().stream()
                    .filter(task -> share.active().contains(task)
                            && owners.containsKey(task)
                            && !participant.owned.contains(task))
                    .forEach(standbys.get(thread)::add);
            List<TopicPartition> partitions = active.get(thread).stream()
                    .filter(task -> owners.getOrDefault(task, Set.of()).stream().allMatch(id::equals))
                    .flatMap(task -> Objects.requireNonNull(snapshot.specs.get(task)).inputs().stream())
                    .toList();
            AssignmentData assignment = new AssignmentData(
                    subscription.ticket(),
                    AssignmentData.Outcome.ASSIGNED,
                    "",
                    active.get(thread),
                    standbys.get(thread),
                    thread == 0 ? share : share.among(subscription.localTasks().tasks()),
                    participant.copied,
                    thread == 0 ? followUpAtMs : AssignmentData.NEVER,
                    partitionCounts,
                    thread == 0 ? endpoints : NO_ENDPOINTS,
                    /* contested= */ false);
            grants.put(id, new GroupMember.Grant(partitions, assignment.encode()));
        }
    }

    private static Spread.Bin binOf(Participant.Member member) {
        Map<TaskId, Integer> pull = new HashMap<>();
        member.subscription().localTasks().standbys().forEach(task -> pull.put(task, 1));
        member.subscription().localTasks().promised().forEach(task -> pull.put(task, 2));
        member.owned().forEach(task -> pull.put(task, 3));
        return new Spread.Bin(1, pull, Set.of());
    }
}
