package io.millrace.runtime.worker;

import io.millrace.group.AssignmentData;
import io.millrace.kafka.Departure;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.Futures;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.StaticMembershipRefusedException;
import io.millrace.kafka.TaskTimeout;
import io.millrace.metrics.ThreadMetrics;
import io.millrace.runtime.Services;
import io.millrace.runtime.lifecycle.Controls;
import io.millrace.runtime.lifecycle.StartGate;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.state.rocksdb.LostFilesException;
import io.millrace.support.Causes;
import io.millrace.support.Closing;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that a processing thread does, as a step function: read its mail, poll, process, punctuate, seal. It has no thread
 * and no clock of its own. Other threads restore its tasks, write its commits and find its watermarks, and tell it
 * through its {@link Mailbox}.
 */
final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    /** The longest that processing keeps the group and the commit waiting, apart from one batch. */
    private static final long SLICE_MS = 50;

    /** How often to look for what sends no message. */
    private static final long GLANCE_MS = 5;

    final ThreadMetrics meters;

    private final String name;
    private final int number;
    private final Services services;
    private final LongSupplier clock;
    private final Controls controls;
    private final Consumer<ThreadState> onState;
    private final TaskTimeout timeout;

    /** Replaced with the tasks, so that no message for those before reaches their successors. */
    private volatile Mailbox mailbox = new Mailbox();

    private Membership membership;
    private GroupReader reader;

    /** Null until the topics are known. */
    private volatile @Nullable ThreadTasks tasks;

    private volatile boolean halted;
    private long nextPunctuationMs = Long.MAX_VALUE;

    /** Sealing empties the outboxes, which may be all that tasks with records were waiting for. */
    private boolean hasJustSealed;

    private boolean retired;

    Worker(String name, int number, long firstTicket, Services services, Consumer<ThreadState> onState) {
        this.name = name;
        this.number = number;
        this.services = services;
        this.clock = services.clock();
        this.controls = services.controls();
        this.onState = onState;
        this.meters = new ThreadMetrics(
                name,
                services.environment().metrics(),
                services.environment().config().getLong(StreamsConfig.LOG_SUMMARY_INTERVAL_MS_CONFIG));
        this.membership = new Membership(services, firstTicket, new Rebalances());
        this.reader = services.clients().groupReader(name, number, membership);
        this.timeout = new TaskTimeout(services.settings().taskTimeoutMs());
    }

    boolean hasBegun() {
        return tasks != null;
    }

    /** From any thread: cuts the current turn short after its batch. */
    void halt() {
        halted = true;
        mailbox.post(() -> {});
    }

    /** What the group's leader last decided. */
    AssignmentData.Outcome outcome() {
        return membership.outcome();
    }

    /** For any thread. */
    Set<TaskMetadata> describeTasks() {
        ThreadTasks current = tasks;
        return current == null ? Set.of() : current.describe();
    }

    /** For any thread. */
    Set<TaskMetadata> describeStandbys() {
        ThreadTasks current = tasks;
        return current == null ? Set.of() : current.describeStandbys();
    }

    /** Takes one turn and returns how many records it processed. What it throws is fatal to the thread. */
    int runOnce(long nowMs) {
        if (membership.isOutdated()) {
            reconnect();
        }
        StartGate gate = services.gate();
        if (tasks == null && gate.profile.isDone() && gate.hasGlobals()) {
            tasks = new ThreadTasks(
                    services, name, number, Futures.await(gate.profile), reader, mailbox, meters, timeout);
            reader.subscribe(
                    services.plan().whole().namedTopics(), services.topics().patterns());
        }
        ThreadTasks current = tasks;
        if (current == null) {
            return 0;
        }
        try {
            return turn(current, nowMs);
        } catch (RuntimeException e) {
            recover(current, e);
            return 0;
        }
    }

    /** Between two turns, waits for what a poll would not: the start of the instance, a commit that frees memory, or more input. */
    void rest() {
        ThreadTasks current = tasks;
        if (current == null) {
            mailbox.await(GLANCE_MS);
        } else if (current.awaitsCommit()) {
            long startMs = clock.getAsLong();
            mailbox.await(Math.min(SLICE_MS, waitMs(current, startMs)));
            meters.awaitedCommit(clock.getAsLong() - startMs);
        } else if (!hasJustSealed && current.letsInputGather()) {
            long startMs = clock.getAsLong();
            mailbox.await(Math.min(PollPace.PAUSE_MS, waitMs(current, startMs)));
            meters.polled(clock.getAsLong() - startMs);
        }
    }

    /** Leaves the group, to join it again as a new member. */
    private void reconnect() {
        onState.accept(ThreadState.PARTITIONS_REVOKED);
        for (Runnable step : List.<Runnable>of(this::retire, () -> close(Departure.LEAVE_UNLESS_STATIC))) {
            try {
                step.run();
            } catch (KafkaException e) {
                LOG.info(
                        "{} gives up its work since the last commit. Cause: {}",
                        name,
                        services.environment().redaction().of(e).toString());
            }
        }
        tasks = null;
        retired = false;
        mailbox = new Mailbox();
        membership = membership.successor();
        reader = services.clients().groupReader(name, number, membership);
    }

    private int turn(ThreadTasks current, long startMs) {

        boolean busy = !controls.paused && (hasJustSealed || current.isBusy());
        long waitMs = busy || current.awaitsCommit() ? 0 : waitMs(current, startMs);
        poll(current, () -> mailbox.during(waitMs, reader::poll, reader::wakeUp));
        meters.polled(clock.getAsLong() - startMs);
        mailbox.drain();
        if (membership.isComplete() && !current.isRestoring()) {
            onState.accept(ThreadState.RUNNING);
        }
        int processed = 0;
        nextPunctuationMs = Long.MAX_VALUE;
        if (!controls.paused) {
            long beforeMs = clock.getAsLong();
            processed = current.process(beforeMs, SLICE_MS, () -> halted || controls.paused);
            long nowMs = clock.getAsLong();
            if (processed > 0) {
                meters.processed(processed, nowMs - beforeMs);
            }
            nextPunctuationMs = current.keepTime(nowMs);
        }
        current.regulate(controls.paused);
        hasJustSealed = current.commitIfDue();
        meters.endTurn(clock.getAsLong());
        return processed;
    }

    private long waitMs(ThreadTasks current, long nowMs) {
        long waitMs = Math.min(services.settings().pollMs(), Math.max(0, nextPunctuationMs - nowMs));
        return Math.min(
                membership.isRebalancing() ? Math.min(waitMs, GLANCE_MS) : waitMs, current.restMs(nowMs, GLANCE_MS));
    }

    private void poll(ThreadTasks current, Supplier<List<Fetched>> polling) {
        long startMs = clock.getAsLong();
        try {
            List<Fetched> fetched = polling.get();
            meters.fetched(
                    fetched.stream().mapToInt(part -> part.records().size()).sum());
            fetched.forEach(current::add);
        } catch (LogTruncationException e) {
            LOG.warn("The brokers lost records of {}. Reading goes on from where the logs diverge.", e.partitions());
            e.divergentOffsets().forEach(reader::seek);
            current.reset(
                    e.partitions().stream()
                            .filter(partition -> !e.divergentOffsets().containsKey(partition))
                            .toList(),
                    timeout);
        } catch (OffsetOutOfRangeException e) {
            LOG.warn(
                    "The offsets {} are no longer in their logs, so their reset policies apply.",
                    e.offsetOutOfRangePartitions());
            current.reset(e.partitions(), timeout);
        } finally {
            services.group().polledAtMs.put(number, clock.getAsLong());
            current.polled(startMs);
            membership.afterPoll(reader);
        }
    }

    /** Returns if the thread can go on. */
    private void recover(ThreadTasks current, RuntimeException failure) {
        if (!services.groupSettings().named() && Futures.causedBy(failure, FencedInstanceIdException.class)) {
            current.drop(Set.of());
            membership.giveUpIdentity();
            return;
        }
        if (failure instanceof StaticMembershipRefusedException) {
            LOG.info(
                    "{} joins without a static id, so a restart after a crash waits for session.timeout.ms. Cause: {}",
                    name,
                    String.valueOf(failure.getCause()));
            services.clients().giveUpStaticMembership();
            reconnect();
            return;
        }
        for (Throwable cause : Causes.of(failure)) {
            if (cause instanceof RecoverableException recoverable) {
                timeout.failed(recoverable, clock.getAsLong());
                LOG.warn(
                        "{} {} starts its tasks again from their last commit. Cause: {}",
                        recoverable.getMessage(),
                        name,
                        Futures.rootOf(recoverable).toString());
                restart(current, Set.of());
                return;
            }
        }
        if (!(failure instanceof TaskCorruptedException
                || failure instanceof TaskMigratedException
                || LostFilesException.isBehind(failure))) {
            throw failure;
        }
        LOG.warn(
                "{} starts its tasks again from their last commit.",
                name,
                services.environment().redaction().of(failure));
        restart(current, failure instanceof TaskCorruptedException corrupted ? corrupted.corruptedTasks() : Set.of());
    }

    private void restart(ThreadTasks current, Set<TaskId> corrupted) {
        onState.accept(ThreadState.PARTITIONS_ASSIGNED);
        current.assign(current.drop(corrupted));
    }

    /** Whether {@link #retire} would find its commit refused, and should wait for more calls of {@link #attend}. */
    boolean awaitsRebalance() {
        ThreadTasks current = tasks;
        return current != null && membership.isRebalancing() && current.areIntact() && current.hasWork();
    }

    /** Takes part in the group for a moment, and processes nothing. */
    void attend() {
        ThreadTasks current = Objects.requireNonNull(tasks);
        current.regulate(true);
        poll(current, () -> reader.poll(GLANCE_MS));
    }

    void rejoin(String reason) {
        reader.rejoin(reason);
    }

    /** Commits what has been processed, if no record is half done, and closes the tasks for good. */
    void retire() {
        retired = true;
        ThreadTasks current = tasks;
        if (current != null) {
            Set<TopicPartition> inputs = current.describe().stream()
                    .flatMap(task -> task.topicPartitions().stream())
                    .collect(Collectors.toSet());
            Closing.all(
                    null,
                    List.of(
                            () -> current.release(task -> current.areIntact()),
                            () -> current.drop(Set.of()),
                            () -> current.assignStandbys(Map.of(), Set.of()),
                            () -> reader.pause(inputs)));
        }
    }

    /** Follows {@link #retire}. */
    void close(Departure departure) {
        services.group().polledAtMs.remove(number);
        ThreadTasks current = tasks;
        Runnable leave = () -> reader.close(departure);
        Closing.all(null, current == null ? List.of(leave) : List.of(current::close, leave));
    }

    private final class Rebalances implements Membership.Listener {
        private ThreadTasks tasks() {
            return Objects.requireNonNull(tasks);
        }

        @Override
        public void onMissedGeneration() {
            if (!retired) {
                tasks().doubt();
            }
        }

        @Override
        public void onRevoked(Collection<TopicPartition> partitions) {
            if (!retired) {
                onState.accept(ThreadState.PARTITIONS_REVOKED);
                tasks().revoke(partitions);
            }
        }

        @Override
        public void onAssigned(Map<TaskId, Set<TopicPartition>> assigned) {
            if (!retired) {
                LOG.info("{} has the tasks {}.", name, assigned.keySet());
                onState.accept(ThreadState.PARTITIONS_ASSIGNED);
                timeout.succeeded();
                tasks().assign(assigned);
            }
        }

        @Override
        public void onStandbys(Map<TaskId, Set<TopicPartition>> standbys, Set<TaskId> promoted) {
            if (!retired) {
                if (!standbys.isEmpty()) {
                    LOG.info("{} has the standbys {}.", name, standbys.keySet());
                }
                tasks().assignStandbys(standbys, promoted);
            }
        }

        @Override
        public void onUnwanted(Predicate<TaskId> unwanted) {
            tasks().closeParked(unwanted);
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
