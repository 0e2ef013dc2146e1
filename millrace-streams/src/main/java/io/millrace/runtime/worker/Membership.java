package io.millrace.runtime.worker;

import io.millrace.group.AssignmentData;
import io.millrace.group.Endpoints;
import io.millrace.group.Leader;
import io.millrace.group.LocalTasks;
import io.millrace.group.ProcessRun;
import io.millrace.group.SubscriptionData;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.GroupMember;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.RecoverableException;
import io.millrace.plan.Plan;
import io.millrace.plan.Subtopology;
import io.millrace.runtime.Services;
import io.millrace.runtime.query.Hosts;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.topics.ClusterTasks;
import io.millrace.runtime.topics.TopicSetup;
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
import java.util.function.LongSupplier;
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
        void onMissedGeneration();

        void onRevoked(Collection<TopicPartition> partitions);

        void onAssigned(Map<TaskId, Set<TopicPartition>> tasks);

        /** The promoted tasks include all former standbys that the process is now to run. */
        void onStandbys(Map<TaskId, Set<TopicPartition>> standbys, Set<TaskId> promoted);

        /** Names the tasks whose stores no thread of the process is about to take. */
        void onUnwanted(Predicate<TaskId> unwanted);

        /** Drops all tasks without a commit. */
        void onLost();
    }

    /** How long a warm-up that is ready waits for the others of its process, so that one rebalance moves them all. */
    private static final long BATCH_MS = 5_000;

    private final ProcessIdentity identity;
    private final LongSupplier clock;
    private final LocalState localState;
    private final GroupView group;
    private final Plan plan;
    private final TopicSetup topics;
    private final ClusterAdmin admin;

    private final Services services;
    private final Leader leader;
    private final Listener listener;
    private final ProcessRun run;
    private final Map<TaskId, OwnershipLease> leases = new HashMap<>();
    /** The tasks of the last grant, until their leases have begun. */
    private Map<TaskId, Set<TopicPartition>> granted = Map.of();

    private long ticket;
    private AssignmentData assignment = AssignmentData.NONE;
    private Set<TaskId> promised = Set.of();
    private Set<TaskId> reportedReady = Set.of();
    private long rejoinAtMs = AssignmentData.NEVER;
    private @Nullable RuntimeException failure;
    private boolean rebalancing = true;
    private boolean complete;

    /** Set from the news of a missed generation until the leader's answer, which says whether another has the partitions. */
    private boolean missedGeneration;

    /** The first ticket must differ from those of earlier runs. */
    Membership(Services services, long firstTicket, Listener listener) {
        this.identity = services.identity();
        this.clock = services.clock();
        this.localState = services.state();
        this.group = services.group();
        this.plan = services.plan();
        this.topics = services.topics();
        this.admin = services.admin();

        this.services = services;
        this.leader = new Leader(services.environment().config());
        this.ticket = firstTicket;
        this.listener = listener;
        this.run = identity.run(identity.current(), firstTicket);
    }

    /** Whether the process has taken another id since this member was made. */
    boolean isOutdated() {
        return !run.process().equals(identity.current());
    }

    /** Another process has this member's id. */
    void giveUpIdentity() {
        identity.giveUp(run.process(), ticket);
    }

    /** The member that takes this one's place. */
    Membership successor() {
        return new Membership(services, ticket + 1, listener);
    }

    boolean isRebalancing() {
        return rebalancing;
    }

    /** Whether the thread has all the tasks that are meant for it. */
    boolean isComplete() {
        return complete;
    }

    AssignmentData.Outcome outcome() {
        return assignment.outcome();
    }

    /** Throws what went wrong during the last poll, and follows up what it left open. */
    void afterPoll(GroupReader reader) {
        if (!granted.isEmpty() && !identity.console.isEmpty()) {
            beginLeases(reader.generation().memberId());
        }
        if (!leases.isEmpty()) {
            long nowNanos = System.nanoTime();
            leases.values().forEach(lease -> lease.polledAtNanos = nowNanos);
        }
        if (assignment.copied()) {
            giveUpIdentity();
        }
        long nowMs = clock.getAsLong();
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

    private void beginLeases(String memberId) {
        endLeases(lease -> !lease.memberId.equals(memberId));
        granted.forEach((task, inputs) -> {
            OwnershipLease held = leases.get(task);
            if (held == null || !held.inputs.equals(inputs)) {
                held = new OwnershipLease(memberId, inputs);
                leases.put(task, held);
            }
            identity.leases.put(task, held);
        });
        granted = Map.of();
    }

    private void endLeases(Predicate<OwnershipLease> over) {
        Map.copyOf(leases).forEach((task, lease) -> {
            if (over.test(lease)) {
                leases.remove(task);
                identity.leases.remove(task, lease);
            }
        });
    }

    private void noticeWarmUps(long nowMs) {
        Set<TaskId> awaited = assignment.share().awaited();
        if (!awaited.isEmpty()
                && awaited.stream()
                        .anyMatch(task -> assignment.standbys().contains(task)
                                && !reportedReady.contains(task)
                                && localState.isWarm(task))) {
            rejoinAtMs = Math.min(rejoinAtMs, awaited.stream().allMatch(localState::isWarm) ? nowMs : nowMs + BATCH_MS);
        }
    }

    @Override
    public ByteBuffer claim() {
        rebalancing = true;
        rejoinAtMs = AssignmentData.NEVER;
        Map<TaskId, Long> positions = localState.positions(ownTasks());
        reportedReady = positions.keySet().stream().filter(localState::isWarm).collect(Collectors.toSet());
        Set<TaskId> incoming = new HashSet<>(assignment.standbys());
        incoming.retainAll(assignment.share().incoming());
        LocalTasks holdings = new LocalTasks(promised, assignment.standbys(), incoming, reportedReady, positions);
        return new SubscriptionData(++ticket, run, holdings, group.announcesShutdown, identity.console).encode();
    }

    @Override
    public Map<String, Grant> assign(Map<String, Claim> claims, Map<String, Integer> partitionCounts) {
        return leader.assign(
                claims, () -> new ClusterTasks(plan, topics.ensure(partitionCounts), admin), clock.getAsLong());
    }

    @Override
    public void onRevoked(Collection<TopicPartition> partitions) {
        complete = false;
        granted = Map.of();
        endLeases(lease -> !Collections.disjoint(lease.inputs, partitions));
        // Nobody is given these partitions before this member has joined again, so their commit can wait for that
        // answer.
        if (!missedGeneration) {
            attempt(() -> listener.onRevoked(partitions));
        }
    }

    @Override
    public void onMissedGeneration() {
        missedGeneration = true;
    }

    @Override
    public void onLost() {
        complete = false;
        rebalancing = true;
        promised = Set.of();
        granted = Map.of();
        endLeases(lease -> true);
        attempt(listener::onLost);
    }

    @Override
    public void onGranted(Grant grant) {
        AssignmentData heard = AssignmentData.decode(grant.data());
        if (missedGeneration) {
            missedGeneration = false;
            attempt(heard.contested() || heard.ticket() != ticket ? listener::onLost : listener::onMissedGeneration);
        }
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
        assignment = heard;
        promised = heard.tasks();
        rejoinAtMs = heard.followUpAtMs();
        complete = heard.outcome() == AssignmentData.Outcome.ASSIGNED
                && tasks.keySet().containsAll(promised);
        group.assignment = heard;
        if (heard.isForProcess()) {
            group.processAssignment = heard.share();
            group.endpoints = Endpoints.decode(heard.endpoints());
        }
        heard.failure().ifPresent(this::keep);
        Map<TaskId, Set<TopicPartition>> standbys = new TreeMap<>();
        heard.standbys().forEach(task -> standbys.put(task, Hosts.partitionsOf(plan, task, heard.partitionCounts())));
        attempt(() -> listener.onStandbys(standbys, heard.share().active()));
        // If the commit fails, the tasks are dropped and the second attempt has nothing left to commit.
        if (!attempt(() -> listener.onAssigned(tasks))) {
            attempt(() -> listener.onAssigned(tasks));
        }
        listener.onUnwanted(task -> !kept.contains(task) && (heard.isForProcess() || before.contains(task)));
    }

    /** Those that the last rebalance meant for this thread, in either role. */
    private Set<TaskId> ownTasks() {
        Set<TaskId> own = new HashSet<>(promised);
        own.addAll(assignment.standbys());
        return own;
    }

    private Map<TaskId, Set<TopicPartition>> tasksOf(List<TopicPartition> partitions) {
        Map<TaskId, Set<TopicPartition>> tasks = new TreeMap<>();
        for (TopicPartition partition : partitions) {
            Subtopology reader = plan.subtopologies().values().stream()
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

    // A recoverable failure must not hide a failure that is fatal.
    private void keep(RuntimeException cause) {
        if (failure == null || failure instanceof RecoverableException) {
            failure = cause;
        }
    }
}
