package io.millrace.runtime;

import io.millrace.kafka.GroupReader;
import io.millrace.kafka.Setback;
import io.millrace.kafka.Writer;
import io.millrace.state.Checkpoint;
import io.millrace.task.Seal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits the tasks of one thread together, and afterwards trims the repartition topics that they have read. */
final class Committer {
    private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
    /** Well below any session time-out, and above what a small commit takes. */
    private static final long PROOF_LIFE_MS = 250;

    private final Shared shared;
    private final GroupReader reader;
    private final Writer writer;
    private final Map<TopicPartition, Long> purgeable = new HashMap<>();
    private long purgedAtMs;
    private long provedAtMs;
    private boolean torn;

    Committer(Shared shared, GroupReader reader, Writer writer, long nowMs) {
        this.shared = shared;
        this.reader = reader;
        this.writer = writer;
        this.purgedAtMs = nowMs;
    }

    /** Whether changes were taken from the stores and did not all reach the writer, so that no later commit can cover them. */
    boolean isTorn() {
        return torn;
    }

    /**
     * Commits, or throws and confirms nothing.
     *
     * @param tasks at least all that have uncommitted work
     * @return whether Kafka had to be asked
     */
    boolean commit(List<RunningTask> tasks, long nowMs) {
        writer.check();
        shared.growth.requireNone(tasks);
        if (!shared.settings.exactlyOnce()) {
            proveOwnership(tasks);
        }
        torn = true;
        List<Seal> seals = tasks.stream().map(running -> running.task.seal()).toList();
        Map<TopicPartition, OffsetAndMetadata> sealed = new HashMap<>();
        seals.forEach(seal -> sealed.putAll(seal.offsets()));

        // Without a transaction, a crash between any two of these steps repeats work but loses none.
        awaitSends();
        renewOwnership(tasks);
        seals.forEach(seal -> seal.changes().forEachPut(writer::sendChangelog));
        awaitSends();
        renewOwnership(tasks);
        seals.forEach(seal -> seal.changes().forEachDelete(writer::sendChangelog));
        awaitSends();
        torn = false;

        Map<TopicPartition, OffsetAndMetadata> offsets = offsetsToCommit(tasks, sealed);
        boolean needed = !offsets.isEmpty() || writer.isInTransaction();
        if (needed && shared.settings.exactlyOnce()) {
            writer.commit(offsets, reader.generation());
        } else if (needed) {
            reader.commit(offsets);
        }

        torn = true;
        for (RunningTask running : tasks) {
            running.inputs().stream()
                    .filter(offsets::containsKey)
                    .forEach(input -> noteCommitted(running, input, Objects.requireNonNull(offsets.get(input))));
            running.confirm(checkpoints(running.stores, sealed, nowMs));
        }
        torn = false;
        return needed;
    }

    /**
     * Nothing fences a changelog that is written without a transaction, so a thread that was expelled during a stall
     * would overwrite its successor's rows with older ones. Committing an offset that is committed already shows first
     * that the group still counts it as a member.
     */
    private void proveOwnership(List<RunningTask> tasks) {
        provedAtMs = shared.clock.getAsLong();
        for (RunningTask running : tasks) {
            if (running.task.hasUncommittedWork() && !running.stores.logs.isEmpty()) {
                for (TopicPartition input : running.inputs()) {
                    if (reader.isSubscribed(input.topic())) {
                        reader.commit(Map.of(input, running.resumesAt(input)));
                        return;
                    }
                }
            }
        }
    }

    /** The wait for sends is the longest part of a commit, and so where a stall most likely falls. */
    private void renewOwnership(List<RunningTask> tasks) {
        if (!shared.settings.exactlyOnce() && Math.abs(shared.clock.getAsLong() - provedAtMs) > PROOF_LIFE_MS) {
            try {
                proveOwnership(tasks);
            } catch (Setback e) {
                // The changes have left the stores, so no later commit could make up for this one.
                throw new Setback(
                        Setback.Kind.ABORTED, "The group did not confirm that the tasks are still this thread's.", e);
            }
        }
    }

    private void awaitSends() {
        if (!shared.settings.exactlyOnce()) {
            writer.flush();
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> offsetsToCommit(
            List<RunningTask> tasks, Map<TopicPartition, OffsetAndMetadata> sealed) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (RunningTask running : tasks) {
            for (TopicPartition input : running.inputs()) {
                OffsetAndMetadata offset = sealed.get(input);
                // Only its offsets let the group fence a transaction, and make the next owner wait for its outcome.
                boolean wanted = writer.isInTransaction()
                        || (running.task.hasUncommittedWork() && !Objects.equals(offset, running.committed.get(input)));
                if (offset != null && wanted && reader.isSubscribed(input.topic())) {
                    offsets.put(input, offset);
                }
            }
        }
        return offsets;
    }

    private void noteCommitted(RunningTask running, TopicPartition input, OffsetAndMetadata offset) {
        running.committed.put(input, offset);
        if (shared.plan.repartitionTopics().containsKey(input.topic())) {
            purgeable.put(input, offset.offset());
        }
    }

    private Map<TopicPartition, Checkpoint> checkpoints(
            OpenStores stores, Map<TopicPartition, OffsetAndMetadata> sealed, long nowMs) {
        Map<TopicPartition, Checkpoint> reached = new HashMap<>();
        for (TopicPartition log : stores.logs.keySet()) {
            Checkpoint last = Objects.requireNonNull(stores.checkpoints.get(log));
            long end = stores.writes(log)
                    ? writer.takeChangelogEnd(log)
                    : Objects.requireNonNull(sealed.get(log)).offset();
            reached.put(log, new Checkpoint(end < 0 ? last.nextOffset() : end, last.topicId(), nowMs));
        }
        return reached;
    }

    void purgeIfDue(long nowMs) {
        if (!purgeable.isEmpty() && nowMs - purgedAtMs >= shared.settings.purgeIntervalMs()) {
            purgedAtMs = nowMs;
            Set<TopicPartition> partitions = Set.copyOf(purgeable.keySet());
            var unused = shared.admin.purge(Map.copyOf(purgeable)).whenComplete((done, failure) -> {
                if (failure != null) {
                    LOG.warn(
                            "Processed records of {} were not deleted, and will be after a later commit. Cause: {}",
                            partitions,
                            failure.toString());
                }
            });
            purgeable.clear();
        }
    }
}
