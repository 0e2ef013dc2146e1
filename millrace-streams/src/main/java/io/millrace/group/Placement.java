package io.millrace.group;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.TaskId;

/**
 * Which thread runs which task, as a pure function. Tasks are spread over processes in proportion to their threads, and
 * then over the threads of each. A task stays where it is, or goes where its state is, unless balance forbids it.
 */
public final class Placement {
    /**
     * One thread.
     *
     * @param owned the tasks that it runs
     * @param promised those that the last rebalance meant for it
     * @param local those of which its process has state
     */
    public record Member(String id, UUID process, Set<TaskId> owned, Set<TaskId> promised, Set<TaskId> local) {}

    private Placement() {}

    /** The tasks of every member, by its id. */
    public static Map<String, Set<TaskId>> of(Set<TaskId> tasks, List<Member> members) {
        List<List<Member>> processes = List.copyOf(members.stream()
                .sorted(Comparator.comparing(Member::id))
                .collect(Collectors.groupingBy(Member::process, TreeMap::new, Collectors.toList()))
                .values());
        List<Set<TaskId>> byProcess =
                Spread.of(tasks, processes.stream().map(Placement::binOf).toList());
        Map<String, Set<TaskId>> placed = new TreeMap<>();
        for (int process = 0; process < processes.size(); process++) {
            List<Member> threads = processes.get(process);
            List<Set<TaskId>> byThread = Spread.of(
                    byProcess.get(process),
                    threads.stream().map(thread -> binOf(List.of(thread))).toList());
            for (int thread = 0; thread < threads.size(); thread++) {
                placed.put(threads.get(thread).id(), byThread.get(thread));
            }
        }
        return placed;
    }

    private static Spread.Bin binOf(List<Member> threads) {
        Map<TaskId, Integer> pull = new HashMap<>();
        for (Member thread : threads) {
            thread.local().forEach(task -> pull.merge(task, 1, Math::max));
            thread.promised().forEach(task -> pull.merge(task, 2, Math::max));
            thread.owned().forEach(task -> pull.merge(task, 3, Math::max));
        }
        return new Spread.Bin(threads.size(), pull);
    }
}
