package io.millrace.task;

import io.millrace.checkpoint.InputPosition;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.metrics.TaskMetrics;
import io.millrace.node.Job;
import io.millrace.node.Receiver;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.TimeFlows;
import io.millrace.state.LogPosition;
import io.millrace.state.TaskState;
import io.millrace.time.EndsListener;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import io.millrace.time.Punctuations;
import io.millrace.time.TableGate;
import io.millrace.time.TaskClocks;
import io.millrace.time.TimeFlow;
import io.millrace.time.TimeReport;
import io.millrace.time.Timekeeper;
import io.millrace.trace.Tracer;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a sub-topology at work, on stores that have been restored. One thread feeds it records and the time,
 * and commits it: {@link #seal}, then {@link #confirm} once Kafka has the seal. It may go on working in between. If a commit fails, or a call throws and
 * the task is no longer {@linkplain #isIntact intact}, close it and its stores, and start another from what was committed.
 */
public final class Task implements AutoCloseable {
    final TaskStores stores;

    /** By store, the close time up to which final results have been emitted. */
    final Map<String, Long> emittedMs;

    final TaskClocks times;
    final Outbox outbox;

    /** Null unless it is traced. */
    final @Nullable TaskSpans spans;

    public final Inspector inspector;

    final Chores chores = new Chores();
    final Agenda agenda = new Agenda(this);
    final Map<String, Object> shared = new HashMap<>();
    long nowMs;
    long streamTimeMs = EventClock.UNKNOWN;
    boolean commitRequested;

    private final TaskState state;
    private final TaskMetrics meters;
    final Failures failures;
    final LateRecords lateRecords;
    private final TimeFlow flow;
    private final Horizon horizon;
    private final Inputs inputs;
    private final Wiring wiring;
    private final Timekeeper timekeeper;
    private final TopologyConfig.TaskConfig config;
    private final Punctuations onStreamTime = new Punctuations();
    private final Punctuations onWallClock = new Punctuations();
    private boolean unsealed;
    private boolean intact = true;

    private Task(
            TaskStores stores,
            TimeFlow flow,
            Collection<TopicPartition> partitions,
            TaskProgress from,
            Outbox outbox,
            long nowMs) {
        this.stores = stores;

        this.emittedMs = new HashMap<>(from.emittedMs());
        this.outbox = outbox;
        Tracer tracer = outbox.tracer();
        this.spans = tracer == null ? null : new TaskSpans(tracer, stores);
        this.flow = flow;
        this.state = stores.state();
        this.meters = stores.meters;
        this.nowMs = nowMs;
        this.config = stores.environment.plan().config().getTaskConfig();
        this.lateRecords = new LateRecords(this);
        stores.running = this;
        this.failures = new Failures(this, config, outbox);
        boolean global = stores.id.equals(TaskEnvironment.GLOBAL_TASK);
        this.inputs =
                new Inputs(global ? StreamsConfig.MAX_TASK_IDLE_MS_DISABLED : config.maxTaskIdleMs, meters.enforced);
        this.inspector = new Inspector(inputs);
        this.wiring = new Wiring(this);
        this.horizon = Horizon.of(flow.settings());
        horizon.wallClockReached(nowMs);
        meters.futureRecords(
                () -> inputs.all().stream().mapToLong(InputQueue::futureRecords).sum());
        this.times = new TaskClocks(flow, new TimeHost(this), from.times(), horizon);
        partitions.forEach(partition -> addInput(partition, from.inputs().get(partition)));
        inputs.gate = TableGate.of(flow, inputs.all());
        this.timekeeper = new Timekeeper(times, inputs.all(), inputs.gate);
        // Until a task has committed, others cannot tell that it has nothing to read.
        this.unsealed = flow.awaits(stores.subtopology.nodeNames());
    }

    /** Starts a task that hears of no other. */
    public static Task start(
            TaskStores stores,
            Collection<TopicPartition> partitions,
            TaskProgress committed,
            Outbox outbox,
            long nowMs) {
        return start(
                stores,
                TimeFlows.ofOneTask(stores.environment.plan(), stores.subtopology, stores.environment.config()),
                partitions,
                committed,
                outbox,
                nowMs);
    }

    /**
     * Starts the processors.
     *
     * @param committed where it goes on
     */
    public static Task start(
            TaskStores stores,
            TimeFlow flow,
            Collection<TopicPartition> partitions,
            TaskProgress committed,
            Outbox outbox,
            long nowMs) {
        Task task = new Task(stores, flow, partitions, committed, outbox, nowMs);
        task.leaveRecord(nowMs);
        try {

            task.wiring.start();
            task.timekeeper.showMetrics();
        } catch (RuntimeException e) {
            task.wiring.close(e);
        }
        return task;
    }

    /** Reads a further partition, as when a new topic matches a source's pattern. */
    public void addInput(TopicPartition partition, @Nullable InputPosition committed) {
        InputQueue<?, ?> queue = queueFor(
                partition,
                stores.subtopology
                        .sourceOf(partition.topic())
                        .orElseThrow(() -> new TopologyException(
                                "Topic %s is unknown to task %s. Run the same topology on all instances of the application."
                                        .formatted(partition.topic(), id()))));
        if (committed != null) {
            queue.resume(committed);
            streamTimeMs = Math.max(streamTimeMs, committed.partitionTimeMs());
        }
        inputs.register(queue);
    }

    private <K, V> InputQueue<K, V> queueFor(TopicPartition partition, NodeSpec.Source<K, V> source) {
        Receiver<K, V> out = wiring.<K, V>contextOf(source.name()).out();
        return new InputQueue<>(
                partition,
                source.name(),
                new SourceReader<>(source, stores, config.timestampExtractor, failures),
                spans == null ? out : spans.source(out),
                stores.input,
                horizon,
                EventClock.ofPartition(horizon, flow.isVouchedFor(source.name(), partition.topic())),
                flow.isHop(source.name(), partition.topic()) ? () -> times.retimes(source.name()) : null,
                meters.source(source.name(), partition.topic()),
                stores.environment.partitioning().sampleOf(source.name()),
                stores.stores().isEmpty() ? null : state);
    }

    boolean isDriven() {
        return flow.settings().oneTask();
    }

    public TaskId id() {
        return stores.id;
    }

    public TaskStores stores() {
        return stores;
    }

    public Set<TopicPartition> partitions() {
        return Collections.unmodifiableSet(inputs.queues().keySet());
    }

    /**
     * Queues what a poll brought.
     *
     * @param next the consumer's position after it, which may move without any record
     */
    public void add(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next) {
        unsealed |= inputs.add(partition, records, next) && records.isEmpty();
    }

    /** Says how many records the broker holds beyond those added. An empty partition holds up the others unless that is known to be 0. */
    public void reportLag(TopicPartition partition, OptionalLong lag) {
        inputs.queue(partition).reportLag(lag.orElse(InputQueue.UNKNOWN_LAG));
    }

    public int buffered(TopicPartition partition) {
        return inputs.queue(partition).size();
    }

    /** Whether the partition should not be fetched until some of its records have been processed. */
    public boolean isFull(TopicPartition partition) {
        return buffered(partition) > config.maxBufferedSize;
    }

    public boolean hasRecords() {
        return inputs.hasRecords();
    }

    /**
     * Processes queued records in timestamp order, each followed by the stream-time punctuation that it makes due.
     * Stops early when it must wait for a partition, or when {@link #needsCommit}.
     *
     * @return how many records it processed
     */
    public int process(long nowMs, int maxRecords) {
        if (timekeeper.awaitsReport(nowMs)) {
            return 0;
        }
        stores.owner.claim();
        reach(nowMs);
        meters.batchStartMs = nowMs;
        boolean detailed = meters.isDetailed();
        unsealed |= inputs.hasUnread();
        inspector.beforeBatch(nowMs);
        int processed = 0;
        boolean hasJobs = !agenda.isEmpty();
        agenda.beginTurn();
        int outerMark = stores.input.enter(Wiring.READING);
        try {
            while (processed < maxRecords) {
                InputQueue<?, ?> next = inputs.next(nowMs);
                if (next == null) {
                    break;
                }
                intact = false;
                streamTimeMs = Math.max(streamTimeMs, next.headTimestampMs());
                if (hasJobs && !agenda.admits(next)) {
                    inputs.putBack(next);
                    intact = true;
                    break;
                }
                unsealed = true;
                timekeeper.observe(next.headTimestampMs());
                if (detailed) {
                    processMeasured(next);
                } else {
                    next.processHead();
                }
                horizon.endRecord();
                if (hasJobs) {
                    agenda.endRecord();
                }
                if (horizon.isFar(streamTimeMs)) {
                    takeStreamTimeBack();
                }
                if (onStreamTime.nextDueMs() <= streamTimeMs) {
                    onStreamTime.runDue(streamTimeMs);
                }
                intact = true;
                processed++;
                if (needsCommit()) {
                    break;
                }
            }
        } catch (RuntimeException e) {
            throw reported(e);
        } finally {
            stores.input.enter(outerMark);
        }
        stores.input.dropBytes();
        meters.endBatch();
        return processed;
    }

    /** As in Kafka Streams, stream time follows any record at once. Unlike there, it comes back with the next record of the present. */
    private void takeStreamTimeBack() {
        long believedMs = EventClock.UNKNOWN;
        for (InputQueue<?, ?> queue : inputs.all()) {
            believedMs = Math.max(
                    believedMs, Math.max(queue.clock().nowMs(), queue.clock().doubtedMs()));
        }
        if (believedMs != EventClock.UNKNOWN && !horizon.isFar(believedMs)) {
            streamTimeMs = believedMs;
            onStreamTime.takeBack(believedMs);
        }
    }

    private void processMeasured(InputQueue<?, ?> queue) {
        meters.lateness.add((double) (streamTimeMs - queue.headTimestampMs()));
        long startNanos = System.nanoTime();
        queue.processHead();
        meters.records.add((double) (System.nanoTime() - startNanos));
    }

    private void publishMetrics() {
        meters.publish(nowMs, inputs.buffered());
    }

    /** Runs the wall-clock punctuation that is due. Returns whether there was any. */
    public boolean punctuate(long nowMs) {
        reach(nowMs);
        meters.batchStartMs = nowMs;
        publishMetrics();
        inspector.answerIfAsked(nowMs);
        stores.drops.summarizeIfDue(nowMs);
        stores.environment.partitioning().checkIfDue(nowMs);
        if (unsealed && chores.areDue(nowMs, inputs.hasRecords())) {
            atomically(() -> {
                chores.run(nowMs);
                timekeeper.unsettle();
                return true;
            });
        }
        if (onWallClock.nextDueMs() > nowMs) {
            return false;
        }
        timekeeper.unsettle();
        return atomically(() -> onWallClock.runDue(nowMs));
    }

    /** Gives its {@link Job}s a turn. Returns whether any had work. */
    public boolean work(long nowMs) {
        if (agenda.dueAtMs() > nowMs) {
            return false;
        }
        reach(nowMs);
        agenda.beginTurn();
        atomically(agenda::runDue);
        return true;
    }

    void step(String node, Job job) {
        timekeeper.unsettle();
        runBetweenRecords(node, Math.max(0, streamTimeMs), job::step);
    }

    /** The wall-clock time at which {@link #work} next has any, unless the task is woken first. */
    public long nextWorkMs() {
        return agenda.dueAtMs();
    }

    /** Names what any thread is to call when it has made {@link #work} for this task. */
    public void onWake(Runnable action) {
        agenda.waker.target = action;
    }

    /** Names the clock by which {@link #work} ends a turn that takes long. Without one, only the steps are counted. */
    public void timeTurnsBy(LongSupplier clock) {
        agenda.clock = clock;
    }

    /** Whether it has clocks that wait for {@link #hear}. */
    public boolean listens() {
        return timekeeper.listens();
    }

    /** Whether results wait for those reports, so that they should come soon. */
    public boolean holdsResults() {
        return timekeeper.holdsResults();
    }

    /** Keeps a report until {@link #keepTime} finds that it holds. */
    public void hear(TimeReport report) {
        timekeeper.hear(report);
    }

    /** Moves event time as far as the reports and the records processed so far allow, and emits what that makes due. Returns whether it moved. */
    public boolean keepTime(long nowMs) {
        if (!timekeeper.isDue(nowMs)) {
            return false;
        }
        reach(nowMs);
        boolean moved = atomically(() -> timekeeper.pass(nowMs, false));
        unsealed |= moved;
        return moved;
    }

    /** Whether {@link #keepTime} is about to go by the reported lags. */
    public boolean needsLags(long nowMs) {
        return timekeeper.needsEnds(nowMs);
    }

    /** Null unless event time waits to hear from the brokers where its partitions end. */
    public @Nullable EndsListener awaitedEnds() {
        return timekeeper.awaitedEnds();
    }

    /** The highest plausible timestamp that it has processed. */
    public long eventTimeMs() {
        return inputs.plausibleTimeMs();
    }

    /** For a caller whose clock is made up: timestamps up to the real time are plausible, whatever that clock says. */
    public void realTimeIs(long realMs) {
        horizon.wallClockReached(realMs);
    }

    void runBetweenRecords(String node, long timeMs, Runnable action) {
        unsealed = true;
        leaveRecord(timeMs);
        int outerMark = stores.input.enter(wiring.markOf(node));
        try {
            action.run();
        } catch (Exception e) {
            failures.inProcessing(node, null, e);
        } finally {
            stores.input.enter(outerMark);
        }
    }

    /** The wall-clock time at which {@link #keepTime} next has work, unless a report comes first. */
    public long nextPassMs() {
        return timekeeper.nextPassMs();
    }

    /** The wall-clock time at which {@link #punctuate} next has work. */
    public long nextPunctuationMs() {
        return onWallClock.nextDueMs();
    }

    NodeContext<?, ?> contextOf(String node) {
        return wiring.contextOf(node);
    }

    Punctuations punctuations(PunctuationType type) {
        return switch (type) {
            case STREAM_TIME -> onStreamTime;
            case WALL_CLOCK_TIME -> onWallClock;
        };
    }

    void punctuate(String node, Punctuator punctuator, long timeMs) {
        runBetweenRecords(node, timeMs, () -> {
            long startNanos = System.nanoTime();
            punctuator.punctuate(timeMs);
            meters.punctuated(System.nanoTime() - startNanos);
        });
    }

    /** Whether anything happened since the last seal. */
    public boolean hasUnsealedWork() {
        return unsealed;
    }

    /** Whether a processor has asked for a commit. */
    public boolean isCommitRequested() {
        return commitRequested;
    }

    /** Whether memory is short until the next commit, so that the task should be given no more to process. */
    public boolean needsCommit() {
        return state.needsCommit() || outbox.isFull();
    }

    /** Whether no record is half processed, so that the work so far may be committed even though a call has failed. */
    public boolean isIntact() {
        return intact;
    }

    /** Gives up the record on which a call failed, and keeps whatever it had done. Only a test may go on like this. */
    public void skipFailure() {
        inputs.dropUnreadable();
        intact = true;
    }

    /** Emits what the caches hold back, and freezes the rest of the commit. */
    public Seal seal() {
        if (!intact) {
            throw new IllegalStateException(
                    "Task " + id() + " failed in the middle of a record and cannot be committed.");
        }
        return atomically(() -> {
            emitCached();
            timekeeper.unsettle();
            if (timekeeper.passesAtCommit() && timekeeper.pass(nowMs, true)) {
                emitCached();
            }
            agenda.save();
            Map<TopicPartition, InputPosition> positions = new HashMap<>();
            inputs.queues().forEach((partition, queue) -> {
                InputPosition position = queue.committable();
                if (position != null) {
                    positions.put(partition, position);
                }
            });
            TaskProgress progress = new TaskProgress(positions, times.snapshot(), Map.copyOf(emittedMs));
            Seal seal = new Seal(progress, state.seal(progress.offsets()));
            unsealed = false;
            commitRequested = false;
            return seal;
        });
    }

    /** As in Kafka Streams, a record that fails on its way out of a cache is a failure of the store. */
    void emitCached() {
        try {
            state.emitCached();
            publishMetrics();
        } catch (HandledFailure verdict) {
            RuntimeException failure = verdict.failure;
            if (failure.getClass() != StreamsException.class) {
                throw verdict;
            }
            throw new ProcessorStateException(
                    "Failed to flush a store's cache. " + failure.getMessage(), failure.getCause());
        }
    }

    /** Reports that the last seal is committed, and where that left the stores' logs. */
    public void confirm(Map<TopicPartition, LogPosition> checkpoints) {
        state.confirm(checkpoints);
    }

    /** How many records each node has been given. For any thread. */
    public Map<String, Long> received() {
        return wiring.received();
    }

    /** Null while it does nothing. For any thread. */
    public @Nullable Whereabouts whereabouts() {
        return wiring.whereabouts();
    }

    /** Closes the processors. The stores stay open, and what the processors have now written to them can still be committed. */
    @Override
    public void close() {
        timekeeper.close();
        stores.drops.summarize();
        leaveRecord(nowMs);
        long receivedBefore = wiring.receivedInAll();
        wiring.close(null);
        // What they forward as they close may be held by a job, and so be in no store yet.
        unsealed |= state.hasUnsealedWrites() || (!agenda.isEmpty() && wiring.receivedInAll() > receivedBefore);
    }

    private void reach(long wallClockMs) {
        nowMs = wallClockMs;
        horizon.wallClockReached(wallClockMs);
    }

    private void leaveRecord(long timestampMs) {
        stores.owner.claim();
        stores.input.moveTo(null, -1, -1, null, null);
        stores.input.carry(timestampMs, new RecordHeaders());
    }

    private <T> T atomically(Supplier<T> work) {
        stores.owner.claim();
        intact = false;
        try {
            T result = work.get();
            meters.endBatch();
            intact = true;
            return result;
        } catch (RuntimeException e) {
            throw reported(e);
        }
    }

    private RuntimeException reported(RuntimeException thrown) {
        RuntimeException failure = thrown instanceof HandledFailure verdict ? verdict.failure : thrown;
        if (!(failure instanceof KafkaException)) {
            return new StreamsException("Task " + id() + " failed.", failure, id());
        }
        if (failure instanceof StreamsException streams && streams.taskId().isEmpty()) {
            streams.setTaskId(id());
        }
        return failure;
    }
}
