package io.millrace.runtime.worker;

import io.millrace.group.AssignmentData;
import io.millrace.kafka.Departure;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.Futures;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.TaskTimeout;
import io.millrace.kafka.Writer;
import io.millrace.metrics.ThreadMetrics;
import io.millrace.runtime.Shared;
import io.millrace.runtime.commit.CommitSchedule;
import io.millrace.runtime.topics.InputGrowth;
import io.millrace.support.Closing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that a processing thread does, as a step function: poll, restore, process, punctuate, commit. It has no thread and
 * no clock of its own.
 */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    /** The longest that processing keeps the group and the commit waiting, apart from one batch. */
    private static final long SLICE_MS = 50;
    /** How often to look for an answer that the consumer's poll does not wait for. */
    private static final long GLANCE_MS = 5;

    final ThreadMetrics meters;

    private final String name;
    private final int number;
    private final Shared shared;
    private final Consumer<ThreadState> onState;
    private final CommitSchedule schedule;
    private final TaskTimeout patience;
    private Membership membership;
    private GroupReader reader;
    private volatile @Nullable Session session;
    private volatile boolean halted;
    private long nextPunctuationMs = Long.MAX_VALUE;
    private boolean fed;
    private boolean retired;

    /** What can be set up only once the topics are known. */
    private record Session(Writer writer, ThreadTasks tasks) {}

    public Worker(String name, int number, long firstTicket, Shared shared, Consumer<ThreadState> onState) {
        this.name = name;
        this.number = number;
        this.shared = shared;
        this.onState = onState;
        this.meters = new ThreadMetrics(
                shared.environment.metrics(),
                shared.environment.config().getLong(StreamsConfig.LOG_SUMMARY_INTERVAL_MS_CONFIG));
        this.membership = new Membership(shared, firstTicket, new Rebalances());
        this.reader = shared.clients.groupReader(name, number, membership);
        this.schedule = new CommitSchedule(shared.settings, shared.clock.getAsLong());
        this.patience = new TaskTimeout(shared.settings.taskTimeoutMs());
    }

    /** Until it has, {@link #runOnce} returns at once. */
    boolean hasBegun() {
        return session != null;
    }

    /** From any thread: cuts the current turn short after its batch. */
    void halt() {
        halted = true;
    }

    /** What the group's leader last decided. */
    AssignmentData.Outcome outcome() {
        return membership.outcome();
    }

    /** For any thread. */
    public Set<TaskMetadata> describeTasks() {
        Session current = session;
        return current == null ? Set.of() : current.tasks().describe();
    }

    /** For any thread. */
    public Set<TaskMetadata> describeStandbys() {
        Session current = session;
        return current == null ? Set.of() : current.tasks().standbys().describe();
    }

    /** Takes one turn and returns how many records it processed. What it throws is fatal to the thread. */
    public int runOnce(long nowMs) {
        if (membership.isOutdated()) {
            reconnect();
        }
        if (session == null
                && shared.profile.isDone()
                && shared.globalsLoaded.isDone()
                && !shared.globalsLoaded.isCompletedExceptionally()) {
            Writer writer = shared.clients.writer(name, number, Futures.await(shared.profile));
            session = new Session(writer, new ThreadTasks(shared, reader, writer, shared.clients.restoreReader(name)));
            reader.subscribe(shared.plan.whole().namedTopics(), shared.topics.patterns());
            schedule.restart(nowMs);
        }
        Session current = session;
        if (current == null) {
            return 0;
        }
        try {
            return turn(current.writer(), current.tasks(), nowMs);
        } catch (RuntimeException e) {
            recover(current.tasks(), e);
            return 0;
        }
    }

    /** Leaves the group, to join it again under the process's new id. */
    private void reconnect() {
        onState.accept(ThreadState.PARTITIONS_REVOKED);
        for (Runnable step : List.<Runnable>of(this::retire, () -> close(Departure.LEAVE_UNLESS_STATIC))) {
            try {
                step.run();
            } catch (KafkaException e) {
                LOG.info("{} gives up its work since the last commit. Cause: {}", name, e.toString());
            }
        }
        session = null;
        retired = false;
        membership = membership.successor();
        reader = shared.clients.groupReader(name, number, membership);
    }

    private int turn(Writer writer, ThreadTasks tasks, long startMs) {
        writer.open();
        boolean busy = tasks.isBusy() && !shared.paused;
        poll(tasks, busy ? 0 : waitMs(tasks, startMs));
        long nowMs = shared.clock.getAsLong();
        meters.polled(nowMs - startMs);
        if (!tasks.restorer().isEmpty()) {
            tasks.restore(nowMs, busy || fed ? 0 : GLANCE_MS);
            nowMs = shared.clock.getAsLong();
        } else if (!shared.paused && tasks.standbys().restMs(nowMs) == 0) {
            tasks.standbys().step(nowMs, busy || fed ? 0 : GLANCE_MS);
            nowMs = shared.clock.getAsLong();
        }
        if (membership.isComplete() && tasks.restorer().isEmpty()) {
            onState.accept(ThreadState.RUNNING);
        }
        int processed = 0;
        nextPunctuationMs = Long.MAX_VALUE;
        if (!shared.paused) {
            processed = tasks.process(nowMs, SLICE_MS, () -> halted || shared.paused);
            if (processed > 0) {
                long beforeMs = nowMs;
                nowMs = shared.clock.getAsLong();
                meters.processed(processed, nowMs - beforeMs);
                schedule.processed(nowMs);
            }
            tasks.keepTime(nowMs, processed > 0);
            nextPunctuationMs = tasks.punctuate(nowMs);
        }
        tasks.regulate();
        writer.check();
        commitIfDue(tasks, nowMs);
        commitAwaitedIfDue(tasks);
        tasks.tendTopics(nowMs);
        meters.endTurn(shared.clock.getAsLong());
        return processed;
    }

    private long waitMs(ThreadTasks tasks, long nowMs) {
        boolean follows = !shared.paused && tasks.restorer().isEmpty();
        if (tasks.restorer().isReading() || (follows && tasks.standbys().isReading())) {
            return 0;
        }
        long waitMs = Math.min(shared.settings.pollMs(), Math.max(0, nextPunctuationMs - nowMs));
        if (!shared.paused) {
            waitMs = Math.min(waitMs, Math.max(GLANCE_MS, tasks.timeRestMs(nowMs)));
        }
        if (follows) {
            waitMs = Math.min(waitMs, Math.max(GLANCE_MS, tasks.standbys().restMs(nowMs)));
        }
        if (membership.isRebalancing() || !tasks.restorer().isEmpty()) {
            return Math.min(waitMs, GLANCE_MS);
        }
        long untilCommitMs = schedule.remainingMs(nowMs);
        return untilCommitMs > 0 && tasks.hasWork() ? Math.min(waitMs, untilCommitMs) : waitMs;
    }

    private void poll(ThreadTasks tasks, long waitMs) {
        try {
            List<Fetched> fetched = reader.poll(waitMs);
            fed = !fetched.isEmpty();
            meters.fetched(
                    fetched.stream().mapToInt(part -> part.records().size()).sum());
            fetched.forEach(tasks::add);
        } catch (LogTruncationException e) {
            LOG.warn("The brokers lost records of {}. Reading goes on from where the logs diverge.", e.partitions());
            e.divergentOffsets().forEach(reader::seek);
            reset(
                    tasks,
                    e.partitions().stream()
                            .filter(partition -> !e.divergentOffsets().containsKey(partition))
                            .toList());
        } catch (OffsetOutOfRangeException e) {
            LOG.warn(
                    "The offsets {} are no longer in their logs, so their reset policies apply.",
                    e.offsetOutOfRangePartitions());
            reset(tasks, e.partitions());
        } finally {
            shared.polledAtMs.put(number, shared.clock.getAsLong());
            membership.afterPoll(reader);
        }
    }

    private void reset(ThreadTasks tasks, Collection<TopicPartition> partitions) {
        try {
            Futures.await(shared.resets.offsetsFor(partitions, shared.clock.getAsLong()))
                    .forEach((partition, offset) -> {
                        reader.seek(partition, new OffsetAndMetadata(offset));
                        // No record may follow. Until this is committed, the partition seems to have a backlog.
                        tasks.add(new Fetched(partition, List.of(), new OffsetAndMetadata(offset)));
                    });
        } catch (RetriableException e) {
            throw new RecoverableException(
                    RecoverableException.Kind.UNANSWERED,
                    "The offsets of %s could not be looked up.".formatted(partitions),
                    e);
        }
    }

    private void commitIfDue(ThreadTasks tasks, long nowMs) {
        boolean requested = tasks.wantsCommit();
        if (!requested && schedule.remainingMs(nowMs) > 0) {
            return;
        }
        if (!requested && !tasks.hasWork()) {
            schedule.restart(nowMs);
        } else if (membership.isRebalancing()
                ? schedule.isDueDespiteRebalance(nowMs)
                : requested || schedule.isDue(nowMs, tasks::haveCaughtUp)) {
            long beforeMs = shared.clock.getAsLong();
            if (tasks.commit(nowMs)) {
                meters.committed(shared.clock.getAsLong() - beforeMs);
                patience.succeeded();
            }
            schedule.committed(beforeMs, shared.clock.getAsLong());
        }
    }

    private void commitAwaitedIfDue(ThreadTasks tasks) {
        if (shared.timeFlow.isEmpty() || membership.isRebalancing()) {
            return;
        }
        long nowMs = shared.clock.getAsLong();
        if (schedule.takeAwaitedTurn(nowMs) && tasks.commitAwaited(nowMs)) {
            meters.committed(shared.clock.getAsLong() - nowMs);
        }
    }

    /** Returns if the thread can go on. */
    private void recover(ThreadTasks tasks, RuntimeException failure) {
        if (!shared.group.named() && Futures.causedBy(failure, FencedInstanceIdException.class)) {
            tasks.drop(Set.of());
            membership.giveUpIdentity();
            return;
        }
        if (failure instanceof InputGrowth.Noticed) {
            LOG.warn(
                    "{} {} drops its work since the last commit, and asks for a new assignment.",
                    failure.getMessage(),
                    name);
            tasks.drop(Set.of()).values().forEach(reader::pause);
            reader.rejoin("an input has gained partitions");
            return;
        }
        for (Throwable cause : Futures.causes(failure)) {
            if (cause instanceof RecoverableException setback) {
                recover(tasks, setback);
                return;
            }
        }
        if (!(failure instanceof TaskCorruptedException || failure instanceof TaskMigratedException)) {
            throw failure;
        }
        LOG.warn("{} starts its tasks again from their last commit.", name, failure);
        restart(tasks, failure instanceof TaskCorruptedException corrupted ? corrupted.corruptedTasks() : Set.of());
    }

    private void recover(ThreadTasks tasks, RecoverableException setback) {
        if (setback.kind() != RecoverableException.Kind.REBALANCING
                && Futures.causedBy(setback, RetriableException.class)) {
            patience.failed(setback, shared.clock.getAsLong());
        }
        switch (setback.kind()) {
            case REBALANCING -> LOG.debug("{} commits after the rebalance.", name);
            case UNANSWERED ->
                LOG.warn(
                        "{} {} tries again. Cause: {}", setback.getMessage(), name, String.valueOf(setback.getCause()));
            case ABORTED -> {
                LOG.warn(
                        "{} {} starts its tasks again from their last commit. Cause: {}",
                        setback.getMessage(),
                        name,
                        String.valueOf(setback.getCause()));
                restart(tasks, Set.of());
            }
        }
    }

    private void restart(ThreadTasks tasks, Set<TaskId> corrupted) {
        onState.accept(ThreadState.PARTITIONS_ASSIGNED);
        tasks.assign(tasks.drop(corrupted));
        schedule.restart(shared.clock.getAsLong());
    }

    /** Whether {@link #retire} would find its commit refused, and should wait for more calls of {@link #attend}. */
    public boolean awaitsRebalance() {
        Session current = session;
        return current != null
                && membership.isRebalancing()
                && current.tasks().areIntact()
                && current.tasks().hasWork();
    }

    /** Takes part in the group for a moment, and processes nothing. */
    public void attend() {
        Session current = Objects.requireNonNull(session);
        current.tasks().regulate();
        poll(current.tasks(), GLANCE_MS);
    }

    void rejoin(String reason) {
        reader.rejoin(reason);
    }

    /** Commits what has been processed, if no record is half done, and closes the tasks for good. */
    public void retire() {
        retired = true;
        Session current = session;
        if (current != null) {
            ThreadTasks tasks = current.tasks();
            Set<TopicPartition> inputs = tasks.describe().stream()
                    .flatMap(task -> task.topicPartitions().stream())
                    .collect(Collectors.toSet());
            Closing.all(
                    null,
                    List.of(
                            () -> tasks.release(task -> tasks.areIntact()),
                            () -> tasks.drop(Set.of()),
                            () -> tasks.standbys().assign(Map.of(), Set.of()),
                            () -> reader.pause(inputs)));
        }
    }

    /** Follows {@link #retire}. */
    public void close(Departure departure) {
        shared.polledAtMs.remove(number);
        Session current = session;
        List<Runnable> steps = new ArrayList<>();
        if (current != null) {
            steps.add(current.writer()::close);
        }
        steps.add(() -> reader.close(departure));
        if (current != null) {
            steps.add(current.tasks().restorer()::close);
        }
        Closing.all(null, steps);
    }

    private final class Rebalances implements Membership.Listener {
        private ThreadTasks tasks() {
            return Objects.requireNonNull(session).tasks();
        }

        @Override
        public void onRevoked(Collection<TopicPartition> partitions) {
            if (!retired) {
                onState.accept(ThreadState.PARTITIONS_REVOKED);
                tasks().revoke(partitions);
            }
        }

        @Override
        public void onAssigned(Map<TaskId, Set<TopicPartition>> tasks) {
            if (!retired) {
                LOG.info("{} has the tasks {}.", name, tasks.keySet());
                onState.accept(ThreadState.PARTITIONS_ASSIGNED);
                patience.succeeded();
                tasks().assign(tasks);
            }
        }

        @Override
        public void onStandbys(Map<TaskId, Set<TopicPartition>> standbys, Set<TaskId> promoted) {
            if (!retired) {
                if (!standbys.isEmpty()) {
                    LOG.info("{} has the standbys {}.", name, standbys.keySet());
                }
                tasks().standbys().assign(standbys, promoted);
            }
        }

        @Override
        public void onLost() {
            if (!retired) {
                LOG.warn("{} drops its tasks, with their work since the last commit.", name);
                onState.accept(ThreadState.PARTITIONS_REVOKED);
                tasks().drop(Set.of());
            }
        }
    }
}
