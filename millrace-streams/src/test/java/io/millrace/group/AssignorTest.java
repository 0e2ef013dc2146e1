package io.millrace.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.group.ModelGroup.Host;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.TaskId;
import org.junit.jupiter.api.Test;

class AssignorTest {
    private static final int SEEDS = 150;

    @Test
    void anyHistoryKeepsTasksOnWarmStateAndEndsBalancedAndStill() {
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                playHistory(new Random(seed));
            } catch (AssertionError e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
    }

    private static void playHistory(Random random) {
        int replicas = random.nextInt(3);
        int warmUps = 1 + random.nextInt(4);
        String strategy =
                List.of("none", "none", "min_traffic", "balance_subtopology").get(random.nextInt(4));
        ModelGroup group = new ModelGroup(
                Map.of(
                        "num.standby.replicas", replicas,
                        "max.warmup.replicas", warmUps,
                        "rack.aware.assignment.strategy", strategy,
                        "rack.aware.assignment.tags", random.nextBoolean() ? "zone" : "",
                        "client.tag.zone", "0"),
                random.ints(1 + random.nextInt(4), 1, 12).toArray());
        for (int change = 0; change < 7; change++) {
            if (group.hosts.size() > 1 && random.nextInt(3) == 0) {
                group.hosts.remove(random.nextInt(group.hosts.size()));
            } else {
                group.join(1 + random.nextInt(3));
            }
            Set<TaskId> warm =
                    group.hosts.stream().flatMap(host -> host.ready.stream()).collect(Collectors.toSet());
            int copies = group.stateful().size() * Math.min(replicas, group.hosts.size() - 1);
            Runnable check = () -> {
                assertThat(group.all(ProcessAssignment::active))
                        .containsExactlyInAnyOrderElementsOf(group.specs().keySet());
                assertThat(group.all(ProcessAssignment::standbys).size()).isBetween(copies, copies + warmUps);
                for (Host host : group.hosts) {
                    assertThat(Collections.disjoint(
                                    host.share().active(), host.share().standbys()))
                            .isTrue();
                    assertThat(host.ready)
                            .containsAll(host.share().active().stream()
                                    .filter(warm::contains)
                                    .toList());
                }
            };
            if (random.nextBoolean()) {
                group.handOver();
                check.run();
                continue;
            }
            group.settle(check);
            assertThat(group.all(ProcessAssignment::standbys)).hasSize(copies);
            if (strategy.equals("none")) {
                assertEven(group, task -> true);
                for (int id = 0; id < 4; id++) {
                    int subtopology = id;
                    assertEven(group, task -> task.subtopology() == subtopology);
                }
            }
            Map<String, Set<TaskId>> before = tasksByThread(group);
            group.rebalance();
            assertThat(tasksByThread(group)).isEqualTo(before);
        }
    }

    /** Each process is within one task of its share by threads, and its threads within one of each other. */
    private static void assertEven(ModelGroup group, Predicate<TaskId> counted) {
        double perThread = (double)
                        group.specs().keySet().stream().filter(counted).count()
                / group.hosts.stream().mapToInt(host -> host.members.size()).sum();
        for (Host host : group.hosts) {
            IntSummaryStatistics counts = host.members.stream()
                    .mapToInt(member -> (int)
                            member.decision.tasks().stream().filter(counted).count())
                    .summaryStatistics();
            assertThat(counts.getMax() - counts.getMin()).isLessThanOrEqualTo(1);
            assertThat(Math.abs(counts.getSum() - perThread * host.members.size()))
                    .isLessThanOrEqualTo(1);
        }
    }

    private static Map<String, Set<TaskId>> tasksByThread(ModelGroup group) {
        Map<String, Set<TaskId>> tasks = new HashMap<>();
        group.hosts.forEach(host -> host.members.forEach(member -> tasks.put(member.id, member.decision.tasks())));
        return tasks;
    }

    @Test
    void aNewcomerGetsStatelessTasksAtOnceAndOthersWhenItSaysItIsReady() {
        ModelGroup group = new ModelGroup(Map.of(), 6, 6);
        Host old = group.join(1);
        group.settle();
        Host fresh = group.join(1);
        group.handOver();
        assertThat(fresh.running()).hasSize(3).allMatch(task -> task.subtopology() == 1);
        Set<TaskId> warmUps = fresh.share().incoming();
        assertThat(warmUps).hasSize(2).isSubsetOf(old.running());

        group.handOver();
        assertThat(fresh.share().incoming()).isEqualTo(warmUps);

        fresh.ready.addAll(warmUps);
        group.handOver();
        assertThat(fresh.running()).containsAll(warmUps);
    }

    @Test
    void stateWithinTheAcceptableLagNeedsNoWarmUp() {
        ModelGroup group = new ModelGroup(Map.of("acceptable.recovery.lag", 100), 4);
        group.join(1);
        group.settle();
        Host back = group.join(1);
        back.positions.putAll(Map.of(new TaskId(0, 2), ModelGroup.END - 100, new TaskId(0, 3), ModelGroup.END - 101));
        group.handOver();
        assertThat(back.running()).containsExactly(new TaskId(0, 2));
        assertThat(back.share().incoming()).containsExactly(new TaskId(0, 3));
    }

    @Test
    void nothingMovesOntoColdStateWhileTheEndsAreUnknown() {
        ModelGroup group = new ModelGroup(Map.of(), 2);
        Host old = group.join(1);
        group.settle();
        group.endsAreKnown = false;
        group.join(1);
        group.handOver();
        assertThat(old.running()).hasSize(2);
        group.settle();
        assertThat(old.running()).hasSize(1);
    }

    @Test
    void aNewcomerTakesItsShareAndNothingElseMoves() {
        ModelGroup group = new ModelGroup(Map.of("num.standby.replicas", 1), 6, 6);
        List<Host> old = List.of(group.join(1), group.join(1));
        group.settle();
        List<Set<TaskId>> before = old.stream().map(Host::running).toList();
        group.join(1);
        group.settle();
        assertThat(old.get(0).running()).hasSize(4).isSubsetOf(before.get(0));
        assertThat(old.get(1).running()).hasSize(4).isSubsetOf(before.get(1));
    }

    @Test
    void fewTasksAreSpreadOverProcessesBeforeThreads() {
        ModelGroup group = new ModelGroup(Map.of(), 2);
        List<Host> hosts = List.of(group.join(2), group.join(2));
        group.settle();
        assertThat(hosts).allMatch(host -> host.running().size() == 1);
    }

    @Test
    void aKilledGroupFindsTheFilesThatItLastUsed() {
        ModelGroup group = new ModelGroup(Map.of(), 4);
        List<Host> hosts = List.of(group.join(1), group.join(1));
        for (int partition = 0; partition < 4; partition++) {
            hosts.get(partition / 2).positions.put(new TaskId(0, partition), LocalTasks.INTERRUPTED);
            hosts.get(1 - partition / 2).positions.put(new TaskId(0, partition), ModelGroup.END / 2);
        }
        group.rebalance();
        assertThat(hosts.get(0).running()).containsExactlyInAnyOrder(new TaskId(0, 0), new TaskId(0, 1));
        assertThat(group.isWarmingUp()).isFalse();
    }

    @Test
    void standbysAreInAnotherZoneThanTheirTasks() {
        ModelGroup group = new ModelGroup(
                Map.of("num.standby.replicas", 1, "rack.aware.assignment.tags", "zone", "client.tag.zone", "0"), 12);
        List<Host> hosts = List.of(group.join(1), group.join(1), group.join(1), group.join(1));
        group.settle();
        assertThat(hosts.get(0).share().standbys())
                .isNotEmpty()
                .doesNotContainAnyElementsOf(hosts.get(2).running());
        assertThat(hosts.get(3).share().standbys())
                .isNotEmpty()
                .doesNotContainAnyElementsOf(hosts.get(1).running());
    }

    @Test
    void tasksMoveToTheRacksOfTheirPartitions() {
        ModelGroup group = new ModelGroup(Map.of("rack.aware.assignment.strategy", "min_traffic"), 8, 8);
        Host even = group.join(1);
        group.settle();
        group.join(1);
        group.settle();
        assertThat(even.running()).hasSize(8).allMatch(task -> task.partition() % 2 == 0);
    }
}
