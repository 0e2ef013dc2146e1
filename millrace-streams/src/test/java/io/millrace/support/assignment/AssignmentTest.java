package io.millrace.support.assignment;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.AssignmentConfigs;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils.RackAwareOptimizationParams;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.AssignmentError;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.TaskAssignment;
import org.apache.kafka.streams.processor.assignment.assignors.StickyTaskAssignor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AssignmentTest {
    private static final int SEEDS = 300;

    @ParameterizedTest
    @ValueSource(strings = {"none", "min_traffic", "balance_subtopology"})
    void everyTaskRunsOnceWithItsStandbysAndInstancesGetTheirShare(String strategy) {
        forEachSeed(random -> {
            Group fresh = Group.random(random, 7, 12, strategy);
            Group group = fresh.after(fresh.scatter(random));
            var result = assign(group, false);

            assertComplete(group, result);
            double threads = group.members().values().stream()
                    .mapToInt(KafkaStreamsState::numProcessingThreads)
                    .sum();
            group.members().forEach((id, member) -> {
                double share = group.allTasks().size() * member.numProcessingThreads() / threads;
                assertThat(Group.tasks(result.get(id), AssignedTask.Type.ACTIVE))
                        .hasSizeBetween((int) Math.floor(share), (int) Math.ceil(share));
            });
        });
    }

    @Test
    void noInstanceGivesUpOneTaskOnlyToTakeAnother() {
        forEachSeed(random -> {
            Group fresh = Group.random(random, 7, 12, "none");
            Group group = fresh.after(fresh.scatter(random));

            assign(group, false).forEach((id, assignment) -> {
                Set<TaskId> before = group.members().get(id).previousActiveTasks();
                Set<TaskId> after = Group.tasks(assignment, AssignedTask.Type.ACTIVE);
                assertThat(after.size() < before.size() ? before : after)
                        .containsAll(after.size() < before.size() ? after : before);
            });
        });
    }

    @Test
    void unchangedGroupKeepsItsActiveTasksAndItsStandbysSettle() {
        forEachSeed(random -> {
            Group group = Group.random(random, 7, 12, "none");
            var first = assign(group, false);
            var later = first;
            for (int round = 0; round < 5; round++) {
                later = assign(group.after(later), false);
                assertThat(byInstance(later, AssignedTask.Type.ACTIVE))
                        .isEqualTo(byInstance(first, AssignedTask.Type.ACTIVE));
            }
            assertThat(byInstance(assign(group.after(later), false), AssignedTask.Type.STANDBY))
                    .isEqualTo(byInstance(later, AssignedTask.Type.STANDBY));
        });
    }

    @Test
    void preservingAssignorMovesNothingAndAsksForOneMoreRebalance() {
        forEachSeed(random -> {
            Group group = Group.random(random, 7, 12, "min_traffic");
            var before = group.scatter(random);
            var after = assign(group.after(before), true);

            assertThat(byInstance(after, AssignedTask.Type.ACTIVE))
                    .isEqualTo(byInstance(before, AssignedTask.Type.ACTIVE));
            assertThat(after.values().stream().flatMap(one -> one.followupRebalanceDeadline().stream()))
                    .containsExactly(Instant.EPOCH);
        });
    }

    @Test
    void standbysAreToppedUpAndNotDoubled() {
        forEachSeed(random -> {
            Group group = Group.random(random, 7, 12, "none");
            var assignments = group.scatter(random);
            var before = byInstance(assignments, AssignedTask.Type.STANDBY);

            TaskAssignmentUtils.defaultStandbyTaskAssignment(group, assignments);

            assertThat(byInstance(assignments, AssignedTask.Type.STANDBY)).isEqualTo(before);
        });
    }

    @Test
    void activeTasksEndUpAsCheapAsAnExhaustiveSearchGetsThem() {
        forEachSeed(random -> {
            Group group = Group.random(random, 5, 3, "min_traffic");
            var assignments = group.scatter(random);
            Map<TaskId, ProcessId> before = owners(assignments);

            TaskAssignmentUtils.optimizeRackAwareActiveTasks(RackAwareOptimizationParams.of(group), assignments);

            Map<TaskId, ProcessId> after = owners(assignments);
            assertComplete(group, assignments, false);
            assertThat(after.values()).containsExactlyInAnyOrderElementsOf(before.values());
            assertThat(after.keySet().stream()
                            .mapToLong(task -> cost(group, before, task, after.get(task)))
                            .sum())
                    .isEqualTo(cheapest(group, before, List.copyOf(before.keySet()), List.copyOf(before.values())));
        });
    }

    @Test
    void balancingSpreadsEachSubtopologyInProportion() {
        forEachSeed(random -> {
            Group group = Group.random(random, 7, 12, "balance_subtopology");
            var assignments = group.scatter(random);
            Map<TaskId, ProcessId> before = owners(assignments);

            TaskAssignmentUtils.optimizeRackAwareActiveTasks(RackAwareOptimizationParams.of(group), assignments);

            assertComplete(group, assignments, false);
            assertThat(owners(assignments).values()).containsExactlyInAnyOrderElementsOf(before.values());
            Map<Integer, Long> sizes = countBySubtopology(before.keySet());
            for (Set<TaskId> tasks :
                    byInstance(assignments, AssignedTask.Type.ACTIVE).values()) {
                countBySubtopology(tasks)
                        .forEach((subtopology, count) -> assertThat(count).isLessThanOrEqualTo((long)
                                Math.ceil((double) sizes.get(subtopology) * tasks.size() / before.size())));
            }
        });
    }

    @Test
    void onlyTheChosenTasksMove() {
        forEachSeed(random -> {
            Group group = Group.random(random, 7, 12, "min_traffic");
            var assignments = group.scatter(random);
            Map<TaskId, ProcessId> stateful = owners(assignments);
            stateful.keySet().removeIf(task -> !group.allTasks().get(task).isStateful());

            TaskAssignmentUtils.optimizeRackAwareActiveTasks(
                    RackAwareOptimizationParams.of(group).forStatelessTasks(), assignments);

            assertThat(owners(assignments)).containsAllEntriesOf(stateful);
        });
    }

    @Test
    void swappingStandbysSavesTrafficAndKeepsThemApart() {
        List<Long> savings = new ArrayList<>();
        forEachSeed(random -> {
            Group group = Group.random(random, 7, 12, "min_traffic");
            var assignments = group.scatter(random);
            Map<TaskId, ProcessId> owners = owners(assignments);
            long before = standbyTraffic(group, assignments);

            TaskAssignmentUtils.optimizeRackAwareStandbyTasks(RackAwareOptimizationParams.of(group), assignments);

            assertComplete(group, assignments);
            assertThat(owners(assignments)).isEqualTo(owners);
            savings.add(before - standbyTraffic(group, assignments));
        });
        assertThat(savings).allMatch(saving -> saving >= 0).anyMatch(saving -> saving > 0);
    }

    @Test
    void validationNamesEachKindOfFault() {
        var one = ProcessId.randomProcessId();
        var two = ProcessId.randomProcessId();
        var task = new TaskId(0, 0);
        Map<ProcessId, KafkaStreamsState> members = new HashMap<>();
        List.of(one, two)
                .forEach(id -> members.put(
                        id, new Group.Member(id, 1, new TreeSet<>(), new TreeSet<>(), Map.of(), Optional.empty())));
        var group = new Group(
                members,
                Map.of(task, new Group.Task(task, false, Set.of(), Set.of())),
                new AssignmentConfigs(0L, 1, 0, 60_000L, List.of()));
        var active = new AssignedTask(task, AssignedTask.Type.ACTIVE);

        assertThat(validate(group, holding(one, active), holding(two))).isEqualTo(AssignmentError.NONE);
        assertThat(validate(group, holding(one, active), holding(two, active)))
                .isEqualTo(AssignmentError.ACTIVE_TASK_ASSIGNED_MULTIPLE_TIMES);
        assertThat(validate(group, holding(one, new AssignedTask(task, AssignedTask.Type.STANDBY)), holding(two)))
                .isEqualTo(AssignmentError.INVALID_STANDBY_TASK);
        assertThat(validate(group, holding(one, active))).isEqualTo(AssignmentError.MISSING_PROCESS_ID);
        assertThat(validate(group, holding(one), holding(two), holding(ProcessId.randomProcessId())))
                .isEqualTo(AssignmentError.UNKNOWN_PROCESS_ID);
        assertThat(validate(
                        group,
                        holding(one, new AssignedTask(new TaskId(9, 9), AssignedTask.Type.ACTIVE)),
                        holding(two)))
                .isEqualTo(AssignmentError.UNKNOWN_TASK_ID);
    }

    private static void forEachSeed(Consumer<Random> property) {
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                property.accept(new Random(seed * 0x9E3779B97F4A7C15L));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Failed with seed " + seed, e);
            }
        }
    }

    /** Each task has one owner and all the standbys that fit, in as many zones as possible if zones are configured. */
    private static void assertComplete(Group group, Map<ProcessId, KafkaStreamsAssignment> assignments) {
        assertComplete(
                group,
                assignments,
                !group.assignmentConfigs().rackAwareAssignmentTags().isEmpty());
    }

    private static void assertComplete(
            Group group, Map<ProcessId, KafkaStreamsAssignment> assignments, boolean acrossZones) {
        assertThat(TaskAssignmentUtils.validateTaskAssignment(group, new TaskAssignment(assignments.values())))
                .isEqualTo(AssignmentError.NONE);
        assertThat(owners(assignments).keySet()).isEqualTo(group.allTasks().keySet());
        int copies = Math.min(
                1 + group.assignmentConfigs().numStandbyReplicas(),
                group.members().size());
        group.allTasks().forEach((id, task) -> {
            List<KafkaStreamsState> holders = group.members().values().stream()
                    .filter(member ->
                            assignments.get(member.processId()).tasks().containsKey(id))
                    .toList();
            assertThat(holders).hasSize(task.isStateful() ? copies : 1);
            if (acrossZones) {
                assertThat(zones(holders))
                        .isEqualTo(
                                Math.min(holders.size(), zones(group.members().values())));
            }
        });
    }

    private static long zones(Collection<KafkaStreamsState> members) {
        return members.stream().map(KafkaStreamsState::clientTags).distinct().count();
    }

    private static long cheapest(
            Group group, Map<TaskId, ProcessId> before, List<TaskId> tasks, List<ProcessId> places) {
        long cheapest = tasks.isEmpty() ? 0 : Long.MAX_VALUE;
        for (ProcessId place : Set.copyOf(places)) {
            List<ProcessId> left = new ArrayList<>(places);
            left.remove(place);
            cheapest = Math.min(
                    cheapest,
                    cost(group, before, tasks.get(0), place)
                            + cheapest(group, before, tasks.subList(1, tasks.size()), left));
        }
        return cheapest;
    }

    private static long cost(Group group, Map<TaskId, ProcessId> before, TaskId task, ProcessId owner) {
        return group.traffic(task, AssignedTask.Type.ACTIVE, owner)
                + (owner.equals(before.get(task)) ? 0 : Group.MOVE_COST);
    }

    private static long standbyTraffic(Group group, Map<ProcessId, KafkaStreamsAssignment> assignments) {
        return assignments.values().stream()
                .flatMapToLong(one -> Group.tasks(one, AssignedTask.Type.STANDBY).stream()
                        .mapToLong(task -> group.traffic(task, AssignedTask.Type.STANDBY, one.processId())))
                .sum();
    }

    private static Map<Integer, Long> countBySubtopology(Set<TaskId> tasks) {
        return tasks.stream().collect(Collectors.groupingBy(TaskId::subtopology, Collectors.counting()));
    }

    private static Map<ProcessId, KafkaStreamsAssignment> assign(Group group, boolean preserve) {
        return new StickyTaskAssignor(preserve)
                .assign(group).assignment().stream()
                        .collect(Collectors.toMap(KafkaStreamsAssignment::processId, Function.identity()));
    }

    private static Map<ProcessId, Set<TaskId>> byInstance(
            Map<ProcessId, KafkaStreamsAssignment> assignments, AssignedTask.Type role) {
        return assignments.values().stream()
                .collect(Collectors.toMap(KafkaStreamsAssignment::processId, one -> Group.tasks(one, role)));
    }

    private static Map<TaskId, ProcessId> owners(Map<ProcessId, KafkaStreamsAssignment> assignments) {
        Map<TaskId, ProcessId> owners = new TreeMap<>();
        byInstance(assignments, AssignedTask.Type.ACTIVE)
                .forEach((id, tasks) -> tasks.forEach(task -> owners.put(task, id)));
        return owners;
    }

    private static KafkaStreamsAssignment holding(ProcessId id, AssignedTask... tasks) {
        return KafkaStreamsAssignment.of(id, Set.of(tasks));
    }

    private static AssignmentError validate(Group group, KafkaStreamsAssignment... assignments) {
        return TaskAssignmentUtils.validateTaskAssignment(group, new TaskAssignment(List.of(assignments)));
    }
}
