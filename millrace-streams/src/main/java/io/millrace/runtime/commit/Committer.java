package io.millrace.runtime.commit;

import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.TransactionalWriter;
import io.millrace.kafka.TransactionsRefusedException;
import io.millrace.kafka.WriteRefusedException;
import io.millrace.kafka.Writer;
import io.millrace.support.Closing;
import io.millrace.task.Outbox;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * Writes one commit to Kafka, on the commit thread. The plain outputs are awaited first, and then one transaction takes
 * the offsets, the waiting records, the changelogs and the checkpoints. So the transaction is short however slow the
 * application's code is.
 */
final class Committer implements AutoCloseable {
    /** One for a passing error, and one for each step down in metadata. */
    static final int MAX_UNEXPLAINED = 3;

    /**
     * What the processing thread knew of the group when it asked for an attempt.
     *
     * @param doubted the tasks that another thread may have had, in a generation that this one missed
     */
    record GroupState(ConsumerGroupMetadata generation, Set<TaskId> doubted, Set<String> deletedTopics) {}

    /**
     * What an attempt has written.
     *
     * @param hasOffsets false if there was no transaction, so that the consumer has yet to commit them
     * @param markers how many partitions the transaction touched
     */
    record Written(Map<TaskId, TaskCheckpoint> checkpoints, boolean hasOffsets, int markers) {}

    private final @Nullable Writer plain;
    private final @Nullable TransactionalWriter transaction;
    private final TransactionSupport transactions;
    private final TransactionLimits limits;
    private final CheckpointStore checkpoints;
    private final CommitOffsets offsets;
    private final SessionGuard session;
    private final ClusterAdmin admin;
    private final ChangelogWatcher watcher;
    private final LongSupplier clock;

    /** How many transactions in a row have ended with an unexplained failure. */
    private int unexplainedEndings;

    /**
     * Takes the writers over.
     *
     * @param plain null under exactly-once
     * @param transaction null if the application has nothing internal to write
     */
    Committer(
            @Nullable Writer plain,
            @Nullable TransactionalWriter transaction,
            TransactionSupport transactions,
            TransactionLimits limits,
            CheckpointStore checkpoints,
            CommitOffsets offsets,
            SessionGuard session,
            ClusterAdmin admin,
            ChangelogWatcher watcher,
            LongSupplier clock) {
        this.plain = plain;
        this.transaction = transaction;
        this.transactions = transactions;
        this.limits = limits;
        this.checkpoints = checkpoints;
        this.offsets = offsets;
        this.session = session;
        this.admin = admin;
        this.watcher = watcher;
        this.clock = clock;
    }

    /**
     * Makes one attempt. A commit without seals only opens the producer, which ends the transaction that an earlier
     * one may have left open.
     *
     * @throws RecoverableException whose kind says whether the same commit can be attempted again
     */
    Written attempt(Commit commit, GroupState member) {
        List<SealedTask> news = commit.news();
        requireWanted(commit);
        if (plain != null && commit.seals.stream().anyMatch(SealedTask::sentAtOnce)) {
            plain.flush();
        }
        commit.seals.forEach(
                seal -> watcher.beforeWriting(seal.id(), seal.checkpoint().progress(), seal.changes()));
        requireUndisturbed(commit, member.doubted());
        requireWanted(commit);
        commit.seals.forEach(seal -> seal.changes().prepare());
        boolean wantsTransaction =
                commit.seals.isEmpty() || news.stream().anyMatch(seal -> plain == null || seal.keepsCheckpoint());
        try {
            return transaction != null && wantsTransaction && transactions.awaitOffered()
                    ? inTransaction(transaction, commit, member)
                    : withoutTransaction(commit);
        } catch (WriteRefusedException e) {
            if (!e.topic().equals(checkpoints.partition().topic())) {
                throw e;
            }
            checkpoints.doWithoutTopic(e);
            throw retry("A checkpoint was refused.", e);
        }
    }

    private static void requireWanted(Commit commit) {
        if (commit.abandoned) {
            throw aborted("The commit is given up.", new IllegalStateException("Its tasks are being dropped."));
        }
    }

    /**
     * The group checks a commit's generation, and not who owns the partitions. For example: this thread is given a task
     * in generation 5 and stalls. Generation 6 gives the task to another, which commits. In 7 this thread claims the
     * task again, and the group would accept work that was done on the state of 5.
     */
    private void requireUndisturbed(Commit commit, Set<TaskId> doubted) {
        for (SealedTask seal : commit.seals) {
            if (doubted.contains(seal.id()) && !isUndisturbed(seal)) {
                throw new RecoverableException(
                        RecoverableException.Kind.ABORTED,
                        "The thread has missed a generation of the group.",
                        new IllegalStateException("Another thread may have had task %s.".formatted(seal.id())));
            }
        }
    }

    private boolean isUndisturbed(SealedTask seal) {
        Set<TopicPartition> inputs = seal.checkpoint().progress().inputs().keySet();
        Map<TopicPartition, Long> ends = seal.checkpoint().changelogEnds();
        try {
            Map<TopicPartition, Optional<OffsetAndMetadata>> found = Futures.await(admin.stableOffsets(inputs));
            // One more offset is the marker of this thread's own last transaction.
            int marker = transactions.areLacking() ? 0 : 1;
            return found.keySet().containsAll(inputs)
                    && found.entrySet().stream()
                            .allMatch(input -> input.getValue()
                                    .map(OffsetAndMetadata::offset)
                                    .equals(Optional.ofNullable(
                                            seal.lastOffsets().get(input.getKey()))))
                    && Futures.await(admin.endOffsets(ends.keySet(), IsolationLevel.READ_UNCOMMITTED))
                            .entrySet()
                            .stream()
                            .allMatch(log -> log.getValue() <= ends.getOrDefault(log.getKey(), 0L) + marker);
        } catch (RetriableException e) {
            throw new RecoverableException(
                    RecoverableException.Kind.RETRY, "The group's offsets could not be read.", e);
        }
    }

    private Written inTransaction(TransactionalWriter writer, Commit commit, GroupState member) {
        try {
            writer.expectRecordsOf(commit.largestRecordBytes());
            writer.open(limits.timeoutMs(commit.bytes()));
        } catch (RuntimeException e) {
            throw isUnexplained(e) && limits.refused()
                    ? retry("The brokers allow no longer transaction.", e)
                    : judge(commit, e);
        }
        if (commit.seals.isEmpty()) {
            return new Written(Map.of(), true, 0);
        }
        long startMs = clock.getAsLong();
        Map<TopicPartition, Long> ends = new HashMap<>();
        Map<TaskId, TaskCheckpoint> written;
        try {
            writer.begin(offsets.of(commit, member.deletedTopics()), member.generation());
            sendRecords(writer, commit);
            List.copyOf(commit.deadLetters).forEach(record -> writer.sendSealed(record, null));
            commit.seals.forEach(seal -> seal.changes().forEach(record -> writer.sendSealed(record, null)));
            if (commit.seals.stream().anyMatch(seal -> !seal.changes().isEmpty())) {
                flush(writer, ends);
            }
            written = sendCheckpoints(writer, commit, ends);
        } catch (RuntimeException e) {
            boolean mayFit = limits.failed(commit.bytes(), clock.getAsLong() - startMs);
            writer.abort();
            if (writer.stopsCompressingAfter(e)) {
                throw retry("A compressed batch was refused.", e);
            }
            throw mayFit || !(e instanceof RecoverableException)
                    ? judge(commit, e)
                    : aborted("A transaction took longer than its time-out.", e);
        }
        try {
            writer.commit();
        } catch (RuntimeException e) {
            limits.failed(commit.bytes(), clock.getAsLong() - startMs);
            writer.abort();
            boolean refused = e instanceof TransactionsRefusedException
                    || (isUnexplained(e) && ++unexplainedEndings > MAX_UNEXPLAINED);
            boolean recoverable =
                    (refused && transactions.doWithout(Futures.rootOf(e))) || e instanceof RecoverableException;
            throw recoverable ? aborted("The outcome of a transaction is unknown.", e) : e;
        }
        unexplainedEndings = 0;
        limits.committed(commit.bytes(), clock.getAsLong() - startMs);
        publish(commit, written, ends);
        return new Written(written, true, ends.size() + 1);
    }

    /** Says what a failure means for a commit of which nothing has been committed. */
    private RuntimeException judge(Commit commit, RuntimeException failure) {
        if (isUnexplained(failure) && ++commit.unexplained <= MAX_UNEXPLAINED) {
            return failure;
        }
        if (!isUnexplained(failure) && !(failure instanceof TransactionsRefusedException)) {
            return failure;
        }
        Throwable cause = Objects.requireNonNull(failure.getCause());
        commit.unexplained = 0;
        return transactions.doWithout(cause)
                ? retry("The commit goes without a transaction.", new IllegalStateException(cause.toString()))
                : new TransactionsRefusedException(cause);
    }

    /** A crash between any two of these steps repeats work, and loses none. */
    private Written withoutTransaction(Commit commit) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        if (plain == null || commit.news().stream().noneMatch(SealedTask::keepsCheckpoint)) {
            return new Written(checkpointsAt(commit, ends), commit.news().isEmpty(), 0);
        }
        sendRecords(plain, commit);
        flush(plain, ends);
        Set<String> unflushed = new HashSet<>();
        commit.seals.forEach(seal -> seal.changes().forEachPut(record -> {
            // A deletion that has to keep its place must not overtake the puts of other stores either.
            if (record.value() == null && unflushed.stream().anyMatch(topic -> !topic.equals(record.topic()))) {
                flush(plain, ends);
                unflushed.clear();
            }
            unflushed.add(record.topic());
            send(plain, record, null);
        }));
        flush(plain, ends);
        commit.seals.forEach(seal -> seal.changes().forEachDeletion(record -> send(plain, record, null)));
        flush(plain, ends);
        Map<TaskId, TaskCheckpoint> written = sendCheckpoints(plain, commit, ends);
        publish(commit, written, ends);
        return new Written(written, false, 0);
    }

    private void send(
            Writer writer, ProducerRecord<byte[], byte[]> record, Outbox.@Nullable SendFailureHandler onFailure) {
        if (!(writer instanceof TransactionalWriter)) {
            session.require();
        }
        writer.sendSealed(record, onFailure);
    }

    private void sendRecords(Writer writer, Commit commit) {
        for (SealedTask seal : commit.seals) {
            BitSet skipped = (BitSet)
                    commit.skipped.getOrDefault(seal.id(), new BitSet()).clone();
            seal.records().forEach((index, record, handler) -> {
                if (!skipped.get(index)) {
                    send(
                            writer,
                            record,
                            handler != null && writer instanceof TransactionalWriter
                                    ? remembering(handler, commit, seal.id(), index)
                                    : handler);
                }
            });
        }
    }

    /** A refusal fails the whole transaction, so what the handler chooses must hold for the next attempt. */
    private Outbox.SendFailureHandler remembering(
            Outbox.SendFailureHandler handler, Commit commit, TaskId task, int index) {
        return (record, cause) -> {
            ProductionExceptionHandler.Response response = handler.onFailure(record, cause);
            commit.deadLetters.addAll(response.deadLetterQueueRecords());
            if (response.result() == ProductionExceptionHandler.Result.RESUME) {
                commit.skipped.computeIfAbsent(task, first -> new BitSet()).set(index);
            }
            return response;
        };
    }

    /** Outside exactly-once, dead letters are outputs like any other, and go out even if their commit fails. */
    void sendDeadLetters(Commit commit) {
        if (plain != null && !commit.deadLetters.isEmpty()) {
            for (var record = commit.deadLetters.poll(); record != null; record = commit.deadLetters.poll()) {
                send(plain, record, null);
            }
            plain.flush();
        }
    }

    private Map<TaskId, TaskCheckpoint> sendCheckpoints(Writer writer, Commit commit, Map<TopicPartition, Long> ends) {
        Map<TaskId, TaskCheckpoint> written = checkpointsAt(commit, ends);
        for (SealedTask seal : commit.news()) {
            if (seal.keepsCheckpoint() && checkpoints.usesTopic()) {
                sendCheckpoint(writer, checkpoints.recordOf(Objects.requireNonNull(written.get(seal.id()))));
            }
        }
        flush(writer, ends);
        return written;
    }

    /** Without a transaction all else is written by now, so failing the commit would count its input twice. */
    private void sendCheckpoint(Writer writer, ProducerRecord<byte[], byte[]> record) {
        if (writer instanceof TransactionalWriter) {
            writer.sendSealed(record, null);
        } else {
            session.require();
            writer.sendDispensable(record, checkpoints::doWithoutTopic);
        }
    }

    private static Map<TaskId, TaskCheckpoint> checkpointsAt(Commit commit, Map<TopicPartition, Long> ends) {
        Map<TaskId, TaskCheckpoint> all = new HashMap<>();
        for (SealedTask seal : commit.seals) {
            Map<TopicPartition, Long> own = new HashMap<>(seal.checkpoint().changelogEnds());
            own.replaceAll((changelog, before) -> Math.max(before, ends.getOrDefault(changelog, 0L)));
            all.put(seal.id(), seal.checkpoint().withChangelogEnds(own));
        }
        return all;
    }

    private static void flush(Writer writer, Map<TopicPartition, Long> ends) {
        writer.flush();
        ends.putAll(writer.takeEnds());
    }

    private void publish(Commit commit, Map<TaskId, TaskCheckpoint> written, Map<TopicPartition, Long> ends) {
        Long end = ends.get(checkpoints.partition());
        if (end != null) {
            commit.news().forEach(seal -> checkpoints.committed(Objects.requireNonNull(written.get(seal.id())), end));
        }
    }

    private static boolean isUnexplained(RuntimeException failure) {
        return failure instanceof RecoverableException recoverable
                && recoverable.kind() == RecoverableException.Kind.UNEXPLAINED;
    }

    private static RecoverableException retry(String message, Throwable cause) {
        return new RecoverableException(RecoverableException.Kind.RETRY, message, cause);
    }

    private static RecoverableException aborted(String message, Throwable cause) {
        return new RecoverableException(RecoverableException.Kind.ABORTED, message, cause);
    }

    /** Forgets the failures of plain sends, once the tasks that made them are gone. */
    void forgetFailures() {
        if (plain != null) {
            plain.abort();
        }
    }

    @Override
    public void close() {
        Closing.each(Stream.of(transaction, plain).filter(Objects::nonNull).toList(), Writer::close);
    }
}
