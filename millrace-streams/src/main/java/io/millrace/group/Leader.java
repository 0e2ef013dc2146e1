package io.millrace.group;

import io.millrace.kafka.GroupMember;
import io.millrace.plan.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.TaskId;

/** Answers the claims of all members. A task that must move is first given to nobody, so that its owner commits and lets go. */
public final class Leader {
    private static final String TOPOLOGY_PREFIX = "Invalid topology: ";

    private Leader() {}

    /**
     * Decides one rebalance.
     *
     * @param layout makes sure of the topics. If it throws a {@link RetriableException} so does this, and the members join again.
     */
    public static Map<String, GroupMember.Grant> assign(
            Map<String, GroupMember.Claim> claims, Supplier<Layout> layout) {
        SortedMap<String, Application> applications = new TreeMap<>();
        claims.forEach((id, claim) -> applications.put(id, Application.decode(claim.data())));
        if (applications.values().stream().anyMatch(Application::shutdown)) {
            boolean complete = applications.values().stream().allMatch(Application::shutdown);
            return refuse(applications, complete ? Decision.Outcome.SHUTDOWN_COMPLETE : Decision.Outcome.SHUTDOWN, "");
        }
        try {
            return grant(claims, applications, layout.get().tasks());
        } catch (MissingSourceTopicException e) {
            return refuse(applications, Decision.Outcome.MISSING_SOURCE, String.valueOf(e.getMessage()));
        } catch (TopologyException e) {
            return refuse(
                    applications,
                    Decision.Outcome.BAD_TOPOLOGY,
                    String.valueOf(e.getMessage()).replace(TOPOLOGY_PREFIX, ""));
        } catch (StreamsException e) {
            return refuse(applications, Decision.Outcome.FAILED, String.valueOf(e.getMessage()));
        }
    }

    private static Map<String, GroupMember.Grant> refuse(
            Map<String, Application> applications, Decision.Outcome outcome, String detail) {
        Map<String, GroupMember.Grant> grants = new HashMap<>();
        applications.forEach((id, application) -> grants.put(
                id,
                new GroupMember.Grant(
                        List.of(),
                        Decision.without(application.ticket(), outcome, detail).encode())));
        return grants;
    }

    private static Map<String, GroupMember.Grant> grant(
            Map<String, GroupMember.Claim> claims,
            SortedMap<String, Application> applications,
            SortedMap<TaskId, Set<TopicPartition>> tasks) {
        Map<TopicPartition, TaskId> taskOf = new HashMap<>();
        Map<String, Integer> partitionCounts = new TreeMap<>();
        tasks.forEach((task, partitions) -> partitions.forEach(partition -> {
            taskOf.put(partition, task);
            partitionCounts.merge(partition.topic(), partition.partition() + 1, Math::max);
        }));
        Map<TaskId, Set<String>> owners = new HashMap<>();
        List<Placement.Member> members = new ArrayList<>();
        applications.forEach((id, application) -> {
            Set<TaskId> owned = Objects.requireNonNull(claims.get(id)).owned().stream()
                    .map(taskOf::get)
                    .filter(Objects::nonNull)
                    .collect(Collectors.toSet());
            owned.forEach(task ->
                    owners.computeIfAbsent(task, first -> new HashSet<>()).add(id));
            members.add(new Placement.Member(
                    id, application.process(), owned, application.promised(), application.local()));
        });
        Map<String, Set<TaskId>> placed = Placement.of(tasks.keySet(), members);

        Map<UUID, Set<TaskId>> byProcess = new HashMap<>();
        Map<String, Set<TaskId>> endpoints = new TreeMap<>();
        applications.forEach((id, application) -> {
            Set<TaskId> own = placed.getOrDefault(id, Set.of());
            byProcess
                    .computeIfAbsent(application.process(), process -> new TreeSet<>())
                    .addAll(own);
            if (!application.endpoint().isEmpty()) {
                endpoints
                        .computeIfAbsent(application.endpoint(), endpoint -> new TreeSet<>())
                        .addAll(own);
            }
        });
        Map<String, GroupMember.Grant> grants = new HashMap<>();
        applications.forEach((id, application) -> {
            Set<TaskId> own = placed.getOrDefault(id, Set.of());
            List<TopicPartition> partitions = own.stream()
                    .filter(task -> owners.getOrDefault(task, Set.of()).stream().allMatch(id::equals))
                    .flatMap(task -> tasks.getOrDefault(task, Set.of()).stream())
                    .toList();
            Decision decision = new Decision(
                    application.ticket(),
                    Decision.Outcome.ASSIGNED,
                    "",
                    own,
                    byProcess.getOrDefault(application.process(), Set.of()),
                    endpoints,
                    partitionCounts);
            grants.put(id, new GroupMember.Grant(partitions, decision.encode()));
        });
        return grants;
    }
}
