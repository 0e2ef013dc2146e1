package io.millrace.runtime.commit;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.config.RuntimeSettings;
import io.millrace.kafka.Futures;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.TaskTimeout;
import io.millrace.kafka.TransactionalWriter;
import io.millrace.kafka.WriteProfile;
import io.millrace.kafka.Writer;
import io.millrace.plan.Plan;
import io.millrace.runtime.Services;
import io.millrace.runtime.restore.Restorer;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.runtime.thread.Threads;
import io.millrace.support.Closing;
import io.millrace.time.TimeFlow;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.RetriableCommitFailedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A processing thread's side of its commits. It seals tasks, hands the seals to its commit thread, and goes on. One
 * commit is in flight at a time, and passes through these steps:
 *
 * <ol>
 *   <li>The {@link Committer} writes it. If that fails and the work stands, the same seals are sent again.
 *   <li>If there was no transaction, the consumer commits the offsets.
 *   <li>The tasks are told, and only then may their stores write those rows to disk.
 * </ol>
 */
public final class CommitPipeline implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CommitPipeline.class);
    private static final long FIRST_RETRY_MS = 20;
    private static final long LAST_RETRY_MS = 1_000;
    private static final long OFFSETS_PATIENCE_MS = 60_000;

    /** How often a commit that the thread waits for is tried, beyond the attempts that each got past another record. */
    private static final int MAX_AWAITED_ATTEMPTS = 5;

    /** After this long it is not tried again, since the group or a close is waiting too. */
    private static final long MAX_AWAITED_MS = 5_000;

    /** Hears of each commit that has ended. */
    public interface Listener {
        /**
         * Follows the tasks' confirmation.
         *
         * @param markers how many partitions its transaction touched
         * @param askedKafka false if there was nothing new
         */
        void onCommitted(List<CommittingTask> tasks, long tookMs, int markers, boolean askedKafka);
    }

    /** The commit in flight. */
    private static final class Flight {
        final List<CommittingTask> tasks;
        final Commit commit;
        final long startMs;

        /** Null between two attempts. Whoever needs its outcome before it has begun runs it. */
        @Nullable
        FutureTask<Committer.Written> attempt;

        /** Set once only the offsets are left. */
        Committer.@Nullable Written written;

        /** The doubted tasks that the last attempt has checked. */
        Set<TaskId> checked = Set.of();

        boolean awaitsOffsets;
        long retryAtMs;
        long retryMs = FIRST_RETRY_MS;

        Flight(List<CommittingTask> tasks, Commit commit, long startMs) {
            this.tasks = tasks;
            this.commit = commit;
            this.startMs = startMs;
        }
    }

    private final Plan plan;
    private final GroupReader reader;
    private final Mailbox mailbox;
    private final Mailbox commitMailbox = new Mailbox();
    private final Threads.Loop commitThread;
    private final Committer committer;
    private final CommitOffsets offsets;
    private final ThreadOutput output;
    private final SessionGuard session;
    private final TransactionSupport transactions;
    private final TaskTimeout timeout;
    private final LongSupplier clock;
    private final Listener listener;
    private @Nullable Flight flight;
    private boolean broken;

    public CommitPipeline(
            Services services,
            String thread,
            int threadNumber,
            WriteProfile profile,
            GroupReader reader,
            Mailbox mailbox,
            SessionGuard session,
            TaskTimeout timeout,
            Listener listener) {
        RuntimeSettings settings = services.settings();
        this.plan = services.plan();
        this.reader = reader;
        this.mailbox = mailbox;
        this.session = session;
        this.transactions = services.transactions();
        this.timeout = timeout;
        this.clock = services.clock();
        this.listener = listener;
        this.offsets = new CommitOffsets(services.checkpoints());
        Writer plain = settings.exactlyOnce() ? null : services.clients().writer(thread, profile);
        TransactionalWriter transaction =
                transactions.areWanted() ? services.clients().transactionalWriter(thread, threadNumber, profile) : null;
        TransactionLimits limits =
                new TransactionLimits(settings.transactionTimeoutMs(), settings.transactionTimeoutIsFixed());
        this.committer = new Committer(
                plain,
                transaction,
                transactions,
                limits,
                services.checkpoints(),
                offsets,
                session,
                services.admin(),
                services.retention(),
                clock);
        this.output = new ThreadOutput(
                plan,
                settings,
                Objects.requireNonNull(plain == null ? transaction : plain),
                session,
                transactions,
                limits);
        this.commitThread = services.threads()
                .start(thread.replace("-StreamThread-", "-CommitThread-"), commitMailbox, () -> {
                    commitMailbox.drain();
                    return Long.MAX_VALUE;
                });
        endOpenTransaction();
    }

    /** No task can start while a transaction of an earlier run, or one whose outcome is unknown, holds its offsets. */
    private void endOpenTransaction() {
        if (flight == null && !transactions.areLacking()) {
            flight = new Flight(List.of(), new Commit(List.of()), clock.getAsLong());
        }
    }

    /** Starts a task whose stores have been restored. */
    public CommittingTask start(
            Restorer.Ready ready, TimeFlow flow, TaskProgress from, Map<String, Integer> partitionCounts) {
        ready.stores().stores.mayHaveUnknownWrites =
                !ready.plan().resume().recorded() || (ready.plan().followsAbort() && !transactions.areOffered());
        return new CommittingTask(ready, plan, flow, from, partitionCounts, new TaskOutbox(output), clock.getAsLong());
    }

    /** Whether another commit can begin. */
    public boolean isIdle() {
        return flight == null;
    }

    /** How many records have left without waiting for a commit. */
    public long sentAtOnce() {
        return output.sentAtOnce();
    }

    /** Whether tasks have been sealed and not yet confirmed. */
    public boolean hasSeals() {
        return flight != null && !flight.tasks.isEmpty();
    }

    /** Whether a seal has been lost, so that no later commit could cover it. */
    public boolean isBroken() {
        return broken;
    }

    /** Whether the records that wait in the outboxes take all the memory that they may. */
    public boolean areOutboxesFull() {
        return output.isFull();
    }

    /** Whether these tasks have as much to commit as one transaction should take. */
    public boolean fillsTransaction(List<CommittingTask> tasks) {
        long changelogBytes = 0;
        for (CommittingTask task : tasks) {
            changelogBytes += task.unsealedLogBytes();
        }
        return output.fillsTransaction(changelogBytes);
    }

    /** Has the next commit of each of these tasks make sure that no other thread has committed it meanwhile. */
    public void doubt(List<CommittingTask> tasks) {
        tasks.forEach(task -> task.doubted = true);
        Flight current = flight;
        if (current != null) {
            current.checked = Set.of();
            // Offsets that the group has not taken yet must pass that check too.
            current.written = null;
            current.awaitsOffsets = false;
        }
    }

    /** Seals the tasks and sets their commit going. The pipeline must be idle. */
    public void begin(List<CommittingTask> tasks) {
        seal(tasks);
        advance();
    }

    private void seal(List<CommittingTask> tasks) {
        output.check();
        long startMs = clock.getAsLong();
        broken = true;
        Commit commit = new Commit(tasks.stream().map(CommittingTask::seal).toList());
        // Caches have emitted, and a processor below them may have caught the failure of a send.
        output.check();
        broken = false;
        flight = new Flight(tasks, commit, startMs);
    }

    /** Throws if a send has failed, and repeats the step of the commit in flight if that is due. */
    public void advance() {
        output.check();
        Flight current = flight;
        if (current == null || restMs(clock.getAsLong()) > 0) {
            return;
        }
        if (current.written == null) {
            FutureTask<Committer.Written> attempt = nextAttempt(current);
            commitMailbox.post(() -> {
                attempt.run();
                mailbox.post(() -> ifCurrent(current, current.attempt == attempt, () -> endAttempt(current, attempt)));
            });
        } else {
            current.awaitsOffsets = true;
            reader.commitAsync(
                    offsets.of(current.commit, deletedTopics(current)),
                    failure -> mailbox.post(
                            () -> ifCurrent(current, current.awaitsOffsets, () -> endOffsets(current, failure))));
        }
    }

    /** How long until {@link #advance} has something to do, unless a message comes. */
    public long restMs(long nowMs) {
        Flight current = flight;
        if (current == null || current.attempt != null || current.awaitsOffsets) {
            return Long.MAX_VALUE;
        }
        // A clock that was set back must not put the retry off.
        return current.retryAtMs - nowMs > LAST_RETRY_MS ? 0 : Math.max(0, current.retryAtMs - nowMs);
    }

    /** The thread may have waited for this step, or dropped its tasks, before the message came. */
    private void ifCurrent(Flight expected, boolean stillAwaited, Runnable step) {
        if (stillAwaited && expected.equals(flight)) {
            retryLaterIfPossible(expected, step);
        }
    }

    private void retryLaterIfPossible(Flight current, Runnable step) {
        try {
            step.run();
        } catch (RecoverableException e) {
            if (broken) {
                throw e;
            }
            current.retryAtMs = clock.getAsLong() + current.retryMs;
            current.retryMs = Math.min(LAST_RETRY_MS, 2 * current.retryMs);
            if (e.kind() == RecoverableException.Kind.REBALANCING) {
                LOG.debug("A commit waits for the rebalance.", e);
            } else {
                // The first failure is routine, as after a transactional id has expired.
                if (current.retryMs > 2 * FIRST_RETRY_MS) {
                    LOG.warn(
                            "{} The commit is tried again. Cause: {}",
                            e.getMessage(),
                            Futures.rootOf(e).toString());
                }
                // A blocking commit would have tried for this long before it counted as a time-out.
                boolean isEarly = Futures.causedBy(e, RetriableCommitFailedException.class)
                        && clock.getAsLong() - current.startMs < OFFSETS_PATIENCE_MS;
                if (e.kind() == RecoverableException.Kind.RETRY && !isEarly) {
                    timeout.failed(e, clock.getAsLong());
                }
            }
        }
    }

    private FutureTask<Committer.Written> nextAttempt(Flight current) {
        Committer.GroupState member = new Committer.GroupState(
                reader.generation(),
                current.tasks.stream()
                        .filter(task -> task.doubted)
                        .map(task -> task.stores.id)
                        .collect(Collectors.toSet()),
                deletedTopics(current));
        FutureTask<Committer.Written> attempt = new FutureTask<>(() -> {
            try {
                return committer.attempt(current.commit, member);
            } finally {
                committer.sendDeadLetters(current.commit);
            }
        });
        current.attempt = attempt;
        current.checked = member.doubted();
        return attempt;
    }

    private Set<String> deletedTopics(Flight current) {
        return current.tasks.stream()
                .flatMap(task -> task.task.partitions().stream())
                .map(TopicPartition::topic)
                .filter(topic -> !reader.isSubscribed(topic))
                .collect(Collectors.toSet());
    }

    private void endAttempt(Flight current, FutureTask<Committer.Written> attempt) {
        Committer.Written written;
        try {
            written = Futures.await(attempt);
        } catch (RuntimeException | Error e) {
            noteFailure(e);
            throw e;
        } finally {
            current.attempt = attempt.isDone() ? null : attempt;
        }
        current.retryAtMs = 0;
        if (written.hasOffsets()) {
            confirm(current, written);
        } else if (current.tasks.stream().allMatch(task -> !task.doubted || current.checked.contains(task.stores.id))) {
            current.written = written;
        }
    }

    private void endOffsets(Flight current, @Nullable RuntimeException failure) {
        current.awaitsOffsets = false;
        if (failure == null) {
            confirm(current, Objects.requireNonNull(current.written));
            return;
        }
        if (failure instanceof RecoverableException refusal
                && refusal.kind() == RecoverableException.Kind.UNEXPLAINED
                && ++current.commit.unexplained > Committer.MAX_UNEXPLAINED) {
            broken = true;
            throw new StreamsException(
                    "The group refuses even the least metadata. Raise the brokers' offset.metadata.max.bytes.",
                    refusal.getCause());
        }
        noteFailure(failure);
        throw failure;
    }

    private void noteFailure(Throwable failure) {
        broken = !(failure instanceof RecoverableException recoverable)
                || recoverable.kind() == RecoverableException.Kind.ABORTED;
    }

    private void confirm(Flight current, Committer.Written written) {
        long nowMs = clock.getAsLong();
        boolean askedKafka = !current.commit.news().isEmpty();
        flight = null;
        broken = true;
        try (Commit commit = current.commit) {
            for (int i = 0; i < current.tasks.size(); i++) {
                SealedTask seal = commit.seals.get(i);
                current.tasks.get(i).doubted &= !current.checked.contains(seal.id());
                current.tasks
                        .get(i)
                        .confirm(
                                seal,
                                Objects.requireNonNull(written.checkpoints().get(seal.id())),
                                nowMs);
            }
        }
        broken = false;
        if (askedKafka) {
            offsets.committed(current.commit);
        }
        if (askedKafka || current.retryMs > FIRST_RETRY_MS) {
            timeout.succeeded();
        }
        listener.onCommitted(current.tasks, nowMs - current.startMs, written.markers(), askedKafka);
    }

    /** Returns once all that these tasks have done is committed. If it throws, the thread must {@link #drop} its tasks. */
    public void commitNow(List<CommittingTask> tasks) {
        if (hasSeals()) {
            awaitFlight();
        }
        List<CommittingTask> busy =
                tasks.stream().filter(CommittingTask::hasWork).toList();
        if (!busy.isEmpty()) {
            awaitFlight();
            seal(busy);
            awaitFlight();
        }
    }

    private void awaitFlight() {
        int failures = 0;
        long startMs = clock.getAsLong();
        for (Flight current = flight; current != null; current = flight) {
            int skippedBefore = current.commit.skippedRecords();
            boolean isFresh = current.attempt == null;
            try {
                takeStep(current);
            } catch (RecoverableException e) {
                // The thread is not polling, so it will learn of no newer generation than the one it has just used.
                boolean futile = broken || (isFresh && e.kind() == RecoverableException.Kind.REBALANCING);
                boolean skippedOne = current.commit.skippedRecords() > skippedBefore;
                if (futile
                        || (!skippedOne
                                && (++failures == MAX_AWAITED_ATTEMPTS
                                        || clock.getAsLong() - startMs > MAX_AWAITED_MS))) {
                    throw e;
                }
            }
        }
    }

    private void takeStep(Flight current) {
        if (current.written == null) {
            FutureTask<Committer.Written> attempt = current.attempt == null ? nextAttempt(current) : current.attempt;
            attempt.run();
            endAttempt(current, attempt);
            return;
        }
        RuntimeException failure = null;
        try {
            reader.commit(offsets.of(current.commit, deletedTopics(current)));
        } catch (RuntimeException e) {
            failure = e;
        }
        endOffsets(current, failure);
    }

    /** Gives up the commit in flight, whatever its outcome. Call {@link #reset} once the tasks are closed. */
    public void drop() {
        Flight current = flight;
        if (current == null || (current.tasks.isEmpty() && !broken)) {
            return;
        }
        flight = null;
        try (Commit commit = current.commit) {
            FutureTask<Committer.Written> attempt = current.attempt;
            if (attempt != null) {
                // The writers are in use until it has ended. One that has not begun ends at once.
                commit.abandoned = true;
                attempt.run();
                Futures.await(attempt);
            }
        } catch (KafkaException e) {
            LOG.debug("The commit of tasks that are being dropped has failed.", e);
        }
    }

    /** Makes ready for new tasks. */
    public void reset() {
        broken = false;
        session.tasksDropped();
        committer.forgetFailures();
        endOpenTransaction();
    }

    /** Follows {@link #drop}. */
    @Override
    public void close() {
        Closing.all(null, List.of(commitThread::interrupt, committer::close));
    }
}
