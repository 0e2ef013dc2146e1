package io.millrace.runtime.worker;

import io.millrace.kafka.Fetched;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.LogReader;
import io.millrace.kafka.Writer;
import io.millrace.runtime.Shared;
import io.millrace.runtime.commit.Committer;
import io.millrace.runtime.restore.Restorer;
import io.millrace.runtime.restore.Standbys;
import io.millrace.state.query.StoreSource;
import io.millrace.support.Closing;
import io.millrace.task.TimeReport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** The tasks of one thread, restoring and running, from their assignment to their close. */
final class ThreadTasks {
    private final Shared shared;
    private final GroupReader reader;
    private final Writer writer;
    private final Restorer restorer;
    private final Standbys standbys;
    private final Map<TaskId, Set<TopicPartition>> assigned = new TreeMap<>();
    private final List<RunningTask> running = new ArrayList<>();
    private final Map<TopicPartition, RunningTask> byInput = new HashMap<>();
    private final Deque<RunningTask> turns = new ArrayDeque<>();

    /** By sub-topology, the event time of the earliest paced task that has a backlog. */
    private final Map<Integer, Long> earliestMs = new HashMap<>();

    private @Nullable TimeReport heard;
    private boolean listens;

    /** The tasks that have had to wait for an earlier one, which may have overtaken them since. */
    private final List<RunningTask> held = new ArrayList<>();

    private Committer committer;
    private volatile List<Supplier<TaskMetadata>> views = List.of();

    ThreadTasks(Shared shared, GroupReader reader, Writer writer, LogReader logs) {
        this.shared = shared;
        this.reader = reader;
        this.writer = writer;
        this.restorer =
                new Restorer(shared, logs, StoreSource.Role.RESTORING, () -> reader.rejoin("a changelog is missing"));
        this.standbys = new Standbys(shared, logs);
        this.committer = new Committer(shared, reader, writer, shared.clock.getAsLong());
    }

    Restorer restorer() {
        return restorer;
    }

    Standbys standbys() {
        return standbys;
    }

    /** For any thread. */
    Set<TaskMetadata> describe() {
        return views.stream().map(Supplier::get).collect(Collectors.toUnmodifiableSet());
    }

    /** Makes these the thread's tasks. One whose inputs have changed starts again, on the stores that it had. */
    void assign(Map<TaskId, Set<TopicPartition>> tasks) {
        release(id -> !Objects.equals(assigned.get(id), tasks.get(id)));
        tasks.forEach((id, inputs) -> {
            if (assigned.putIfAbsent(id, inputs) == null) {
                reader.pause(inputs);
                restorer.add(id, inputs, null, shared.restoreListener);
            }
        });
        publish();
    }

    void revoke(Collection<TopicPartition> partitions) {
        Set<TopicPartition> revoked = Set.copyOf(partitions);
        release(id -> !Collections.disjoint(assigned.getOrDefault(id, Set.of()), revoked));
    }

    /** Commits, and gives up the chosen tasks with their stores left open. If it throws, the caller must {@link #drop}. */
    void release(Predicate<TaskId> chosen) {
        Set<TaskId> leaving = assigned.keySet().stream().filter(chosen).collect(Collectors.toSet());
        List<RunningTask> closing = running.stream()
                .filter(task -> leaving.contains(task.stores.id))
                .toList();
        if (!closing.isEmpty()) {
            committer.commit(List.copyOf(running), shared.clock.getAsLong());
            closing.forEach(task -> task.task.close());
            // Processors may write to their stores as they close, and parked stores must hold nothing uncommitted.
            if (hasWork()) {
                committer.commit(List.copyOf(running), shared.clock.getAsLong());
            }
        }
        for (RunningTask task : closing) {
            forget(task);
            shared.state.park(task.stores);
        }
        leaving.forEach(restorer::remove);
        assigned.keySet().removeAll(leaving);
        publish();
    }

    /**
     * Gives up all tasks, and their work since the last commit.
     *
     * @param corrupted those whose local state is not to be trusted
     * @return what was assigned
     */
    Map<TaskId, Set<TopicPartition>> drop(Set<TaskId> corrupted) {
        Map<TaskId, Set<TopicPartition>> dropped = new TreeMap<>(assigned);
        List<Runnable> steps = new ArrayList<>();
        for (RunningTask task : List.copyOf(running)) {
            forget(task);
            steps.add(task.task::close);
            steps.add(
                    corrupted.contains(task.stores.id)
                            ? () -> shared.state.wipe(task.stores, task.stores.logs.keySet())
                            : () -> shared.state.discard(task.stores));
        }
        dropped.keySet().forEach(id -> steps.add(() -> restorer.remove(id)));
        // Last, since closing processors may still send.
        steps.add(writer::abort);
        assigned.clear();
        committer = new Committer(shared, reader, writer, shared.clock.getAsLong());
        publish();
        Closing.all(null, steps);
        return dropped;
    }

    private void forget(RunningTask task) {
        running.remove(task);
        shared.running.remove(task.stores.id, task);
        turns.remove(task);
        task.inputs().forEach(byInput::remove);
    }

    /** Moves the restoring tasks on, and starts those that have caught up. */
    void restore(long nowMs, long waitMs) {
        standbys.standAside();
        restorer.step(nowMs, waitMs);
        for (Restorer.Ready ready = restorer.takeReady(); ready != null; ready = restorer.takeReady()) {
            RunningTask task = null;
            try {
                task = new RunningTask(ready, shared, reader, writer, shared.clock.getAsLong());
            } finally {
                if (task == null) {
                    shared.state.discard(ready.stores());
                }
            }
            running.add(task);
            heard = null;
            shared.running.put(task.stores.id, task);
            for (TopicPartition input : task.inputs()) {
                byInput.put(input, task);
            }
            publish();
        }
    }

    void add(Fetched fetched) {
        // Anything else belongs to a task that was dropped during the poll, and will seek when it starts again.
        RunningTask task = byInput.get(fetched.partition());
        if (task != null) {
            task.add(fetched);
        }
    }

    /** Gives the tasks a batch each in turn, until none can go on, one wants a commit, or time is up. Returns the count of records. */
    int process(long startMs, long sliceMs, BooleanSupplier halted) {
        // Those who missed their turn last time are still at the front.
        Set<RunningTask> queued = turns.isEmpty() ? Set.of() : new HashSet<>(turns);
        held.clear();
        findEarliest();
        for (RunningTask task : running) {
            if (task.task.hasRecords()) {
                task.reportLags();
                if (!queued.contains(task)) {
                    turns.add(task);
                }
            }
        }
        int total = 0;
        long nowMs = startMs;
        while (!turns.isEmpty() || releaseHeld(nowMs)) {
            RunningTask task = turns.remove();
            if (isAhead(task, nowMs)) {
                held.add(task);
                continue;
            }
            int processed = task.processBatch(nowMs);
            if (processed > 0) {
                long beforeMs = nowMs;
                nowMs = shared.clock.getAsLong();
                task.adaptBatch(processed, nowMs - beforeMs);
                task.stores.stores.meters().worked(nowMs - beforeMs);
                total += processed;
                if (task.task.hasRecords()) {
                    turns.add(task);
                }
                if (task.wantsCommit() || halted.getAsBoolean() || Math.abs(nowMs - startMs) >= sliceMs) {
                    break;
                }
            }
        }
        return total;
    }

    private boolean isAhead(RunningTask task, long nowMs) {
        Pace pace = task.pace;
        return pace != null
                && pace.mustWait(earliestMs.getOrDefault(task.stores.id.subtopology(), Long.MAX_VALUE), nowMs);
    }

    /** A task that has no backlog left is early only because its producer is, which gives the others no reason to wait. */
    private boolean releaseHeld(long nowMs) {
        if (!held.isEmpty()) {
            findEarliest();
            held.stream().filter(task -> !isAhead(task, nowMs)).forEach(turns::add);
            held.removeAll(turns);
        }
        return !turns.isEmpty();
    }

    private void findEarliest() {
        earliestMs.clear();
        for (RunningTask task : running) {
            if (task.pace != null && task.hasBacklog()) {
                earliestMs.merge(task.stores.id.subtopology(), task.task.eventTimeMs(), Math::min);
            }
        }
    }

    /**
     * Passes the news of upstream tasks on, and lets event time move.
     *
     * @param busy whether records have just been processed
     */
    void keepTime(long nowMs, boolean busy) {
        listens = any(task -> task.task.listens());
        if (listens) {
            TimeReport report = shared.timeWatch.step(nowMs, busy);
            for (RunningTask task : running) {
                if (report != null && !isHeard(report)) {
                    task.task.hear(report);
                }
                task.task.keepTime(nowMs);
            }
            heard = report;
        }
    }

    @SuppressWarnings("ReferenceEquality") // Comparing their content is the tasks' job, and costs more.
    private boolean isHeard(TimeReport report) {
        return report == heard;
    }

    /** How long event time gives the thread nothing to do. */
    long timeRestMs(long nowMs) {
        return !held.isEmpty() ? 0 : listens ? shared.timeWatch.restMs(nowMs) : Long.MAX_VALUE;
    }

    /** Whether the last call of {@link #process} left records that could have been processed. */
    boolean isBusy() {
        return !turns.isEmpty();
    }

    /** Runs what is due, and returns when the next is. */
    long punctuate(long nowMs) {
        long nextMs = Long.MAX_VALUE;
        for (RunningTask task : running) {
            task.task.punctuate(nowMs);
            nextMs = Math.min(nextMs, task.task.nextPunctuationMs());
        }
        return nextMs;
    }

    void regulate() {
        running.forEach(RunningTask::regulate);
    }

    boolean hasWork() {
        return any(RunningTask::hasWork) || writer.isInTransaction();
    }

    boolean wantsCommit() {
        return any(RunningTask::wantsCommit);
    }

    boolean haveCaughtUp() {
        return !any(task -> !task.hasCaughtUp());
    }

    /** Whether the work so far may be committed, although something has failed. */
    boolean areIntact() {
        return !committer.isTorn() && !any(task -> !task.task.isIntact());
    }

    private boolean any(Predicate<RunningTask> test) {
        for (RunningTask task : running) {
            if (test.test(task)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether Kafka had to be asked. */
    boolean commit(long nowMs) {
        return committer.commit(
                running.stream()
                        .filter(task -> task.hasWork() || task.wantsCommit())
                        .toList(),
                nowMs);
    }

    /** Commits only the tasks that watermarks wait for. Not for transactions. */
    boolean commitAwaited(long nowMs) {
        List<RunningTask> awaited =
                running.stream().filter(task -> task.awaited && task.hasWork()).toList();
        return !awaited.isEmpty() && committer.commit(awaited, nowMs);
    }

    void tendTopics(long nowMs) {
        committer.purgeIfDue(nowMs);
        committer.strays.look(running, nowMs);
    }

    private void publish() {
        List<Supplier<TaskMetadata>> next = new ArrayList<>();
        assigned.forEach((id, inputs) -> {
            RunningTask task = byInput.get(inputs.iterator().next());
            next.add(
                    task == null
                            ? () -> TaskView.of(id, inputs, Map.of(), Map.of(), Optional.empty())
                            : task::describe);
        });
        views = next;
    }
}
