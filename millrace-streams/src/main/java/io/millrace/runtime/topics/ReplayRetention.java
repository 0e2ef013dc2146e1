package io.millrace.runtime.topics;

import io.millrace.checkpoint.CommitMetadata;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.ClusterAdmin.TopicSettings;
import io.millrace.kafka.Futures;
import io.millrace.plan.Plan;
import io.millrace.plan.TopicLayout;
import io.millrace.runtime.commit.ChangelogWatcher;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.state.StateChanges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when changelogs must keep more than usual. Brokers judge a record's age by their own clock, so during a replay
 * they would remove rows that a store still needs. Whoever is about to write such a row has the topic's setting raised,
 * and the owner of the sub-topology's first task lowers it as the slowest task catches up.
 */
public final class ReplayRetention implements ChangelogWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(ReplayRetention.class);

    /** Commits go on while a broker hangs. Brokers look for old segments only every five minutes by default. */
    private static final long PATIENCE_MS = 5_000;

    private final List<TimedChangelog> changelogs;
    private final ClusterAdmin admin;
    private final CheckpointStore checkpoints;
    private final HistorySettings values;
    private final ReplayPurge purge;
    private final LongSupplier clock;
    private final boolean wantsUnlimited;

    /** By topic, as of the last round. Unlimited also after a failure to raise it, so that one attempt a round is made. */
    private final Map<String, Long> keptMs = new ConcurrentHashMap<>();

    /** The store times at which seals were last searched for old records. */
    private final Map<TopicPartition, Long> searchedAtMs = new ConcurrentHashMap<>();

    private final Set<TopicPartition> written = ConcurrentHashMap.newKeySet();

    /** Of the topics that are raised. Only the rounds use it. */
    private final Map<String, ReplayProgress> replays = new HashMap<>();

    private volatile @Nullable ExecutorService executor;

    public ReplayRetention(
            Plan plan, StreamsConfig config, Clients clients, CheckpointStore checkpoints, LongSupplier clock) {
        this.changelogs = TimedChangelog.allOf(plan, config);
        this.admin = clients.admin();
        this.checkpoints = checkpoints;
        this.values = new HistorySettings(admin, new FormerSettings(plan, clients, admin, clock));
        this.purge = new ReplayPurge(admin, clients::upkeepReader, clock);
        this.clock = clock;
        Object asked = config.originals().get(StreamsConfig.topicPrefix(TopicConfig.RETENTION_MS_CONFIG));
        this.wantsUnlimited = String.valueOf(asked).trim().equals("-1");
    }

    public boolean hasChangelogs() {
        return !changelogs.isEmpty();
    }

    /** Nothing is raised before this. The executor must have one thread, which also runs {@link #follow}. */
    public void raiseOn(ExecutorService executor) {
        this.executor = executor;
    }

    @Override
    public void beforeWriting(TaskId task, TaskProgress progress, StateChanges changes) {
        ExecutorService raiser = executor;
        if (raiser == null || changes.isEmpty()) {
            return;
        }
        long nowMs = clock.getAsLong();
        for (TimedChangelog log : changelogs) {
            if (log.subtopology() != task.subtopology()) {
                continue;
            }
            long timeMs = log.timeMs(progress);
            if (timeMs >= 0 && !log.history().ofVersions()) {
                noteReplay(log, new TopicPartition(log.topic(), task.partition()), progress, changes, nowMs);
            }
            if (timeMs < 0 || isKept(log, nowMs - timeMs)) {
                continue;
            }
            // In a live task, a store that gets no records is behind too. That should not cost a search at each commit.
            Long beforeMs = searchedAtMs.put(new TopicPartition(log.topic(), task.partition()), timeMs);
            boolean starved = Objects.equals(beforeMs, timeMs) && isKept(log, nowMs - progress.streamTimeMs());
            if (!starved && !isKept(log, nowMs - oldestMs(log, changes, nowMs))) {
                raise(raiser, log, nowMs - timeMs);
            }
        }
    }

    private void noteReplay(
            TimedChangelog log, TopicPartition partition, TaskProgress progress, StateChanges changes, long nowMs) {
        long expiredMs = nowMs - log.history().usualMs();
        // A first seal can hold a whole replay, and end in the present.
        boolean first = written.add(partition);
        if (progress.streamTimeMs() < expiredMs || (first && oldestMs(log, changes, nowMs) < expiredMs)) {
            purge.replays(partition, Math.min(expiredMs, progress.streamTimeMs()));
        }
    }

    private boolean isKept(TimedChangelog log, long behindMs) {
        return RaisedValue.covers(keptMs.getOrDefault(log.topic(), log.history().usualMs()), log.history(), behindMs);
    }

    private static long oldestMs(TimedChangelog log, StateChanges changes, long nowMs) {
        return Math.min(nowMs, changes.oldestPutMs(log.topic()));
    }

    private void raise(ExecutorService raiser, TimedChangelog log, long behindMs) {
        Runnable raising =
                () -> keptMs.put(log.topic(), values.raise(log, behindMs).orElse(TimedChangelog.UNLIMITED));
        Optional<Exception> failure = failureOf(() -> raiser.submit(raising));
        // An instance's last commit comes while its housekeeper stops, or after that.
        if (failure.isPresent() && raiser.isShutdown()) {
            failure = failureOf(() -> CompletableFuture.runAsync(raising, Runnable::run));
        }
        failure.ifPresent(cause -> {
            keptMs.put(log.topic(), TimedChangelog.UNLIMITED);
            LOG.info("{} of {} is not raised yet. Cause: {}", log.history().setting(), log.topic(), cause.toString());
        });
    }

    private static Optional<Exception> failureOf(Supplier<Future<?>> job) {
        try {
            job.get().get(PATIENCE_MS, TimeUnit.MILLISECONDS);
            return Optional.empty();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (RejectedExecutionException | CancellationException | ExecutionException | TimeoutException e) {
            return Optional.of(e);
        }
    }

    /** One round. It waits for the cluster. */
    void follow(Supplier<TopicLayout> layout, Set<TaskId> running) {
        Map<String, TopicSettings> settings = readSettings();
        for (TimedChangelog log : changelogs) {
            long foundMs = log.valueMs(settings.getOrDefault(log.topic(), TopicSettings.HIDDEN));
            Optional<RaisedValue> raised = RaisedValue.of(foundMs);
            if (raised.isPresent() && running.contains(new TaskId(log.subtopology(), 0))) {
                ReplayProgress replay = replays.computeIfAbsent(log.topic(), first -> new ReplayProgress());
                values.follow(log, foundMs, raised.get(), replay.next(writersOf(log, layout.get()), clock.getAsLong()));
            } else {
                replays.remove(log.topic());
            }
        }
        purgeReplayed(layout);
    }

    private void purgeReplayed(Supplier<TopicLayout> layout) {
        List<TimedChangelog> replayed = changelogs.stream()
                .filter(log -> !purge.replayedIn(log.topic()).isEmpty())
                .toList();
        if (replayed.isEmpty()) {
            return;
        }
        Map<String, TopicSettings> settings = readSettings();
        Map<TopicPartition, ReplayPurge.Limits> limits = new HashMap<>();
        for (TimedChangelog log : replayed) {
            TopicSettings found = settings.getOrDefault(log.topic(), TopicSettings.HIDDEN);
            // A retention that the application cannot see may be an operator's longer one.
            if (!found.values().containsKey(log.history().setting()) || log.keptMs(found) < 0) {
                continue;
            }
            long retainedFromMs = clock.getAsLong() - log.keptMs(found);
            Set<TopicPartition> partitions = purge.replayedIn(log.topic());
            for (ReplayProgress.Writer writer : writersOf(log, layout.get())) {
                TopicPartition partition = new TopicPartition(log.topic(), writer.partition());
                if (partitions.contains(partition)) {
                    limits.put(
                            partition,
                            new ReplayPurge.Limits(
                                    log,
                                    retainedFromMs,
                                    log.neededFromMs(writer.storeTimeMs()),
                                    writer.streamTimeMs()));
                }
            }
        }
        purge.run(limits);
    }

    /**
     * Takes over the values that the first release has set, which bear no mark. To be called before anything is
     * committed, since only its commits tell its -1 from an operator's. It waits for the cluster.
     */
    void prepare(TopicLayout layout) {
        if (changelogs.isEmpty()) {
            return;
        }
        Map<String, TopicSettings> settings = readSettings();
        List<TimedChangelog> suspects = changelogs.stream()
                .filter(log -> mayBeFromFirstRelease(log, settings.getOrDefault(log.topic(), TopicSettings.HIDDEN)))
                .toList();
        if (suspects.isEmpty() || !firstReleaseRanLast(layout)) {
            return;
        }
        for (TimedChangelog log : suspects) {
            TopicSettings found = settings.get(log.topic());
            if (found == null) {
                values.warnNotLowered(log, "Millrace 0.1.0 may have set -1, and the application cannot read it.");
            } else {
                ReplayProgress.Need need = new ReplayProgress().next(writersOf(log, layout), clock.getAsLong());
                values.follow(log, log.valueMs(found), RaisedValue.FROM_USUAL, need);
            }
        }
        readSettings();
    }

    private boolean mayBeFromFirstRelease(TimedChangelog log, TopicSettings settings) {
        if (settings.inherited().contains(log.history().setting())) {
            return false;
        }
        if (log.history().ofVersions()) {
            long extraMs = log.valueMs(settings) - log.history().usualMs();
            return extraMs > 0 && extraMs % RaisedValue.DAY_MS == 0;
        }
        return !wantsUnlimited && (settings.equals(TopicSettings.HIDDEN) || log.valueMs(settings) < 0);
    }

    private boolean firstReleaseRanLast(TopicLayout layout) {
        List<TopicPartition> inputs =
                layout.tasks().values().stream().flatMap(Set::stream).toList();
        return CommitMetadata.areFromFirstRelease(Futures.await(admin.committedOffsets(inputs)).values().stream()
                .flatMap(Optional::stream)
                .toList());
    }

    private Map<String, TopicSettings> readSettings() {
        Map<String, TopicSettings> settings = Futures.await(
                admin.settings(changelogs.stream().map(TimedChangelog::topic).toList()));
        changelogs.forEach(
                log -> keptMs.put(log.topic(), log.keptMs(settings.getOrDefault(log.topic(), TopicSettings.HIDDEN))));
        return settings;
    }

    private List<ReplayProgress.Writer> writersOf(TimedChangelog log, TopicLayout layout) {
        Map<TaskId, Set<TopicPartition>> tasks = new HashMap<>(layout.tasks());
        tasks.keySet().removeIf(task -> task.subtopology() != log.subtopology());
        List<TopicPartition> all = tasks.values().stream().flatMap(Set::stream).toList();
        CheckpointStore.Committed commits = checkpoints.read(all);
        Map<TopicPartition, Long> positions = new HashMap<>(Futures.await(admin.startOffsets(all)));
        for (Map.Entry<TopicPartition, OffsetAndMetadata> commit :
                commits.offsets().entrySet()) {
            positions.merge(commit.getKey(), commit.getValue().offset(), Math::max);
        }
        Map<TopicPartition, Long> ends = Futures.await(admin.endOffsets(all, IsolationLevel.READ_COMMITTED));
        List<ReplayProgress.Writer> writers = new ArrayList<>();
        tasks.forEach((task, inputs) -> {
            TaskProgress progress = commits.progressOf(inputs);
            writers.add(new ReplayProgress.Writer(
                    task.partition(),
                    progress.streamTimeMs(),
                    log.timeMs(progress),
                    inputs.stream()
                            .anyMatch(input -> positions.getOrDefault(input, 0L) < ends.getOrDefault(input, 0L))));
        });
        return writers;
    }
}
