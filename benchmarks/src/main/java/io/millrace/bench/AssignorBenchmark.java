package io.millrace.bench;

import io.millrace.group.AssignableTasks;
import io.millrace.group.AssignmentData;
import io.millrace.group.Leader;
import io.millrace.group.LocalTasks;
import io.millrace.group.ProcessRun;
import io.millrace.group.SubscriptionData;
import io.millrace.kafka.GroupMember.Claim;
import io.millrace.kafka.GroupMember.Grant;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.TaskId;

/**
 * Times whole rebalances of 10,000 stateful tasks with a standby each: every member writes its message, the leader reads
 * them and decides, and every member reads its answer. There is no broker, and no warm-up: a leader seldom has one.
 */
public final class AssignorBenchmark implements AssignableTasks {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int SUBTOPOLOGIES = 20;
    private static final int PARTITIONS = 500;
    private static final int MEMBERS = 500;
    private static final long LOG_END = 1_000_000_000;

    private final SortedMap<TaskId, TaskSpec> specs = new TreeMap<>();
    private final Leader leader = new Leader(new StreamsConfig(
            Map.of("application.id", "bench", "bootstrap.servers", "localhost:9092", "num.standby.replicas", 1)));
    private final int threads;
    private final boolean endpoints;
    private final Map<String, AssignmentData> decisions = new HashMap<>();
    private Map<String, Grant> grants = Map.of();

    private AssignorBenchmark(int threads, boolean endpoints) {
        this.threads = threads;
        this.endpoints = endpoints;
        for (int id = 0; id < SUBTOPOLOGIES; id++) {
            for (int partition = 0; partition < PARTITIONS; partition++) {
                specs.put(
                        new TaskId(id, partition),
                        new TaskSpec(
                                Set.of(new TopicPartition("input-" + id, partition)),
                                Set.of("store-" + id),
                                Set.of(new TopicPartition("changelog-" + id, partition))));
            }
        }
    }

    public static void main(String[] args) {
        System.out.println("| Processes x threads | application.server | Rebalance | ms | CPU ms | Messages, KiB |");
        System.out.println("|---|---|---|---|---|---|");
        for (int threads : List.of(1, 20)) {
            for (boolean endpoints : List.of(false, true)) {
                AssignorBenchmark group = new AssignorBenchmark(threads, endpoints);
                group.rebalance("all start", MEMBERS);
                group.rebalance("one leaves", MEMBERS - threads);
                group.rebalance("one joins", MEMBERS);
            }
        }
    }

    private void rebalance(String event, int members) {
        long startNanos = System.nanoTime();
        long startCpuNanos = THREADS.getCurrentThreadCpuTime();
        Map<String, Claim> claims = new HashMap<>();
        for (int member = 0; member < members; member++) {
            claims.put("member-" + member, claimOf("member-" + member, member / threads));
        }
        grants = leader.assign(claims, () -> this, 0);
        decisions.clear();
        grants.forEach((id, grant) -> decisions.put(id, AssignmentData.decode(grant.data())));
        long tookMs = (System.nanoTime() - startNanos) / 1_000_000;
        long cpuMs = (THREADS.getCurrentThreadCpuTime() - startCpuNanos) / 1_000_000;

        List<TaskId> given = decisions.values().stream()
                .flatMap(decision -> decision.tasks().stream())
                .sorted()
                .toList();
        if (!given.equals(List.copyOf(specs.keySet()))) {
            throw new IllegalStateException("The tasks were not given out once each.");
        }
        long bytes = claims.values().stream()
                        .mapToLong(claim -> claim.data().remaining())
                        .sum()
                + grants.values().stream()
                        .mapToLong(grant -> grant.data().remaining())
                        .sum();
        System.out.printf(
                "| %d x %d | %s | %s | %d | %d | %d |%n",
                MEMBERS / threads, threads, endpoints ? "set" : "unset", event, tookMs, cpuMs, bytes >> 10);
    }

    private Claim claimOf(String member, int process) {
        AssignmentData last = decisions.getOrDefault(member, AssignmentData.NONE);
        Set<TaskId> held = new HashSet<>(last.tasks());
        held.addAll(last.standbys());
        LocalTasks holdings = new LocalTasks(last.tasks(), last.standbys(), Set.of(), held, positionsOf(held));
        ProcessRun run = new ProcessRun(
                new UUID(0, process), 0, process, endpoints ? "host-" + process + ":8080" : "", "", Map.of());
        Grant grant = grants.get(member);
        return new Claim(
                grant == null ? List.of() : grant.partitions(),
                new SubscriptionData(0, run, holdings, false, "").encode());
    }

    private static Map<TaskId, Long> positionsOf(Set<TaskId> upToDate) {
        return upToDate.stream().collect(Collectors.toMap(task -> task, task -> LOG_END));
    }

    @Override
    public SortedMap<TaskId, TaskSpec> specs() {
        return specs;
    }

    @Override
    public Optional<Map<TaskId, Long>> ends() {
        return Optional.of(positionsOf(specs.keySet()));
    }

    @Override
    public Map<TopicPartition, Set<String>> racks() {
        return Map.of();
    }
}
