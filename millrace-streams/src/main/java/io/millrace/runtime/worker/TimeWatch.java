package io.millrace.runtime.worker;

import io.millrace.checkpoint.CommitMetadata;
import io.millrace.checkpoint.ResumePoint;
import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import io.millrace.plan.TimeFlows;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.runtime.thread.Threads;
import io.millrace.time.TimeFlow;
import io.millrace.time.TimeReport;
import io.millrace.time.TimeReporter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out for a whole process how far upstream tasks have come, on a thread of its own. Each look takes the
 * checkpoints that are known, and then reads the ends of the watched partitions.
 */
public final class TimeWatch {
    private static final Logger LOG = LoggerFactory.getLogger(TimeWatch.class);

    /** The pause between looks while results wait and things move. Many partitions lengthen it, to a millisecond for each. */
    private static final long BUSY_MS = 100;

    /** The same if other processes run some of the tasks, so that a look also reads the topic of checkpoints. */
    private static final long REMOTE_BUSY_MS = 250;

    /** What the pause grows to while nothing changes, and what it is if watermarks only let rows expire. */
    private static final long SLOW_MS = 1_000;

    /** The latter, if a look also reads the topic of checkpoints. */
    private static final long REMOTE_SLOW_MS = 2_000;
    /** What those grow to in turn. */
    private static final long IDLE_MS = 5_000;

    /** An instance of the first release, or one that may not use the topic, has its checkpoints with its offsets. */
    private static final long OFFSETS_MS = 10_000;

    /** A look that takes this long has waited for a cluster that was out of reach. */
    private static final long LOST_MS = 2_000;

    private static final long WARNING_MS = 30_000;

    private record Reading(Map<TopicPartition, TaskProgress> progress, Map<TopicPartition, Long> ends) {}

    /** Until a task commits after its offsets were moved back, where it will go on stands in for its last checkpoint. */
    private record Rewind(TaskProgress last, TaskProgress next) {}

    /** A processing thread with tasks that listen. */
    private record Listener(Runnable onReport, boolean holdsResults) {}

    private final Plan plan;

    private final ClusterAdmin admin;
    private final CheckpointStore checkpoints;
    private final GroupView group;
    private final LongSupplier clock;
    private final TimeFlow flow;
    private final Mailbox mailbox = new Mailbox();
    private final Map<Mailbox, Listener> listeners = Collections.synchronizedMap(new LinkedHashMap<>());
    private final Runnable hurry = this::shortenPause;
    private Threads.@Nullable Loop thread;
    private volatile @Nullable TimeReport report;
    private volatile boolean slowed;

    // These belong to the watch's thread.
    private Map<String, Integer> partitionCounts = Map.of();
    private List<TopicPartition> partitions = List.of();
    private final TimeReporter reporter;

    /** Those of the partitions that the application does not write. */
    private List<TopicPartition> inputs = List.of();

    private boolean laidOut;
    private boolean mayBeRewound = true;

    private final Map<TopicPartition, Rewind> rewound = new HashMap<>();

    private @Nullable Reading previous;
    private Map<TopicPartition, OffsetAndMetadata> offsets = Map.of();

    /** A checkpoint that is still behind these is not on its way: without transactions, a former owner can overwrite it. */
    private Map<TopicPartition, OffsetAndMetadata> earlierOffsets = Map.of();

    private long checkpointsEnd;
    private long offsetsAtMs;
    private long askedAtMs;
    private long pauseMs;
    private long warnedAtMs;

    public TimeWatch(
            Plan plan,
            StreamsConfig config,
            ClusterAdmin admin,
            CheckpointStore checkpoints,
            GroupView group,
            LongSupplier clock) {
        this.plan = plan;

        this.admin = admin;
        this.checkpoints = checkpoints;
        this.group = group;
        this.clock = clock;
        this.flow = TimeFlows.of(plan, config);
        this.reporter = new TimeReporter(flow);
    }

    TimeFlow flow() {
        return flow;
    }

    public synchronized void start(Threads threads, String name) {
        if (!flow.isEmpty()) {
            thread = threads.start(name, mailbox, this::step);
        }
    }

    public synchronized void stop() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** Has each new report signalled to a processing thread. */
    void subscribe(Mailbox worker, Runnable onReport, boolean holdsResults) {
        listeners.put(worker, new Listener(onReport, holdsResults));
        mailbox.post(hurry);
    }

    void unsubscribe(Mailbox worker) {
        listeners.remove(worker);
    }

    @Nullable
    TimeReport report() {
        return report;
    }

    /** Says that records have just been processed, so that there is likely to be news. Cheap. */
    void expectNews() {
        if (slowed) {
            mailbox.post(hurry);
        }
    }

    private void shortenPause() {
        pauseMs = Math.min(pauseMs, busyMs());
        slowed = false;
    }

    private long step() {
        try {
            mailbox.drain();
            long nowMs = clock.getAsLong();
            if (listeners.isEmpty()) {
                return Long.MAX_VALUE;
            }
            if (Math.abs(nowMs - askedAtMs) >= pauseMs) {
                askedAtMs = nowMs;
                lookAndReport();
                slowed = pauseMs > busyMs();
            }
            return Math.max(1, pauseMs - Math.abs(clock.getAsLong() - askedAtMs));
        } catch (RuntimeException | Error e) {
            subscribers()
                    .keySet()
                    .forEach(worker -> worker.post(() -> {
                        throw e;
                    }));
            return SLOW_MS;
        }
    }

    private Map<Mailbox, Listener> subscribers() {
        synchronized (listeners) {
            return new LinkedHashMap<>(listeners);
        }
    }

    private boolean isUrgent() {
        return flow.idles() || subscribers().values().stream().anyMatch(Listener::holdsResults);
    }

    private long busyMs() {
        boolean local = isAllLocal();
        if (!isUrgent()) {
            return local ? SLOW_MS : REMOTE_SLOW_MS;
        }
        return Math.max(local ? BUSY_MS : REMOTE_BUSY_MS, Math.min(SLOW_MS, partitions.size()));
    }

    /** Whether this process runs every watched task, and so has their checkpoints without reading them. */
    private boolean isAllLocal() {
        Set<TopicPartition> local = new HashSet<>();
        group.running.values().forEach(task -> local.addAll(task.inputs()));
        return local.containsAll(partitions);
    }

    private void lookAndReport() {
        if (!group.partitionCounts().equals(partitionCounts)) {
            layOut(group.partitionCounts());
        }
        if (!laidOut) {
            pauseMs = BUSY_MS;
            return;
        }
        try {
            Reading look = look();
            Map<TopicPartition, Long> ends = new HashMap<>(look.ends());
            checkpointsEnd = Objects.requireNonNullElse(ends.remove(checkpoints.partition()), 0L);
            if (Math.abs(clock.getAsLong() - askedAtMs) > LOST_MS) {
                reporter.lostContact();
            }
            report = reporter.report(TaskProgress.look(askedAtMs, look.progress(), ends));
            pauseMs = look.equals(previous)
                    ? Math.max(
                            busyMs(), isUrgent() ? Math.min(SLOW_MS, pauseMs * 5 / 4) : Math.min(IDLE_MS, 2 * pauseMs))
                    : busyMs();
            previous = look;
            subscribers().forEach((worker, listener) -> worker.post(listener.onReport()));
        } catch (KafkaException e) {
            reporter.lostContact();
            pauseMs = SLOW_MS;
            boolean passes =
                    e instanceof RetriableException || e instanceof InterruptException || e instanceof WakeupException;
            if (!passes && Math.abs(askedAtMs - warnedAtMs) >= WARNING_MS) {
                warnedAtMs = askedAtMs;
                LOG.warn("Event time stands still, because the checkpoints or the topics' ends cannot be read.", e);
            }
        }
    }

    /**
     * The ends come second, so they cover all that was written before the checkpoints. They are high watermarks, since
     * the last stable offset hides what was committed behind another writer's open transaction.
     */
    private Reading look() {
        boolean usesTopic = checkpoints.usesTopic();
        boolean remote = !isAllLocal();
        if (usesTopic && mayBeRewound) {
            findRewound();
        } else if (usesTopic && remote) {
            checkpoints.tryRead(partitions, checkpointsEnd);
        }
        if (!usesTopic || Math.abs(askedAtMs - offsetsAtMs) >= OFFSETS_MS) {
            offsetsAtMs = askedAtMs;
            earlierOffsets = offsets;
            Map<TopicPartition, OffsetAndMetadata> found = new HashMap<>();
            Futures.await(admin.committedOffsets(partitions))
                    .forEach((input, commit) -> commit.ifPresent(present -> found.put(input, present)));
            offsets = found;
        }
        Map<TopicPartition, TaskProgress> progress = new HashMap<>();
        checkpoints.known(partitions).forEach((input, checkpoint) -> progress.put(input, checkpoint.progress()));
        rewound.entrySet().removeIf(input -> !input.getValue().last().equals(progress.get(input.getKey())));
        rewound.forEach((input, rewind) -> progress.put(input, rewind.next()));
        offsets.forEach((input, commit) -> CommitMetadata.progressIn(
                        input, commit, usesTopic && !commit.equals(earlierOffsets.get(input)))
                .ifPresent(carried -> progress.merge(
                        input,
                        carried,
                        (logged, other) -> offsetIn(logged, input) >= offsetIn(other, input) ? logged : other)));
        List<TopicPartition> asked = new ArrayList<>(partitions);
        if (usesTopic) {
            asked.add(checkpoints.partition());
        }
        Map<TopicPartition, Long> ends = new HashMap<>(await(admin.endOffsets(asked, IsolationLevel.READ_UNCOMMITTED)));
        endAtOpenTransactions(progress, ends);
        return new Reading(progress, ends);
    }

    /** An input whose reader has not moved may be stuck at someone else's open transaction. What lies behind that is no backlog yet. */
    private void endAtOpenTransactions(Map<TopicPartition, TaskProgress> progress, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, TaskProgress> before = previous == null ? Map.of() : previous.progress();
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
            await(admin.endOffsets(stuck.keySet(), IsolationLevel.READ_COMMITTED))
                    .forEach((input, stable) -> {
                        if (stable.equals(stuck.get(input))) {
                            ends.put(input, stable);
                        }
                    });
        }
    }

    /** The client asks for a deleted topic until it times out. The group knows much sooner that it has gone. */
    private <T> T await(Future<T> answer) {
        while (!Futures.isDoneWithin(answer, BUSY_MS)) {
            if (!group.partitionCounts().equals(partitionCounts)) {
                throw new TimeoutException("The topics have changed.");
            }
        }
        return Futures.await(answer);
    }

    /** Offsets move back only while the whole group is stopped, so it is enough to look once. */
    private void findRewound() {
        Map<TopicPartition, TaskCheckpoint> before =
                checkpoints.read(partitions).checkpoints();
        // A task that commits between these two readings has counted its rewind in the checkpoint that comes last.
        Map<TopicPartition, OffsetAndMetadata> commits =
                checkpoints.read(partitions).offsets();
        before.forEach((input, last) -> ResumePoint.ifRewound(commits, last.progress())
                .ifPresent(next -> rewound.put(input, new Rewind(last.progress(), next))));
        mayBeRewound = false;
    }

    private static long offsetIn(TaskProgress progress, TopicPartition input) {
        return progress.offsets().getOrDefault(input, -1L);
    }

    private void layOut(Map<String, Integer> counts) {
        partitionCounts = counts;
        laidOut = false;
        // An assignment that refuses to run names no topics. Their tasks are not quiet for that.
        if (!counts.keySet().containsAll(plan.whole().namedTopics())) {
            return;
        }
        Map<String, List<TopicPartition>> bySource = new HashMap<>();

        List<TopicPartition> all = new ArrayList<>();
        new TreeMap<>(counts)
                .forEach((topic, count) -> plan.whole()
                        .sourceOf(topic)
                        .map(NodeSpec::name)
                        .filter(flow::watches)
                        .map(source -> bySource.computeIfAbsent(source, first -> new ArrayList<>()))
                        .ifPresent(own -> {
                            for (int partition = 0; partition < count; partition++) {
                                own.add(new TopicPartition(topic, partition));
                                all.add(new TopicPartition(topic, partition));
                            }
                        }));
        partitions = all;
        inputs = all.stream()
                .filter(each -> plan.whole()
                        .sourceOf(each.topic())
                        .filter(source -> flow.isHop(source.name(), each.topic()))
                        .isEmpty())
                .toList();
        reporter.layOut(bySource);
        laidOut = true;
    }
}
