package io.millrace.runtime.worker;

import io.millrace.kafka.Fetched;
import io.millrace.kafka.GroupReader;
import io.millrace.plan.Subtopology;
import io.millrace.runtime.Shared;
import io.millrace.runtime.query.Hosts;
import io.millrace.runtime.restore.ChangelogWatch;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.restore.Restorer;
import io.millrace.runtime.topics.InputGrowth;
import io.millrace.state.LogPosition;
import io.millrace.state.query.StoreSource;
import io.millrace.task.CommitMetadata;
import io.millrace.task.Outbox;
import io.millrace.task.Task;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.TaskMetadata;
import org.jspecify.annotations.Nullable;

/** A task that is being fed: its back-pressure, its batch size, and what it has committed. */
public final class RunningTask {
    /** Large enough that reading the clock does not show, and small enough that a sudden slow spell is soon noticed. */
    private static final int MAX_BATCH = 128;

    private static final long BATCH_MS = 10;
    private static final long NOT_IDLE = -1;

    public final Task task;
    public final OpenStores stores;
    public final ChangelogWatch changelogs;
    /** How many tasks its sub-topology had when it started. */
    public final int siblings;
    /** Whether watermarks wait for its commits, and it may commit for their sake. A commit empties caches, so a chosen interval forbids that. */
    final boolean awaited;

    /** Null unless it feeds a watermark from input topics. */
    final @Nullable Pace pace;

    /** The last offset in Kafka, for the inputs that have one. */
    public final Map<TopicPartition, OffsetAndMetadata> committed = new ConcurrentHashMap<>();

    /** How far each input has been fetched. */
    public final Map<TopicPartition, Long> positions = new ConcurrentHashMap<>();

    private final List<TopicPartition> inputs;
    private final GroupReader reader;
    private final Set<TopicPartition> paused = new HashSet<>();
    private final Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
    private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
    private volatile long idleSinceMs;
    private int batch = 1;
    private boolean caughtUp;
    /** Processors may write to stores as they start. */
    private boolean everSealed;

    RunningTask(Restorer.Ready ready, Shared shared, GroupReader reader, Outbox outbox, long nowMs) {
        this.stores = ready.stores();
        this.changelogs = ready.changelogs();
        this.inputs = List.copyOf(ready.inputs());
        this.reader = reader;
        this.siblings = Hosts.inputsOf(
                        shared.plan,
                        stores.stores.subtopology(),
                        Objects.requireNonNull(shared.decision).partitionCounts())
                .values()
                .stream()
                .reduce(0, Math::max);
        this.idleSinceMs = nowMs;
        Map<TopicPartition, OffsetAndMetadata> settled = new HashMap<>();
        for (TopicPartition input : inputs) {
            ready.bearings().committedAt(input).ifPresent(offset -> committed.put(input, offset));
            OffsetAndMetadata start = ready.bearings()
                    .committedAt(input)
                    .orElseGet(() -> new OffsetAndMetadata(
                            Objects.requireNonNull(ready.bearings().resets().get(input))));
            reader.seek(input, start);
            starts.put(input, start);
            positions.put(input, start.offset());
            if (committed.containsKey(input) || !shared.resets.moves(input)) {
                settled.put(input, start);
            }
        }
        this.task = Task.start(stores.stores, shared.timeFlow, inputs, settled, outbox, nowMs);
        Subtopology subtopology = stores.stores.subtopology();
        this.awaited = shared.timeFlow.awaits(subtopology)
                && (subtopology.stores().isEmpty() || !shared.settings.commitIntervalIsSet());
        boolean feeds = subtopology.nodes().stream()
                .anyMatch(node -> shared.timeFlow.watchesSink(node.spec().name()));
        this.pace =
                feeds && inputs.stream().noneMatch(input -> shared.plan.isInternal(input.topic())) ? new Pace() : null;
        if (InputGrowth.needsTaskCount(stores.stores.subtopology())) {
            task.commitWith(CommitMetadata.TASK_COUNT, siblings);
        }
        // To the task these look like progress, so it commits them.
        starts.forEach((input, start) -> {
            if (!settled.containsKey(input)) {
                task.add(input, List.of(), start);
            }
        });
        reader.resume(inputs);
        stores.role = StoreSource.Role.ACTIVE;
        stores.warm = true;
    }

    public List<TopicPartition> inputs() {
        return inputs;
    }

    /** Where the next owner would start, were this one to crash now. */
    public OffsetAndMetadata resumesAt(TopicPartition input) {
        return Objects.requireNonNull(committed.getOrDefault(input, starts.get(input)));
    }

    void add(Fetched fetched) {
        task.add(fetched.partition(), fetched.records(), fetched.next());
        positions.put(fetched.partition(), fetched.next().offset());
    }

    /** Tells a task that merges several inputs which of them have more to come. */
    void reportLags() {
        if (inputs.size() > 1) {
            inputs.forEach(input -> task.reportLag(input, reader.lag(input)));
        }
    }

    int processBatch(long nowMs) {
        if (isShortOfMemory()) {
            return 0;
        }
        int processed = task.process(nowMs, batch);
        if (pace != null && processed > 0) {
            pace.processed(processed, task.eventTimeMs(), nowMs);
        }
        boolean waits = processed == 0 || !task.hasRecords();
        if (processed > 0 || idleSinceMs == NOT_IDLE) {
            idleSinceMs = waits ? nowMs : NOT_IDLE;
        }
        return processed;
    }

    void adaptBatch(int processed, long tookMs) {
        if (tookMs > BATCH_MS) {
            batch = (int) Math.max(1, processed * BATCH_MS / tookMs);
        } else if (processed == batch && tookMs <= BATCH_MS / 2) {
            batch = Math.min(MAX_BATCH, 2 * batch);
        }
    }

    /** Stops fetching the inputs whose queues are full, and goes on with those that have room again. */
    void regulate() {
        for (TopicPartition input : inputs) {
            if (task.isFull(input)) {
                if (paused.add(input)) {
                    reader.pause(List.of(input));
                }
            } else if (!paused.isEmpty() && paused.remove(input)) {
                reader.resume(List.of(input));
            }
        }
    }

    /** Whether, at some moment since the last commit, it had processed all that the brokers had. */
    boolean hasCaughtUp() {
        caughtUp = caughtUp
                || (!task.hasRecords()
                        && inputs.stream().allMatch(input -> reader.lag(input).orElse(1) <= 0));
        return caughtUp;
    }

    /** Whether it has records to process, fetched or not. */
    boolean hasBacklog() {
        return task.hasRecords()
                || inputs.stream().anyMatch(input -> reader.lag(input).orElse(0) > 0);
    }

    boolean hasWork() {
        return !everSealed || task.hasUncommittedWork();
    }

    boolean wantsCommit() {
        return task.isCommitRequested() || isShortOfMemory();
    }

    private boolean isShortOfMemory() {
        return task.needsCommit() && hasWork();
    }

    public void confirm(Map<TopicPartition, LogPosition> checkpoints) {
        task.confirm(checkpoints);
        stores.checkpoints.putAll(checkpoints);
        everSealed = true;
        caughtUp = false;
        positions.forEach((input, position) -> reader.lag(input).ifPresent(lag -> ends.put(input, position + lag)));
    }

    /** For any thread. */
    TaskMetadata describe() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        committed.forEach((input, offset) -> offsets.put(input, offset.offset()));
        long sinceMs = idleSinceMs;
        return TaskView.of(
                stores.id,
                Set.copyOf(inputs),
                offsets,
                ends,
                sinceMs == NOT_IDLE ? Optional.empty() : Optional.of(sinceMs));
    }
}
