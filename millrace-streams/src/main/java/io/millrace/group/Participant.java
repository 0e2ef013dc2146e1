package io.millrace.group;

import java.util.HashSet;
import java.util.Set;
import java.util.SortedMap;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ProcessId;

/** One process, as its threads describe it in a rebalance. Compared by identity. */
final class Participant {
    /** A thread, with the tasks whose partitions it has. */
    record Member(SubscriptionData subscription, Set<TaskId> owned) {}

    final ProcessId id;
    final ProcessRun run;
    final boolean copied;
    final SortedMap<String, Member> members;
    final LocalTasks localTasks;
    final Set<TaskId> owned = new HashSet<>();

    Participant(ProcessId id, ProcessRun run, boolean copied, SortedMap<String, Member> members) {
        this.id = id;
        this.run = run;
        this.copied = copied;
        this.members = members;
        this.localTasks = LocalTasks.union(members.values().stream()
                .map(member -> member.subscription().localTasks())
                .toList());
        members.values().forEach(member -> owned.addAll(member.owned()));
    }
}
