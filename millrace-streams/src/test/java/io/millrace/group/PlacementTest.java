package io.millrace.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.kafka.streams.processor.TaskId;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final UUID FIRST = new UUID(0, 1);
    private static final UUID SECOND = new UUID(0, 2);

    private static Set<TaskId> tasks(int... counts) {
        Set<TaskId> tasks = new TreeSet<>();
        for (int subtopology = 0; subtopology < counts.length; subtopology++) {
            for (int partition = 0; partition < counts[subtopology]; partition++) {
                tasks.add(new TaskId(subtopology, partition));
            }
        }
        return tasks;
    }

    private static Placement.Member fresh(String id, UUID process) {
        return new Placement.Member(id, process, Set.of(), Set.of(), Set.of());
    }

    private static List<Placement.Member> owning(List<Placement.Member> members, Map<String, Set<TaskId>> placed) {
        return members.stream()
                .map(member -> new Placement.Member(
                        member.id(), member.process(), placed.getOrDefault(member.id(), Set.of()), Set.of(), Set.of()))
                .toList();
    }

    @Test
    void anyGroupGetsEveryTaskOnceIsBalancedAndThenStaysAsItIs() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Set<TaskId> tasks = tasks(random.ints(1 + random.nextInt(5), 1, 20).toArray());
            List<Placement.Member> members = new ArrayList<>();
            for (int process = random.nextInt(5); process >= 0; process--) {
                for (int thread = random.nextInt(4); thread >= 0; thread--) {
                    members.add(fresh(process + "-" + thread, new UUID(0, process)));
                }
            }
            Map<String, Set<TaskId>> earlier =
                    Placement.of(tasks, members.subList(0, 1 + random.nextInt(members.size())));
            Map<String, Set<TaskId>> placed = Placement.of(tasks, owning(members, earlier));

            assertThat(placed.values().stream().flatMap(Set::stream))
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrderElementsOf(tasks);
            for (int subtopology = 0; subtopology < 5; subtopology++) {
                int id = subtopology;
                IntSummaryStatistics counts = placed.values().stream()
                        .mapToInt(own -> (int) own.stream()
                                .filter(task -> task.subtopology() == id)
                                .count())
                        .summaryStatistics();
                assertThat(counts.getMax() - counts.getMin())
                        .as("seed %d", seed)
                        .isLessThanOrEqualTo(1);
            }
            IntSummaryStatistics totals =
                    placed.values().stream().mapToInt(Set::size).summaryStatistics();
            assertThat(totals.getMax() - totals.getMin()).as("seed %d", seed).isLessThanOrEqualTo(1);
            assertThat(Placement.of(tasks, owning(members, placed)))
                    .as("seed %d", seed)
                    .isEqualTo(placed);
        }
    }

    @Test
    void fewTasksAreSpreadOverProcessesBeforeThreads() {
        Map<String, Set<TaskId>> placed = Placement.of(
                tasks(2), List.of(fresh("a1", FIRST), fresh("a2", FIRST), fresh("b1", SECOND), fresh("b2", SECOND)));
        assertThat(placed.get("a1").size() + placed.get("a2").size()).isEqualTo(1);
    }

    @Test
    void aRestartedGroupFindsItsDisks() {
        Set<TaskId> first = Set.of(new TaskId(0, 1), new TaskId(0, 2));
        Set<TaskId> second = Set.of(new TaskId(0, 0), new TaskId(0, 3));
        assertThat(Placement.of(
                        tasks(4),
                        List.of(
                                new Placement.Member("a", FIRST, Set.of(), Set.of(), first),
                                new Placement.Member("b", SECOND, Set.of(), Set.of(), second))))
                .isEqualTo(Map.of("a", first, "b", second));
    }

    @Test
    void aNewcomerTakesItsShareAndNothingElseMoves() {
        List<Placement.Member> members = List.of(fresh("a", FIRST), fresh("b", SECOND), fresh("c", new UUID(0, 3)));
        Map<String, Set<TaskId>> before = Placement.of(tasks(6, 6), members.subList(0, 2));
        Map<String, Set<TaskId>> after = Placement.of(tasks(6, 6), owning(members, before));
        assertThat(after.get("a")).hasSize(4).isSubsetOf(before.get("a"));
        assertThat(after.get("b")).hasSize(4).isSubsetOf(before.get("b"));
    }
}
