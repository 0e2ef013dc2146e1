package io.millrace.runtime.commit;

import io.millrace.kafka.GroupReader;
import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.Writer;
import io.millrace.runtime.Shared;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.restore.StrayLookout;
import io.millrace.runtime.worker.RunningTask;
import io.millrace.state.LogPosition;
import io.millrace.task.Seal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits the tasks of one thread together, and afterwards trims the repartition topics that they have read. */
public final class Committer {
    private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
    /** Well below any session time-out, and above what a small commit takes. */
    private static final long PROOF_LIFE_MS = 250;

    /** Replaced together with this, so that no answer from before the tasks were dropped is held against them. */
    public final StrayLookout strays;

    private final Shared shared;
    private final GroupReader reader;
    private final Writer writer;
    private final Map<TopicPartition, Long> purgeable = new HashMap<>();
    /** The inputs whose last commit is an announcement. */
    private final Set<TopicPartition> announced = new HashSet<>();

    private long purgedAtMs;
    private long provedAtMs;
    private boolean torn;

    public Committer(Shared shared, GroupReader reader, Writer writer, long nowMs) {
        this.shared = shared;
        this.reader = reader;
        this.writer = writer;
        this.strays = new StrayLookout(shared.admin);
        this.purgedAtMs = nowMs;
    }

    /** Whether changes were taken from the stores and did not all reach the writer, so that no later commit can cover them. */
    public boolean isTorn() {
        return torn;
    }

    /**
     * Commits, or throws and confirms nothing.
     *
     * @param tasks at least all that have uncommitted work
     * @return whether Kafka had to be asked
     */
    public boolean commit(List<RunningTask> tasks, long nowMs) {
        writer.check();
        shared.growth.requireNone(tasks, partitionCounts());
        if (!shared.settings.exactlyOnce()) {
            proveOwnership(tasks);
        }
        torn = true;
        List<Seal> seals = tasks.stream().map(running -> running.task.seal()).toList();
        Map<TopicPartition, OffsetAndMetadata> sealed = new HashMap<>();
        seals.forEach(seal -> sealed.putAll(seal.offsets()));

        // Without a transaction, a crash between any two of these steps repeats work but loses none.
        awaitSends();
        sendChangelogs(tasks, seals);
        if (!shared.settings.exactlyOnce()) {
            tasks.forEach(running -> running.changelogs.follow(writer, nowMs));
        }
        torn = false;

        Map<TopicPartition, OffsetAndMetadata> offsets = offsetsToCommit(tasks, sealed, nowMs);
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
            running.changelogs.follow(writer, nowMs);
            running.confirm(checkpoints(running, sealed, nowMs));
        }
        torn = false;
        return needed;
    }

    private void sendChangelogs(List<RunningTask> tasks, List<Seal> seals) {
        if (tasks.stream().anyMatch(running -> running.changelogs.hasCorrections())) {
            sendStage(
                    tasks,
                    () -> tasks.forEach(
                            running -> running.changelogs.takeCorrections().forEach(writer::sendChangelog)));
        }
        sendStage(tasks, () -> seals.forEach(seal -> seal.changes().forEachPut(writer::sendChangelog)));
        sendStage(tasks, () -> seals.forEach(seal -> seal.changes().forEachDeletion(writer::sendChangelog)));
    }

    private void sendStage(List<RunningTask> tasks, Runnable send) {
        renewOwnership(tasks);
        send.run();
        awaitSends();
    }

    /**
     * Nothing fences a changelog that is written without a transaction. Committing the last offsets again shows that the
     * group still counts this thread as a member, and warns the next owner in case it stalls afterwards.
     */
    private void proveOwnership(List<RunningTask> tasks) {
        provedAtMs = shared.clock.getAsLong();
        Map<TopicPartition, OffsetAndMetadata> announcement = new HashMap<>();
        for (RunningTask running : tasks) {
            if (running.changelogs.writesChangelogs() && hasNews(running)) {
                running.inputs().stream()
                        .filter(input -> reader.isSubscribed(input.topic()))
                        .forEach(input -> announcement.put(
                                input, running.changelogs.announcing(running.resumesAt(input), provedAtMs)));
            }
        }
        if (!announcement.isEmpty()) {
            reader.commit(announcement);
            announced.addAll(announcement.keySet());
        }
    }

    private boolean hasNews(RunningTask running) {
        return running.task.hasUncommittedWork()
                || running.changelogs.hasCorrections()
                || running.stores.stores.state().hasUncommittedWrites()
                || running.inputs().stream().anyMatch(announced::contains);
    }

    /** The wait for sends is the longest part of a commit, and so where a stall most likely falls. */
    private void renewOwnership(List<RunningTask> tasks) {
        if (!shared.settings.exactlyOnce() && Math.abs(shared.clock.getAsLong() - provedAtMs) > PROOF_LIFE_MS) {
            try {
                proveOwnership(tasks);
            } catch (RecoverableException e) {
                // The changes have left the stores, so no later commit could make up for this one.
                throw new RecoverableException(
                        RecoverableException.Kind.ABORTED,
                        "The group did not confirm that the tasks are still this thread's.",
                        e);
            }
        }
    }

    private Map<String, Integer> partitionCounts() {
        return Objects.requireNonNull(shared.decision).partitionCounts();
    }

    private void awaitSends() {
        if (!shared.settings.exactlyOnce()) {
            writer.flush();
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> offsetsToCommit(
            List<RunningTask> tasks, Map<TopicPartition, OffsetAndMetadata> sealed, long nowMs) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (RunningTask running : tasks) {
            for (TopicPartition input : running.inputs()) {
                OffsetAndMetadata own = sealed.get(input);
                OffsetAndMetadata offset = own == null
                        ? null
                        : running.changelogs.concluding(
                                shared.growth.stamp(running, input, own, partitionCounts()), nowMs);
                // Only its offsets let the group fence a transaction, and make the next owner wait for its outcome.
                boolean wanted = writer.isInTransaction()
                        || announced.contains(input)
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
        announced.remove(input);
        if (shared.plan.repartitionTopics().containsKey(input.topic())) {
            purgeable.put(input, offset.offset());
        }
    }

    private Map<TopicPartition, LogPosition> checkpoints(
            RunningTask running, Map<TopicPartition, OffsetAndMetadata> sealed, long nowMs) {
        OpenStores stores = running.stores;
        Map<TopicPartition, LogPosition> reached = new HashMap<>();
        for (TopicPartition log : stores.logs.keySet()) {
            LogPosition last = Objects.requireNonNull(stores.checkpoints.get(log));
            long end = stores.writes(log)
                    ? running.changelogs.endOf(log)
                    : Objects.requireNonNull(sealed.get(log)).offset();
            reached.put(log, new LogPosition(end, last.topicId(), nowMs));
        }
        return reached;
    }

    public void purgeIfDue(long nowMs) {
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
