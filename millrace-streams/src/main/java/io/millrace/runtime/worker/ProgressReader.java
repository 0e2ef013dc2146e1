package io.millrace.runtime.worker;

import io.millrace.checkpoint.CommitMetadata;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.runtime.commit.CheckpointStore;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads for the {@link TimeWatch} how far the tasks of some partitions have committed, and where those end. */
final class ProgressReader {
    /** An instance of the first release, or one that may not use the topic, has its checkpoints with its offsets. */
    private static final long OFFSETS_MS = 10_000;

    private static final long PATIENCE_MS = 100;

    record Reading(Map<TopicPartition, TaskProgress> progress, Map<TopicPartition, Long> ends) {}

    private final ClusterAdmin admin;
    private final CheckpointStore checkpoints;
    private final List<TopicPartition> partitions;

    /** Those of the partitions that the application does not write. */
    private final List<TopicPartition> inputs;

    private final BooleanSupplier outdated;

    /** Those whose offsets a tool may have set, and whose tasks are not known to have committed since. */
    private Set<TopicPartition> moved;

    private Map<TopicPartition, TaskProgress> before = Map.of();
    private Map<TopicPartition, OffsetAndMetadata> offsets = Map.of();

    /** A checkpoint that is still behind these is not on its way: without transactions, a former owner can overwrite it. */
    private Map<TopicPartition, OffsetAndMetadata> earlierOffsets = Map.of();

    private long offsetsAtMs;
    private long checkpointsEnd;

    /** Where the checkpoints ended after the offsets were read, or -1 once they have been read that far. */
    private long awaitedEnd = -1;

    /** @param outdated whether the topics have changed since */
    ProgressReader(
            ClusterAdmin admin,
            CheckpointStore checkpoints,
            List<TopicPartition> partitions,
            List<TopicPartition> inputs,
            BooleanSupplier outdated) {
        this.admin = admin;
        this.checkpoints = checkpoints;
        this.partitions = partitions;
        this.inputs = inputs;
        this.outdated = outdated;
        this.moved = Set.copyOf(partitions);
    }

    /** Whether tasks downstream are waiting to hear if there is a replay. */
    boolean isUndecided() {
        return !moved.isEmpty();
    }

    /**
     * The ends come second, so they cover all that was written before the checkpoints. They are high watermarks, since
     * the last stable offset hides what was committed behind another writer's open transaction.
     *
     * @param remote whether other processes run some of the tasks
     */
    Reading read(long nowMs, boolean remote) {
        boolean usesTopic = checkpoints.usesTopic();
        catchUp(nowMs, usesTopic, remote);
        Map<TopicPartition, TaskProgress> progress = new HashMap<>();
        checkpoints.known(partitions).forEach((input, checkpoint) -> progress.put(input, checkpoint.progress()));
        offsets.forEach((input, commit) -> CommitMetadata.progressIn(
                        input, commit, usesTopic && !commit.equals(earlierOffsets.get(input)))
                .ifPresent(carried -> progress.merge(
                        input,
                        carried,
                        (logged, other) ->
                                usesTopic && offsetIn(logged, input) >= offsetIn(other, input) ? logged : other)));
        moved.forEach(input -> progress.put(input, TaskProgress.MOVED));
        Set<TopicPartition> asked = new LinkedHashSet<>(partitions);
        if (usesTopic) {
            asked.add(checkpoints.partition());
        }
        Map<TopicPartition, Long> ends = endsOf(asked, IsolationLevel.READ_UNCOMMITTED);
        checkpointsEnd = Objects.requireNonNullElse(ends.remove(checkpoints.partition()), 0L);
        endAtOpenTransactions(progress, ends);
        before = progress;
        return new Reading(progress, ends);
    }

    /** An offset that a task has committed clears its partition only once the checkpoint of that commit is known too. */
    private void catchUp(long nowMs, boolean usesTopic, boolean remote) {
        boolean due = Math.abs(nowMs - offsetsAtMs) >= OFFSETS_MS;
        if (awaitedEnd < 0 && (due || isUndecided() || !usesTopic)) {
            Map<TopicPartition, OffsetAndMetadata> found = new HashMap<>();
            Futures.await(admin.committedOffsets(partitions))
                    .forEach((input, commit) -> commit.ifPresent(present -> found.put(input, present)));
            awaitedEnd = isUndecided() ? Futures.await(checkpoints.lookUpEnd(IsolationLevel.READ_UNCOMMITTED)) : 0;
            earlierOffsets = due ? offsets : earlierOffsets;
            offsetsAtMs = due ? nowMs : offsetsAtMs;
            offsets = found;
        }
        if (awaitedEnd == 0
                || (awaitedEnd > 0
                        && checkpoints.tryRead(partitions, awaitedEnd).isPresent())) {
            awaitedEnd = -1;
            moved = offsets.entrySet().stream()
                    .filter(commit -> !CommitMetadata.isFromEngine(commit.getValue()))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
        }
        if (remote && !isUndecided()) {
            checkpoints.tryRead(partitions, checkpointsEnd);
        }
    }

    /** An input whose reader has not moved may be stuck at someone else's open transaction. What lies behind that is no backlog yet. */
    private void endAtOpenTransactions(Map<TopicPartition, TaskProgress> progress, Map<TopicPartition, Long> ends) {

        Map<TopicPartition, Long> stuck = new HashMap<>();
        for (TopicPartition input : inputs) {
            long offset = offsetIn(progress.getOrDefault(input, TaskProgress.NONE), input);
            if (offset >= 0
                    && offset < ends.getOrDefault(input, 0L)
                    && offset == offsetIn(before.getOrDefault(input, TaskProgress.NONE), input)) {
                stuck.put(input, offset);
            }
        }
        if (!stuck.isEmpty()) {
            endsOf(stuck.keySet(), IsolationLevel.READ_COMMITTED).forEach((input, stable) -> {
                if (stable.equals(stuck.get(input))) {
                    ends.put(input, stable);
                }
            });
        }
    }

    private Map<TopicPartition, Long> endsOf(Set<TopicPartition> asked, IsolationLevel isolation) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.endOffsetOfEach(asked, isolation).forEach((partition, end) -> ends.put(partition, await(end)));
        return ends;
    }

    /** The client asks for a deleted topic until it times out. The group may know sooner that it has gone. */
    private <T> T await(Future<T> answer) {
        while (!Futures.isDoneWithin(answer, PATIENCE_MS)) {
            if (outdated.getAsBoolean()) {
                throw new TimeoutException("The topics have changed.");
            }
        }
        return Futures.await(answer);
    }

    private static long offsetIn(TaskProgress progress, TopicPartition input) {
        return progress.offsets().getOrDefault(input, -1L);
    }
}
