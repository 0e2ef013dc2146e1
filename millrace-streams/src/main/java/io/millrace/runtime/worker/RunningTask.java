package io.millrace.runtime.worker;

import io.millrace.kafka.Fetched;
import io.millrace.kafka.GroupReader;
import io.millrace.runtime.commit.CommittingTask;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.restore.Restorer;
import io.millrace.state.query.StoreSource;
import io.millrace.task.Task;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.TaskMetadata;
import org.jspecify.annotations.Nullable;

/** A task that is being fed: its back-pressure, its batch size, and whether it has caught up. */
public final class RunningTask {
    /** Large enough that reading the clock does not show, and small enough that a sudden slow spell is soon noticed. */
    private static final int MAX_BATCH = 128;

    private static final long BATCH_MS = 10;
    private static final long NOT_IDLE = -1;

    public final Task task;
    public final OpenStores stores;

    /** The offsets of the inputs' next records, added up, as of the last turn. For any thread. */
    public volatile long processedOffsets;

    /** How far each input has been fetched. */
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    final CommittingTask committing;

    /** Whether watermarks wait for its commits, and it may commit for their sake. A commit empties caches, so a chosen interval forbids that. */
    final boolean awaited;

    /** Null unless it feeds a watermark from input topics. */
    final @Nullable Pace pace;

    long sealedAtMs;
    long unsealedRecords;

    private final List<TopicPartition> inputs;
    private final GroupReader reader;
    private final Map<TopicPartition, QueuedBytes> queued = new HashMap<>();
    private final Set<TopicPartition> paused = new HashSet<>();
    private final Set<TopicPartition> resetting = new HashSet<>();
    private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
    private volatile long idleSinceMs;
    private int batch = 1;
    private boolean caughtUp;

    /** Whether it is still doing again what an aborted transaction had done. */
    private boolean repeatsAbortedWork;

    /** @param chosenStarts those that a reset policy chose, and that must be committed lest it choose later ones */
    RunningTask(
            CommittingTask committing,
            Restorer.Ready ready,
            Map<TopicPartition, Long> chosenStarts,
            GroupReader reader,
            boolean awaited,
            boolean paced,
            long nowMs) {
        this.committing = committing;
        this.task = committing.task;
        this.stores = committing.stores;
        this.inputs = List.copyOf(ready.inputs());
        this.reader = reader;
        this.awaited = awaited;
        this.pace = paced ? new Pace() : null;
        this.idleSinceMs = nowMs;
        this.sealedAtMs = nowMs;
        // Kafka Streams restores aborted records too, unless told otherwise. Each must be overwritten, if only by a
        // tombstone.
        this.repeatsAbortedWork = ready.plan().followsAbort();
        stores.stores.state().logEveryDeletion(repeatsAbortedWork);
        ready.plan()
                .resume()
                .progress()
                .orStartingAt(ready.plan().resets())
                .inputs()
                .forEach((input, start) -> {
                    reader.seek(input, start.toOffset());
                    positions.put(input, start.offset());
                });
        // To the task these look like progress, so it commits them.
        chosenStarts.forEach((input, offset) -> task.add(input, List.of(), new OffsetAndMetadata(offset)));
        reader.resume(inputs);
        stores.role = StoreSource.Role.ACTIVE;
        stores.warm = true;
        publishProgress();
    }

    private void publishProgress() {
        long offsets = 0;
        for (TopicPartition input : inputs) {
            offsets += positions.getOrDefault(input, 0L) - task.buffered(input);
        }
        processedOffsets = offsets;
    }

    public List<TopicPartition> inputs() {
        return inputs;
    }

    void add(Fetched fetched) {
        queued.computeIfAbsent(fetched.partition(), input -> new QueuedBytes())
                .add(fetched.records().size(), fetched.bytes());
        task.add(fetched.partition(), fetched.records(), fetched.next());
        positions.put(fetched.partition(), fetched.next().offset());
    }

    /** Stops fetching an input that has lost its position, until {@link #resumeAt}. */
    void suspend(TopicPartition input) {
        resetting.add(input);
        paused.add(input);
        reader.pause(List.of(input));
        // Otherwise the consumer would report a truncated log at every poll.
        reader.seek(input, new OffsetAndMetadata(0));
    }

    void resumeAt(TopicPartition input, long offset) {
        resetting.remove(input);
        reader.seek(input, new OffsetAndMetadata(offset));
        // No record may follow. Until this is committed, the partition seems to have a backlog.
        add(new Fetched(input, List.of(), new OffsetAndMetadata(offset)));
    }

    /** Tells the task which of its inputs have more to come. */
    void reportLags() {
        inputs.forEach(input -> task.reportLag(input, reader.lag(input)));
    }

    /** Whether it takes no input until a commit is over. */
    boolean awaitsCommit() {
        return committing.isSuspended() || committing.isShortOfMemory();
    }

    int processBatch(long nowMs) {
        if (awaitsCommit()) {
            return 0;
        }
        int processed = task.process(nowMs, batch);
        unsealedRecords += processed;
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

    long queuedBytes() {
        long bytes = 0;
        for (Map.Entry<TopicPartition, QueuedBytes> queue : queued.entrySet()) {
            bytes += queue.getValue().ofLast(task.buffered(queue.getKey()));
        }
        return bytes;
    }

    int fullInputs() {
        int full = 0;
        for (TopicPartition input : inputs) {
            full += task.isFull(input) ? 1 : 0;
        }
        return full;
    }

    /** Whether an input with room may have records to fetch. */
    boolean fetchesBacklog() {
        return inputs.stream()
                .anyMatch(input -> !task.isFull(input) && reader.lag(input).orElse(1) > 0);
    }

    boolean pausesBacklog() {
        return inputs.stream()
                .anyMatch(input -> task.isFull(input) && reader.lag(input).orElse(0) > 0);
    }

    private boolean wants(TopicPartition input, Intake.Selection selection) {
        return switch (selection) {
            case ANY -> !task.isFull(input);
            case NONE -> false;
            case EMPTY -> task.buffered(input) == 0;
            case QUIET ->
                task.buffered(input) == 0
                        && task.hasRecords()
                        && reader.lag(input).orElse(1) == 0;
        };
    }

    /** Fetches the inputs that are selected, and no others. */
    void regulate(Intake.Selection selection) {
        publishProgress();
        for (TopicPartition input : inputs) {
            if (!wants(input, selection)) {
                if (paused.add(input)) {
                    reader.pause(List.of(input));
                }
            } else if (!paused.isEmpty() && !resetting.contains(input) && paused.remove(input)) {
                reader.resume(List.of(input));
            }
        }
    }

    /** Whether, at some moment since the last seal, it had processed all that the brokers had. */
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

    void sealed(long nowMs) {
        if (repeatsAbortedWork && hasCaughtUp()) {
            repeatsAbortedWork = false;
            stores.stores.state().logEveryDeletion(false);
        }
        sealedAtMs = nowMs;
        unsealedRecords = 0;
        caughtUp = false;
        positions.forEach((input, position) -> reader.lag(input).ifPresent(lag -> ends.put(input, position + lag)));
    }

    /** For any thread. */
    TaskMetadata describe() {
        long sinceMs = idleSinceMs;
        return TaskView.of(
                stores.id,
                Set.copyOf(inputs),
                committing.committedOffsets,
                ends,
                sinceMs == NOT_IDLE ? Optional.empty() : Optional.of(sinceMs));
    }
}
