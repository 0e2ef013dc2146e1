package io.millrace.runtime.commit;

import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.plan.Plan;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.restore.RestorePlan;
import io.millrace.runtime.restore.Restorer;
import io.millrace.state.LogPosition;
import io.millrace.task.Seal;
import io.millrace.task.Task;
import io.millrace.time.TimeFlow;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A task with its outbox, and what Kafka has of it. For its processing thread; any thread may read the offsets. */
public final class CommittingTask {
    public final Task task;
    public final OpenStores stores;

    /** What the group has, for the inputs that have an offset. */
    public final Map<TopicPartition, Long> committedOffsets = new ConcurrentHashMap<>();

    private final TaskOutbox outbox;
    private final boolean keepsCheckpoint;
    private final Map<String, Integer> partitionCounts;
    private final long topicIds;

    private Map<TopicPartition, Long> changelogEnds = new HashMap<>();

    /** Null until it has committed, unless it resumed from just what Kafka has. */
    private @Nullable TaskProgress committed;

    /** Whether the point from which it resumed has yet to be recorded, as after an upgrade or an operator's command. */
    private boolean owesCheckpoint;

    /** Processors may write to stores as they start. */
    private boolean everSealed;

    private boolean inFlight;

    /** Whether the thread has missed a generation of the group since this task last committed. */
    boolean doubted;

    CommittingTask(
            Restorer.Ready ready,
            Plan plan,
            TimeFlow flow,
            TaskProgress from,
            Map<String, Integer> partitionCounts,
            TaskOutbox outbox,
            long nowMs) {
        RestorePlan restored = ready.plan();
        this.stores = ready.stores();
        this.outbox = outbox;
        this.keepsCheckpoint = plan.keepsCheckpoints(stores.stores.subtopology());
        this.partitionCounts = partitionCounts;
        this.topicIds = restored.topicIds();

        this.committed = restored.resume().recorded() ? restored.resume().progress() : null;
        this.owesCheckpoint = keepsCheckpoint && !restored.resume().recorded();
        committedOffsets.putAll(restored.groupOffsets());
        restored.spans().forEach((log, span) -> {
            if (stores.writes(log)) {
                changelogEnds.put(log, span.end());
            }
        });
        this.task = Task.start(stores.stores, flow, ready.inputs(), from, outbox, nowMs);
    }

    public boolean hasWork() {
        return !everSealed || task.hasUnsealedWork();
    }

    /** How many records only its commit will pass on. */
    public int waitingRecords() {
        return outbox.waitingRecords();
    }

    long unsealedLogBytes() {
        return stores.stores.state().unsealedLogBytes();
    }

    /** Whether nothing of it may run until its commit is over. */
    public boolean isSuspended() {
        return inFlight && !stores.stores.state().isWritableDuringCommit();
    }

    /** Whether it should take no more input until a commit has freed memory. */
    public boolean isShortOfMemory() {
        return outbox.isFull() || (task.needsCommit() && (inFlight || hasWork()));
    }

    SealedTask seal() {
        boolean hadWork = task.hasUnsealedWork();
        Seal seal = task.seal();
        RecordBuffer records = outbox.takeWaiting();
        boolean isNews = owesCheckpoint
                || records.count() > 0
                || !seal.changes().isEmpty()
                || (hadWork && !seal.progress().equals(committed));
        everSealed = true;
        inFlight = true;
        return new SealedTask(
                stores.id,
                new TaskCheckpoint(seal.progress(), changelogEnds, partitionCounts, topicIds),
                records,
                seal.changes(),
                keepsCheckpoint,
                isNews && !seal.progress().inputs().isEmpty(),
                outbox.takeSentAtOnce(),
                Map.copyOf(committedOffsets));
    }

    /** @param written the seal's checkpoint, with the ends that the changelogs have now */
    void confirm(SealedTask seal, TaskCheckpoint written, long nowMs) {
        Map<TopicPartition, Long> offsets = written.progress().offsets();
        if (seal.isNews()) {
            committed = written.progress();
            committedOffsets.putAll(offsets);
            changelogEnds = written.changelogEnds();
            owesCheckpoint = false;
        }
        Map<TopicPartition, LogPosition> reached = new HashMap<>();
        for (TopicPartition log : stores.logs.keySet()) {
            long end = Objects.requireNonNull((stores.writes(log) ? changelogEnds : offsets).get(log));
            reached.put(
                    log,
                    new LogPosition(
                            end,
                            Objects.requireNonNull(stores.positions.get(log)).topicId(),
                            nowMs));
        }
        task.confirm(reached);
        stores.positions.putAll(reached);
        inFlight = false;
        outbox.committed();
    }

    /** Lets go of the records that it has not committed. */
    public void discardOutput() {
        outbox.takeWaiting().close();
    }
}
