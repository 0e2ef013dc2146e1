package io.millrace.runtime.worker;

import io.millrace.group.AssignmentData;
import io.millrace.group.Endpoints;
import io.millrace.group.LocalTasks;
import io.millrace.group.ProcessRun;
import io.millrace.group.SubscriptionData;
import io.millrace.kafka.GroupMember;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.RecoverableException;
import io.millrace.plan.Subtopology;
import io.millrace.runtime.Shared;
import io.millrace.runtime.query.Hosts;
import io.millrace.runtime.topics.ClusterTasks;
import io.millrace.runtime.topics.InputGrowth;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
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

        /** The promoted tasks include all former standbys that the process is now to run. */
        void onStandbys(Map<TaskId, Set<TopicPartition>> standbys, Set<TaskId> promoted);

        /** Drops all tasks without a commit. */
        void onLost();
    }

    /** How long a warm-up that is ready waits for the others of its process, so that one rebalance moves them all. */
    private static final long BATCH_MS = 5_000;

    private final Shared shared;
    private final Listener listener;
    private final ProcessRun run;
    private final Map<TaskId, OwnershipLease> tenures = new HashMap<>();
    /** The tasks of the last grant, until their tenures have begun. */
    private Map<TaskId, Set<TopicPartition>> granted = Map.of();

    private long ticket;
    private AssignmentData decision = AssignmentData.NONE;
    private Set<TaskId> promised = Set.of();
    private Set<TaskId> reportedReady = Set.of();
    private long rejoinAtMs = AssignmentData.NEVER;
    private @Nullable RuntimeException failure;
    private boolean rebalancing = true;
    private boolean complete;

    /** The first ticket must differ from those of earlier runs. */
    Membership(Shared shared, long firstTicket, Listener listener) {
        this.shared = shared;
        this.ticket = firstTicket;
        this.listener = listener;
        this.run = shared.identity.run(shared.identity.current(), firstTicket);
    }

    /** Whether the process has taken another id since this member was made. */
    boolean isOutdated() {
        return !run.process().equals(shared.identity.current());
    }

    /** Another process has this member's id. */
    void giveUpIdentity() {
        shared.identity.giveUp(run.process(), ticket);
    }

    /** The member that takes this one's place. */
    Membership successor() {
        return new Membership(shared, ticket + 1, listener);
    }

    boolean isRebalancing() {
        return rebalancing;
    }

    /** Whether the thread has all the tasks that are meant for it. */
    boolean isComplete() {
        return complete;
    }

    AssignmentData.Outcome outcome() {
        return decision.outcome();
    }

    /** Throws what went wrong during the last poll, and follows up what it left open. */
    void afterPoll(GroupReader reader) {
        if (!granted.isEmpty() && !shared.identity.console.isEmpty()) {
            beginTenures(reader.generation().memberId());
        }
        if (!tenures.isEmpty()) {
            long nowNanos = System.nanoTime();
            tenures.values().forEach(tenure -> tenure.polledAtNanos = nowNanos);
        }
        if (decision.copied()) {
            giveUpIdentity();
        }
        long nowMs = shared.clock.getAsLong();
        if (!rebalancing) {
            noticeWarmUps(nowMs);
        }
        if (nowMs >= rejoinAtMs) {
            rejoinAtMs = AssignmentData.NEVER;
            reader.rejoin("the last assignment needs a follow-up");
        }
        RuntimeException kept = failure;
        failure = null;
        if (kept != null) {
            throw kept;
        }
    }

    private void beginTenures(String memberId) {
        endTenures(tenure -> !tenure.memberId.equals(memberId));
        granted.forEach((task, inputs) -> {
            OwnershipLease held = tenures.get(task);
            if (held == null || !held.inputs.equals(inputs)) {
                held = new OwnershipLease(memberId, inputs);
                tenures.put(task, held);
            }
            shared.identity.tenures.put(task, held);
        });
        granted = Map.of();
    }

    private void endTenures(Predicate<OwnershipLease> over) {
        Map.copyOf(tenures).forEach((task, tenure) -> {
            if (over.test(tenure)) {
                tenures.remove(task);
                shared.identity.tenures.remove(task, tenure);
            }
        });
    }

    private void noticeWarmUps(long nowMs) {
        Set<TaskId> awaited = decision.share().awaited();
        if (!awaited.isEmpty()
                && awaited.stream()
                        .anyMatch(task -> decision.standbys().contains(task)
                                && !reportedReady.contains(task)
                                && shared.state.isWarm(task))) {
            rejoinAtMs =
                    Math.min(rejoinAtMs, awaited.stream().allMatch(shared.state::isWarm) ? nowMs : nowMs + BATCH_MS);
        }
    }

    @Override
    public ByteBuffer claim() {
        rebalancing = true;
        rejoinAtMs = AssignmentData.NEVER;
        Map<TaskId, Long> positions = shared.state.positions(ownTasks());
        reportedReady = positions.keySet().stream().filter(shared.state::isWarm).collect(Collectors.toSet());
        Set<TaskId> incoming = new HashSet<>(decision.standbys());
        incoming.retainAll(decision.share().incoming());
        LocalTasks holdings = new LocalTasks(promised, decision.standbys(), incoming, reportedReady, positions);
        return new SubscriptionData(++ticket, run, holdings, shared.announcesShutdown, shared.identity.console)
                .encode();
    }

    @Override
    public Map<String, Grant> assign(Map<String, Claim> claims, Map<String, Integer> partitionCounts) {
        return shared.leader.assign(
                claims,
                () -> new ClusterTasks(shared.plan, shared.topics.ensure(partitionCounts), shared.admin),
                shared.clock.getAsLong());
    }

    @Override
    public void onRevoked(Collection<TopicPartition> partitions) {
        complete = false;
        granted = Map.of();
        endTenures(tenure -> !Collections.disjoint(tenure.inputs, partitions));
        attempt(() -> listener.onRevoked(partitions));
    }

    @Override
    public void onLost() {
        complete = false;
        rebalancing = true;
        promised = Set.of();
        granted = Map.of();
        endTenures(tenure -> true);
        attempt(listener::onLost);
    }

    @Override
    public void onGranted(Grant grant) {
        AssignmentData heard = AssignmentData.decode(grant.data());
        if (heard.ticket() != ticket) {
            // Meant for an earlier run. Its partitions stay ours and paused, until the leader has seen this one.
            complete = false;
            rejoinAtMs = 0;
            return;
        }
        rebalancing = false;
        Map<TaskId, Set<TopicPartition>> tasks = tasksOf(grant.partitions());
        granted = tasks;
        Set<TaskId> before = ownTasks();
        Set<TaskId> kept = heard.share().all();
        decision = heard;
        promised = heard.tasks();
        rejoinAtMs = heard.followUpAtMs();
        complete = heard.outcome() == AssignmentData.Outcome.ASSIGNED
                && tasks.keySet().containsAll(promised);
        shared.decision = heard;
        if (heard.isForProcess()) {
            shared.share = heard.share();
            shared.endpoints = Endpoints.decode(heard.endpoints());
        }
        heard.failure().ifPresent(this::keep);
        Map<TaskId, Set<TopicPartition>> standbys = new TreeMap<>();
        heard.standbys()
                .forEach(task -> standbys.put(task, Hosts.partitionsOf(shared.plan, task, heard.partitionCounts())));
        attempt(() -> listener.onStandbys(standbys, heard.share().active()));
        // If the commit fails, the tasks are dropped and the second attempt has nothing left to commit.
        if (!attempt(() -> listener.onAssigned(tasks))) {
            attempt(() -> listener.onAssigned(tasks));
        }
        shared.state.closeParked(task -> !kept.contains(task) && (heard.isForProcess() || before.contains(task)));
    }

    /** Those that the last rebalance meant for this thread, in either role. */
    private Set<TaskId> ownTasks() {
        Set<TaskId> own = new HashSet<>(promised);
        own.addAll(decision.standbys());
        return own;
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
        if (failure == null || failure instanceof RecoverableException || failure instanceof InputGrowth.Noticed) {
            failure = cause;
        }
    }
}
