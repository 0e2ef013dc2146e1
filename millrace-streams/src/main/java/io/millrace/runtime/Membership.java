package io.millrace.runtime;

import io.millrace.group.Application;
import io.millrace.group.Decision;
import io.millrace.group.Leader;
import io.millrace.kafka.GroupMember;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.Setback;
import io.millrace.plan.Subtopology;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** One thread's part in the group. The consumer swallows or wraps what its callbacks throw, so failures are kept for after the poll. */
final class Membership implements GroupMember {
    /** What a rebalance does to the thread. */
    interface Listener {
        void onRevoked(Collection<TopicPartition> partitions);

        void onAssigned(Map<TaskId, Set<TopicPartition>> tasks);

        /** Drops all tasks without a commit. */
        void onLost();
    }

    private final Shared shared;
    private final Listener listener;
    private long ticket;
    private Set<TaskId> promised = Set.of();
    private Decision.Outcome outcome = Decision.Outcome.ASSIGNED;
    private @Nullable RuntimeException failure;
    private boolean rebalancing = true;
    private boolean complete;
    private boolean stale;

    /** The first ticket must differ from those of earlier runs. */
    Membership(Shared shared, long firstTicket, Listener listener) {
        this.shared = shared;
        this.ticket = firstTicket;
        this.listener = listener;
    }

    boolean isRebalancing() {
        return rebalancing;
    }

    /** Whether the thread has all the tasks that are meant for it. */
    boolean isComplete() {
        return complete;
    }

    Decision.Outcome outcome() {
        return outcome;
    }

    /** Throws what went wrong during the last poll, and follows up what it left open. */
    void afterPoll(GroupReader reader) {
        if (stale) {
            stale = false;
            reader.rejoin("the leader has not yet heard from this run of the process");
        }
        RuntimeException kept = failure;
        failure = null;
        if (kept != null) {
            throw kept;
        }
    }

    @Override
    public ByteBuffer claim() {
        rebalancing = true;
        return new Application(
                        ++ticket,
                        shared.processId,
                        shared.settings.endpoint(),
                        promised,
                        shared.state.known(),
                        shared.announcesShutdown)
                .encode();
    }

    @Override
    public Map<String, Grant> assign(Map<String, Claim> claims, Map<String, Integer> partitionCounts) {
        return Leader.assign(claims, () -> shared.topics.ensure(partitionCounts));
    }

    @Override
    public void onRevoked(Collection<TopicPartition> partitions) {
        complete = false;
        attempt(() -> listener.onRevoked(partitions));
    }

    @Override
    public void onLost() {
        complete = false;
        rebalancing = true;
        promised = Set.of();
        attempt(listener::onLost);
    }

    @Override
    public void onGranted(Grant grant) {
        rebalancing = false;
        Map<TaskId, Set<TopicPartition>> tasks = tasksOf(grant.partitions());
        Decision decision = Decision.decode(grant.data());
        stale = decision.ticket() != ticket;
        promised = decision.tasks();
        complete = !stale
                && decision.outcome() == Decision.Outcome.ASSIGNED
                && tasks.keySet().containsAll(promised);
        if (!stale) {
            outcome = decision.outcome();
            shared.decision = decision;
            decision.failure().ifPresent(this::keep);
        }
        // If the commit fails, the tasks are dropped and the second attempt has nothing left to commit.
        if (!attempt(() -> listener.onAssigned(tasks))) {
            attempt(() -> listener.onAssigned(tasks));
        }
        if (!stale) {
            shared.state.keepOnly(decision.processTasks());
        }
    }

    private Map<TaskId, Set<TopicPartition>> tasksOf(List<TopicPartition> partitions) {
        Map<TaskId, Set<TopicPartition>> tasks = new TreeMap<>();
        for (TopicPartition partition : partitions) {
            Subtopology reader = shared.plan.subtopologies().values().stream()
                    .filter(subtopology ->
                            subtopology.sourceOf(partition.topic()).isPresent())
                    .max(Comparator.comparing(
                            subtopology -> subtopology.namedTopics().contains(partition.topic())))
                    .orElseThrow(() -> new TopologyException(
                            "Topic %s is unknown here. Run the same topology on all instances of the application."
                                    .formatted(partition.topic())));
            tasks.computeIfAbsent(new TaskId(reader.id(), partition.partition()), id -> new LinkedHashSet<>())
                    .add(partition);
        }
        return tasks;
    }

    private boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (RuntimeException e) {
            keep(e);
            try {
                listener.onLost();
            } catch (RuntimeException also) {
                keep(also);
            }
            return false;
        }
    }

    // A setback must not hide a failure that is fatal.
    private void keep(RuntimeException cause) {
        if (failure == null || failure instanceof Setback) {
            failure = cause;
        }
    }
}
