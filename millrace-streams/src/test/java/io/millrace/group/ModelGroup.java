package io.millrace.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.kafka.GroupMember;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.TaskId;

/** Members that do as their leader says. Sub-topologies with even ids have a large store. */
final class ModelGroup implements AssignableTasks {
    static final long END = 1_000_000;

    static final class Member {
        final String id;
        List<TopicPartition> partitions = List.of();
        AssignmentData decision = AssignmentData.NONE;

        Member(String id) {
            this.id = id;
        }
    }

    static final class Host {
        final ProcessRun run;
        final List<Member> members = new ArrayList<>();
        final Map<TaskId, Long> positions = new HashMap<>();
        final Set<TaskId> ready = new HashSet<>();

        Host(ProcessRun run) {
            this.run = run;
        }

        ProcessAssignment share() {
            return members.get(0).decision.share();
        }

        Set<TaskId> running() {
            return members.stream()
                    .flatMap(member -> member.partitions.stream())
                    .map(ModelGroup::taskOf)
                    .collect(Collectors.toSet());
        }

        void catchUp(TaskId task) {
            if (task.subtopology() % 2 == 0) {
                ready.add(task);
                positions.put(task, END);
            }
        }
    }

    final List<Host> hosts = new ArrayList<>();
    boolean endsAreKnown = true;

    private final SortedMap<TaskId, TaskSpec> specs = new TreeMap<>();
    private final Leader leader;
    private int started;

    ModelGroup(Map<String, ?> settings, int... taskCounts) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of("application.id", "app", "bootstrap.servers", "localhost:1"));
        leader = new Leader(new StreamsConfig(all));
        for (int id = 0; id < taskCounts.length; id++) {
            for (int partition = 0; partition < taskCounts[id]; partition++) {
                Set<TopicPartition> inputs = Set.of(new TopicPartition(Integer.toString(id), partition));
                specs.put(
                        new TaskId(id, partition),
                        id % 2 == 0
                                ? new TaskSpec(
                                        inputs, Set.of("store"), Set.of(new TopicPartition("log" + id, partition)))
                                : new TaskSpec(inputs, Set.of(), Set.of()));
            }
        }
    }

    static TaskId taskOf(TopicPartition input) {
        return new TaskId(Integer.parseInt(input.topic()), input.partition());
    }

    /** Hosts are in the racks 0 and 1 by turns, and have that as their zone too. */
    Host join(int threads) {
        return join(new UUID(0, started), threads);
    }

    Host join(UUID process, int threads) {
        String rack = Integer.toString(started % 2);
        Host host =
                new Host(new ProcessRun(process, started, started + 1, "host:" + started, rack, Map.of("zone", rack)));
        for (int thread = 0; thread < threads; thread++) {
            host.members.add(new Member(started + "-" + thread));
        }
        started++;
        hosts.add(host);
        return host;
    }

    /** One rebalance. Fails if a partition goes straight from one member to another. */
    void rebalance() {
        Map<String, GroupMember.Claim> claims = new HashMap<>();
        Map<TopicPartition, String> owners = new HashMap<>();
        for (Host host : hosts) {
            for (Member member : host.members) {
                AssignmentData last = member.decision;
                LocalTasks localTasks = new LocalTasks(
                        last.tasks(), last.standbys(), last.share().incoming(), host.ready, host.positions);
                claims.put(
                        member.id,
                        new GroupMember.Claim(
                                member.partitions, new SubscriptionData(0, host.run, localTasks, false, "").encode()));
                member.partitions.forEach(partition -> owners.put(partition, member.id));
            }
        }
        Map<String, GroupMember.Grant> grants = leader.assign(claims, () -> this, 0);
        for (Host host : hosts) {
            for (Member member : host.members) {
                member.partitions = grants.get(member.id).partitions();
                member.decision = AssignmentData.decode(grants.get(member.id).data());
                member.partitions.forEach(partition -> assertThat(owners.computeIfAbsent(partition, free -> member.id))
                        .isEqualTo(member.id));
            }
            Set<TaskId> kept = host.share().all();
            host.ready.retainAll(kept);
            host.positions.replaceAll((task, position) -> kept.contains(task) ? position : END / 2);
        }
    }

    /** Rebalances until every task has its owner. */
    void handOver() {
        rebalance();
        if (hosts.stream().mapToInt(host -> host.running().size()).sum() < specs.size()) {
            rebalance();
        }
    }

    void catchUp() {
        hosts.forEach(host -> host.share().all().forEach(host::catchUp));
    }

    boolean isWarmingUp() {
        return hosts.stream().anyMatch(host -> !host.share().awaited().isEmpty());
    }

    /** Rebalances for as long as members would ask for it, and checks each assignment. */
    void settle(Runnable check) {
        for (int rounds = 0;
                rounds == 0
                        || isWarmingUp()
                        || hosts.stream()
                                .anyMatch(host ->
                                        !host.running().equals(host.share().active()));
                rounds++) {
            assertThat(rounds).as("rebalances").isLessThan(10 + 4 * specs.size());
            handOver();
            check.run();
            catchUp();
        }
    }

    void settle() {
        settle(() -> {});
    }

    List<TaskId> all(Function<ProcessAssignment, Set<TaskId>> role) {
        return hosts.stream().flatMap(host -> role.apply(host.share()).stream()).toList();
    }

    Set<TaskId> stateful() {
        return specs.keySet().stream()
                .filter(task -> task.subtopology() % 2 == 0)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Override
    public SortedMap<TaskId, TaskSpec> specs() {
        return specs;
    }

    @Override
    public Optional<Map<TaskId, Long>> ends() {
        return endsAreKnown
                ? Optional.of(stateful().stream().collect(Collectors.toMap(task -> task, task -> END)))
                : Optional.empty();
    }

    /** Even partitions are in rack 0, and odd ones in rack 1. */
    @Override
    public Map<TopicPartition, Set<String>> racks() {
        Map<TopicPartition, Set<String>> racks = new HashMap<>();
        for (TaskSpec spec : specs.values()) {
            for (Set<TopicPartition> partitions : List.of(spec.inputs(), spec.logs())) {
                partitions.forEach(
                        partition -> racks.put(partition, Set.of(Integer.toString(partition.partition() % 2))));
            }
        }
        return racks;
    }
}
