package io.millrace.runtime.worker;

import io.millrace.config.RuntimeSettings;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.Futures;
import io.millrace.kafka.GroupReader;
import io.millrace.kafka.TaskTimeout;
import io.millrace.kafka.WriteProfile;
import io.millrace.metrics.ThreadMetrics;
import io.millrace.plan.Plan;
import io.millrace.plan.Subtopology;
import io.millrace.runtime.Services;
import io.millrace.runtime.commit.CommitPipeline;
import io.millrace.runtime.commit.CommitSchedule;
import io.millrace.runtime.commit.CommittingTask;
import io.millrace.runtime.commit.SessionGuard;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.restore.Restorer;
import io.millrace.runtime.restore.StateUpdater;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.runtime.topics.InputGrowth;
import io.millrace.runtime.topics.RepartitionPurge;
import io.millrace.runtime.topics.ResetPolicies;
import io.millrace.support.Closing;
import io.millrace.time.TimeFlow;
import io.millrace.time.TimeReport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.processor.TaskId;

/** The tasks of one thread, restoring and running, from their assignment to their close. */
final class ThreadTasks implements AutoCloseable {

    private final Plan plan;
    private final RuntimeSettings settings;
    private final LongSupplier clock;
    private final LocalState state;
    private final GroupView group;
    private final TimeWatch timeWatch;
    private final ResetPolicies resets;
    private final GroupReader reader;
    private final Mailbox mailbox;
    private final ThreadMetrics meters;
    private final SessionGuard session;
    private final StateUpdater updater;
    private final CommitPipeline pipeline;
    private final CommitSchedule schedule;
    private final CommitTrigger trigger;
    private final RepartitionPurge purge;
    private final TaskTurns turns;
    private final Intake intake;
    private final PollPace pollPace = new PollPace();

    private final Map<TaskId, Set<TopicPartition>> assigned = new TreeMap<>();
    private final Map<TaskId, StateUpdater.Restoration> restoring = new TreeMap<>();
    private final List<RunningTask> running = new ArrayList<>();
    private final Map<TopicPartition, RunningTask> byInput = new HashMap<>();
    private final Runnable onReport = this::hearTime;

    private volatile List<Supplier<TaskMetadata>> views = List.of();
    private volatile Set<TaskMetadata> standbyViews = Set.of();

    ThreadTasks(
            Services services,
            String thread,
            int number,
            WriteProfile profile,
            GroupReader reader,
            Mailbox mailbox,
            ThreadMetrics meters,
            TaskTimeout timeout) {
        this.plan = services.plan();
        this.settings = services.settings();
        this.clock = services.clock();
        this.state = services.state();
        this.group = services.group();
        this.timeWatch = services.timeWatch();
        this.resets = services.resets();
        this.reader = reader;
        this.mailbox = mailbox;
        this.meters = meters;
        GroupSettings member = services.groupSettings();
        this.session = new SessionGuard(services.admin(), member.sessionTimeoutMs(), member.maxPollIntervalMs(), clock);
        this.schedule = new CommitSchedule(settings, clock.getAsLong());
        this.purge = new RepartitionPurge(plan, services.admin(), settings.purgeIntervalMs(), clock.getAsLong());
        this.turns = new TaskTurns(running, clock);
        this.intake = new Intake(running, reader, services.clients().inputBudget());
        this.pipeline = new CommitPipeline(
                services, thread, number, profile, reader, mailbox, session, timeout, this::onCommitted);
        this.trigger = new CommitTrigger(running, pipeline, schedule, clock);
        this.updater = new StateUpdater(services, thread, meters, mailbox, new StateUpdater.Listener() {
            @Override
            public void onRestored() {
                startRestored();
            }

            @Override
            public void onMissingTopic() {
                reader.rejoin("a changelog is missing");
            }
        });
    }

    /** For any thread. */
    Set<TaskMetadata> describe() {
        return views.stream().map(Supplier::get).collect(Collectors.toUnmodifiableSet());
    }

    /** For any thread. */
    Set<TaskMetadata> describeStandbys() {
        return standbyViews;
    }

    boolean isRestoring() {
        return !restoring.isEmpty();
    }

    /** Makes these the thread's tasks. One whose inputs have changed starts again, on the stores that it had. */
    void assign(Map<TaskId, Set<TopicPartition>> tasks) {
        release(id -> !Objects.equals(assigned.get(id), tasks.get(id)));
        tasks.forEach((id, inputs) -> {
            if (assigned.putIfAbsent(id, inputs) == null) {
                reader.pause(inputs);
                restoring.put(id, updater.restore(id, inputs));
            }
        });
        publish();
    }

    /** @param promoted the tasks that this process is to run */
    void assignStandbys(Map<TaskId, Set<TopicPartition>> tasks, Set<TaskId> promoted) {
        updater.assignStandbys(tasks, promoted);
        standbyViews = tasks.entrySet().stream()
                .map(task -> TaskView.waiting(task.getKey(), task.getValue()))
                .collect(Collectors.toUnmodifiableSet());
    }

    void closeParked(Predicate<TaskId> unwanted) {
        updater.closeParked(unwanted);
    }

    void revoke(Collection<TopicPartition> partitions) {
        Set<TopicPartition> revoked = Set.copyOf(partitions);
        release(id -> !Collections.disjoint(assigned.getOrDefault(id, Set.of()), revoked));
    }

    /** Another thread may have committed these tasks since they were planned. */
    void doubt() {
        pipeline.doubt(trigger.committing(task -> true));
        restoring.replaceAll((id, restoration) -> {
            updater.cancel(restoration);
            return updater.restore(id, Objects.requireNonNull(assigned.get(id)));
        });
    }

    /** Commits, and gives up the chosen tasks with their stores left open. If it throws, the caller must {@link #drop}. */
    void release(Predicate<TaskId> chosen) {
        Set<TaskId> leaving = assigned.keySet().stream().filter(chosen).collect(Collectors.toSet());
        List<RunningTask> closing = running.stream()
                .filter(task -> leaving.contains(task.stores.id))
                .toList();
        if (!closing.isEmpty()) {
            pipeline.commitNow(trigger.committing(task -> true));
            closing.forEach(task -> task.task.close());
            // Processors may write and forward as they close, and parked stores must hold nothing uncommitted.
            pipeline.commitNow(trigger.committing(task -> true));
        }
        for (RunningTask task : closing) {
            forget(task);
            state.park(task.stores);
        }
        leaving.stream().map(restoring::remove).filter(Objects::nonNull).forEach(updater::cancel);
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
        steps.add(pipeline::drop);
        for (RunningTask task : List.copyOf(running)) {
            forget(task);
            steps.add(task.task::close);
            steps.add(task.committing::discardOutput);
            steps.add(
                    corrupted.contains(task.stores.id)
                            ? () -> state.wipe(task.stores, task.stores.logs.keySet())
                            : () -> state.discard(task.stores));
        }
        restoring.values().forEach(updater::cancel);
        restoring.clear();
        // Last, since closing processors may still send.
        steps.add(pipeline::reset);
        assigned.clear();
        publish();
        schedule.restart(clock.getAsLong());
        Closing.all(null, steps);
        return dropped;
    }

    private void forget(RunningTask task) {
        running.remove(task);
        group.running.remove(task.stores.id, task);
        turns.forget(task);
        task.inputs().forEach(byInput::remove);
    }

    private void startRestored() {
        for (TaskId id : List.copyOf(restoring.keySet())) {
            Restorer.Ready ready = Objects.requireNonNull(restoring.get(id)).ready();
            if (ready == null) {
                continue;
            }
            restoring.remove(id);
            RunningTask task = null;
            try {
                task = start(ready);
            } finally {
                if (task == null) {
                    state.discard(ready.stores());
                }
            }
            running.add(task);
            group.running.put(id, task);
            for (TopicPartition input : task.inputs()) {
                byInput.put(input, task);
            }
        }
        publish();
        hearTime();
    }

    private RunningTask start(Restorer.Ready ready) {
        Subtopology subtopology = ready.stores().stores.subtopology();
        TimeFlow flow = timeWatch.flow();
        Map<TopicPartition, Long> fixedStarts = new HashMap<>();
        Map<TopicPartition, Long> chosenStarts = new HashMap<>();
        ready.plan()
                .resets()
                .forEach((input, offset) -> (resets.moves(input) ? chosenStarts : fixedStarts).put(input, offset));
        CommittingTask committing = pipeline.start(
                ready,
                flow,
                ready.plan().resume().progress().orStartingAt(fixedStarts),
                InputGrowth.countsToRecord(plan, subtopology, group.partitionCounts()));
        committing.task.onWake(wakerOf(mailbox));
        committing.task.timeTurnsBy(clock);
        boolean awaited = flow.awaits(subtopology.nodeNames())
                && (subtopology.stores().isEmpty() || !settings.commitIntervalIsSet());
        boolean paced = flow.feedsWindows(subtopology.nodeNames())
                && ready.inputs().stream().noneMatch(input -> plan.isInternal(input.topic()));
        return new RunningTask(committing, ready, chosenStarts, reader, awaited, paced, clock.getAsLong());
    }

    /** Static, so that a call which outlives its task keeps only the mailbox on the heap. */
    private static Runnable wakerOf(Mailbox mailbox) {
        Runnable nothing = () -> {};
        return () -> mailbox.post(nothing);
    }

    /** Follows each poll, with the time at which that began. */
    void polled(long startMs) {
        session.polled(startMs, reader.generation().memberId());
    }

    void add(Fetched fetched) {
        // Anything else belongs to a task that was dropped during the poll, and will seek when it starts again.
        RunningTask task = byInput.get(fetched.partition());
        if (task != null) {
            task.add(intake.admit(fetched));
        }
    }

    /** Applies the reset policies to partitions whose offsets have left their logs. They rest until the brokers have answered. */
    void reset(Collection<TopicPartition> partitions, TaskTimeout timeout) {
        Map<TopicPartition, RunningTask> readers = new HashMap<>(byInput);
        readers.keySet().retainAll(partitions);
        if (readers.keySet().stream().anyMatch(input -> plan.isInternal(input.topic()))) {
            // A later owner may have read and purged those records. Skipping them would close windows that lack them.
            session.confirm();
        }
        readers.forEach((partition, task) -> task.suspend(partition));
        var unused = resets.offsetsFor(readers.keySet(), clock.getAsLong())
                .whenComplete((offsets, failure) -> mailbox.post(() -> {
                    readers.entrySet().removeIf(asked -> !asked.getValue().equals(byInput.get(asked.getKey())));
                    if (failure == null) {
                        readers.forEach((partition, task) ->
                                task.resumeAt(partition, Objects.requireNonNull(offsets.get(partition))));
                    } else if (Futures.unwrap(failure) instanceof RetriableException passing) {
                        timeout.failed(passing, clock.getAsLong());
                        reset(readers.keySet(), timeout);
                    } else {
                        throw Futures.unwrap(failure);
                    }
                }));
    }

    /** Processes for a slice of time at most, and returns the count of records. */
    int process(long startMs, long sliceMs, BooleanSupplier halted) {
        if (trigger.isFull()) {
            return 0;
        }
        long sentBefore = pipeline.sentAtOnce();
        int processed = turns.process(
                startMs,
                sliceMs,
                task -> halted.getAsBoolean()
                        || !mailbox.isEmpty()
                        || (pipeline.isIdle() && (task.task.isCommitRequested() || task.awaitsCommit())));
        pollPace.processed(startMs, processed, pipeline.sentAtOnce() != sentBefore);
        if (processed > 0) {
            long nowMs = clock.getAsLong();
            schedule.processed(nowMs);
            intake.pause.processed(nowMs);
            timeWatch.expectNews();
        }
        return processed;
    }

    private void hearTime() {
        TimeReport report = timeWatch.report();
        if (report != null) {
            running.forEach(task -> task.task.hear(report));
        }
    }

    /** Lets event time move, and runs the punctuation and the jobs that are due. Returns when the next is. */
    long keepTime(long nowMs) {
        long nextMs = Long.MAX_VALUE;
        for (RunningTask task : running) {
            if (!task.committing.isSuspended()) {
                if (!task.committing.isShortOfMemory() || pipeline.isIdle()) {
                    if (task.task.needsLags(nowMs)) {
                        task.reportLags();
                    }
                    task.task.keepTime(nowMs);
                    nextMs = Math.min(nextMs, task.task.nextPassMs());
                }
                task.task.punctuate(nowMs);
                nextMs = Math.min(nextMs, task.task.nextPunctuationMs());
                long workMs = task.task.nextWorkMs();
                if (workMs > nowMs) {
                    nextMs = Math.min(nextMs, workMs);
                } else if (!task.awaitsCommit() && !trigger.isFull()) {
                    task.task.work(nowMs);
                    schedule.processed(nowMs);
                    timeWatch.expectNews();
                    // More may be due, or input that was waiting may go on.
                    nextMs = nowMs;
                }
            }
        }
        timeWatch.silence().askIfDue(mailbox, running);
        return nextMs;
    }

    /** Chooses what the next poll may bring. */
    void regulate(boolean resting) {
        intake.regulate(
                resting
                        || turns.isBusy()
                        || running.stream().anyMatch(task -> task.task.hasRecords() && task.awaitsCommit())
                        || (running.stream().anyMatch(task -> task.task.hasRecords()) && trigger.isFull()),
                clock.getAsLong());
    }

    /** Returns whether a commit has begun. */
    boolean commitIfDue() {
        purge.runIfDue(clock.getAsLong());
        return trigger.commitIfDue();
    }

    private void onCommitted(List<CommittingTask> tasks, long tookMs, int markers, boolean askedKafka) {
        schedule.committed(markers);
        if (askedKafka) {
            meters.committed(tookMs);
            tasks.forEach(task -> purge.committed(task.committedOffsets));
        }
    }

    /** Whether there are records that can be processed now. */
    boolean isBusy() {
        return turns.isBusy() && !awaitsCommit();
    }

    /** Whether there are records, and only the end of the commit in flight lets the thread go on with any. */
    boolean awaitsCommit() {
        if (pipeline.isIdle() || running.stream().noneMatch(task -> task.task.hasRecords())) {
            return false;
        }
        return trigger.isFull() || running.stream().allMatch(task -> !task.task.hasRecords() || task.awaitsCommit());
    }

    /** Whether input should gather before the next poll. Only where records wait in a cache or for a commit anyway, and
     * not under exactly-once, where that wait is no longer in Kafka Streams than here. */
    boolean letsInputGather() {
        return pollPace.pauses()
                && !settings.exactlyOnce()
                && running.stream()
                        .anyMatch(task -> task.committing.waitingRecords() > 0
                                || task.stores.stores.state().holdsUpdates())
                && running.stream().noneMatch(RunningTask::hasBacklog);
    }

    /** How long the thread has nothing to do, unless records or messages come. */
    long restMs(long nowMs, long glanceMs) {
        return Math.min(trigger.restMs(nowMs), turns.holdsAny() || intake.pause.isOn() ? glanceMs : Long.MAX_VALUE);
    }

    boolean hasWork() {
        return pipeline.hasSeals() || running.stream().anyMatch(task -> task.committing.hasWork());
    }

    /** Whether the work so far may be committed, although something has failed. */
    boolean areIntact() {
        return !pipeline.isBroken() && running.stream().allMatch(task -> task.task.isIntact());
    }

    private void publish() {
        List<Supplier<TaskMetadata>> next = new ArrayList<>();
        assigned.forEach((id, inputs) -> {
            RunningTask task = byInput.get(inputs.iterator().next());
            next.add(task == null ? () -> TaskView.waiting(id, inputs) : task::describe);
        });
        views = next;
        session.owns(Set.copyOf(byInput.keySet()));
        if (running.stream().anyMatch(task -> task.task.listens())) {
            timeWatch.subscribe(mailbox, onReport, running.stream().anyMatch(task -> task.task.holdsResults()));
        } else {
            timeWatch.unsubscribe(mailbox);
        }
    }

    /** Follows {@link #drop}. */
    @Override
    public void close() {
        Closing.all(null, List.of(pipeline::close, updater::close));
    }
}
