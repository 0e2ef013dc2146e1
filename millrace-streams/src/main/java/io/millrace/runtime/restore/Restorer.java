package io.millrace.runtime.restore;

import io.millrace.kafka.Fetched;
import io.millrace.kafka.Futures;
import io.millrace.kafka.LogReader;
import io.millrace.kafka.TaskTimeout;
import io.millrace.runtime.Shared;
import io.millrace.state.LogPosition;
import io.millrace.state.query.StoreSource;
import io.millrace.support.Closing;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a thread's new tasks, or its standbys, to the point where they could run: it gets their stores, takes their {@link RestorePlan}, and
 * replays their logs. It works in short steps and never waits for an answer, so running tasks go on in between.
 */
public final class Restorer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);
    private static final long OPENING_SLICE_MS = 50;
    private static final long READING_SLICE_MS = 20;
    /** State that gets near an end no older than this is warm, however fast its log grows. */
    private static final long WARM_WITHIN_MS = 5_000;

    /** Strays that were seen to arrive no longer ago are taken to be too new for compaction. */
    private static final long FRESH_STRAYS_MS = 30_000;

    private static final long FIRST_RETRY_MS = 50;
    private static final long LAST_RETRY_MS = 1_000;
    private static final long REPORT_MS = 30_000;

    /** A task that has caught up. */
    public record Ready(
            OpenStores stores, Set<TopicPartition> inputs, RestorePlan bearings, ChangelogWatch changelogs) {}

    /** Has stores, then bearings too, and is ready when no replay of its own is left. */
    private static final class Pending {
        final TaskId id;
        final Set<TopicPartition> inputs;
        final Map<TopicPartition, Replay> replays = new HashMap<>();

        final @Nullable StateRestoreListener listener;
        /** Whether its stores come straight from a standby's last round. */
        boolean following;

        @Nullable
        OpenStores stores;

        @Nullable
        RestorePlan bearings;

        @Nullable
        ChangelogWatch changelogs;

        @Nullable
        StrayPolicy strays;

        Pending(TaskId id, Set<TopicPartition> inputs, @Nullable StateRestoreListener listener) {
            this.listener = listener;
            this.id = id;
            this.inputs = inputs;
        }

        OpenStores stores() {
            return Objects.requireNonNull(stores);
        }
    }

    private record Question(List<Pending> tasks, CompletableFuture<RestorePlan> answer) {}

    private final Shared shared;
    private final LogReader reader;
    private final StoreSource.Role role;
    private final Runnable onMissingTopic;
    private final TaskTimeout patience;
    private final Map<TaskId, Pending> tasks = new LinkedHashMap<>();
    private final Map<TopicPartition, Pending> reading = new HashMap<>();
    /** When tasks that ran on this thread saw strays arrive in their changelogs. */
    private final Map<TaskId, Long> surprisedAtMs = new HashMap<>();

    private @Nullable Question question;
    private boolean aside;
    private long askAtMs;
    private long retryMs = FIRST_RETRY_MS;
    private long progressAtMs;

    public Restorer(Shared shared, LogReader reader, StoreSource.Role role, Runnable onMissingTopic) {
        this.role = role;
        this.shared = shared;
        this.reader = reader;
        this.onMissingTopic = onMissingTopic;
        this.patience = new TaskTimeout(isForStandbys() ? Long.MAX_VALUE : shared.settings.taskTimeoutMs());
    }

    private boolean isForStandbys() {
        return role == StoreSource.Role.STANDBY;
    }

    boolean has(TaskId id) {
        return tasks.containsKey(id);
    }

    public boolean isEmpty() {
        return tasks.isEmpty();
    }

    public boolean isReading() {
        return !reading.isEmpty();
    }

    /** Takes the stores too, if the caller has them. */
    public void add(
            TaskId id,
            Set<TopicPartition> inputs,
            @Nullable OpenStores stores,
            @Nullable StateRestoreListener listener) {
        Pending task = new Pending(id, inputs, listener);
        task.stores = stores;
        task.following = stores != null;
        tasks.put(id, task);
        progressAtMs = shared.clock.getAsLong();
    }

    /** Gives the task up, if it is here. What has been restored is kept. */
    public void remove(TaskId id) {
        Pending task = tasks.remove(id);
        if (task != null) {
            surprisedAtMs.remove(id);
        }
        if (task != null && task.stores != null) {
            try {
                stopReading(task);
            } finally {
                shared.state.park(task.stores());
            }
        }
        if (tasks.isEmpty()) {
            patience.succeeded();
        }
    }

    /** Leaves the reader to another restorer until the next step. */
    void standAside() {
        if (!aside) {
            aside = true;
            reading.keySet().forEach(reader::stop);
        }
    }

    /** Does a bounded amount of work, and waits for records no longer than it is told. */
    public void step(long nowMs, long waitMs) {
        if (aside) {
            aside = false;
            reading.forEach((log, task) -> reader.read(
                    log, Objects.requireNonNull(task.replays.get(log)).position()));
        }
        openStores(nowMs);
        if (question != null && question.answer().isDone()) {
            hear(question, nowMs);
        }
        if (question == null && nowMs >= askAtMs) {
            ask(nowMs);
        }
        boolean more = isReading() && read(nowMs, waitMs);
        while (more && isReading() && Math.abs(shared.clock.getAsLong() - nowMs) < READING_SLICE_MS) {
            more = read(nowMs, 0);
        }
        if (!isForStandbys() && nowMs - progressAtMs >= REPORT_MS) {
            progressAtMs = nowMs;
            LOG.warn(
                    "Tasks {} are waiting to start. Their brokers are unreachable, a stalled thread still has their stores, or an "
                            + "earlier owner left a transaction open, which ends at its transaction.timeout.ms.",
                    tasks.keySet());
        }
    }

    /** Hands over one task that has caught up, if there is one. */
    public @Nullable Ready takeReady() {
        for (Pending task : tasks.values()) {
            RestorePlan bearings = task.bearings;
            if (bearings != null && task.replays.isEmpty()) {
                tasks.remove(task.id);
                surprisedAtMs.remove(task.id);
                if (!isForStandbys()) {
                    task.stores().forgetReplays();
                }
                return new Ready(task.stores(), task.inputs, bearings, Objects.requireNonNull(task.changelogs));
            }
        }
        return null;
    }

    private void openStores(long nowMs) {
        for (Pending task : tasks.values()) {
            if (task.stores == null) {
                task.stores = shared.state.acquire(task.id, role);
                if (task.stores != null) {
                    task.stores.readsFrom(task.inputs);
                    progressAtMs = nowMs;
                }
                if (shared.clock.getAsLong() - nowMs >= OPENING_SLICE_MS) {
                    return;
                }
            }
        }
    }

    private void ask(long nowMs) {
        List<Pending> asking = tasks.values().stream()
                .filter(task -> task.stores != null && task.bearings == null)
                .toList();
        if (!asking.isEmpty()) {
            Set<TopicPartition> inputs = asking.stream()
                    .flatMap(task -> offsetsNeededBy(task).stream())
                    .collect(Collectors.toSet());
            Set<TopicPartition> logs = asking.stream()
                    .flatMap(task -> task.stores().logs.keySet().stream())
                    .collect(Collectors.toSet());
            question = new Question(asking, RestorePlan.take(shared, inputs, logs, !isForStandbys(), nowMs));
        }
    }

    private Set<TopicPartition> offsetsNeededBy(Pending task) {
        return isForStandbys()
                        && shared.settings.exactlyOnce()
                        && !task.stores().stores.subtopology().keepsTime()
                ? task.inputs.stream().filter(task.stores().logs::containsKey).collect(Collectors.toSet())
                : task.inputs;
    }

    private void hear(Question asked, long nowMs) {
        question = null;
        List<Pending> waiting = asked.tasks().stream()
                .filter(task -> task.equals(tasks.get(task.id)))
                .toList();
        if (waiting.isEmpty()) {
            return;
        }
        RestorePlan bearings;
        try {
            bearings = Futures.await(asked.answer());
        } catch (RetriableException e) {
            patience.failed(e, nowMs);
            if (e instanceof UnknownTopicOrPartitionException && retryMs == LAST_RETRY_MS) {
                onMissingTopic.run();
            }
            askAgainLater(nowMs);
            return;
        }
        patience.succeeded();
        Map<Boolean, List<Pending>> decided = waiting.stream()
                .collect(Collectors.partitioningBy(
                        task -> bearings.committed().keySet().containsAll(offsetsNeededBy(task))));
        decided.getOrDefault(true, List.of()).forEach(task -> begin(task, bearings, nowMs));
        if (decided.getOrDefault(false, List.of()).isEmpty()) {
            retryMs = FIRST_RETRY_MS;
        } else {
            askAgainLater(nowMs);
        }
    }

    private void askAgainLater(long nowMs) {
        askAtMs = nowMs + retryMs;
        retryMs = Math.min(LAST_RETRY_MS, 2 * retryMs);
    }

    private void begin(Pending task, RestorePlan bearings, long nowMs) {
        OpenStores stores = task.stores();
        Map<TopicPartition, LogSpan> spans = stores.logs.keySet().stream()
                .collect(Collectors.toMap(log -> log, log -> bearings.spanOf(log, stores)));
        // A standby has not been away. If it is slow, its replay finds out whether it can have missed anything.
        Set<TopicPartition> stale = stores.staleLogs(spans, task.following ? 0 : nowMs);
        if (!stale.isEmpty()) {
            rebuild(task, stale);
            return;
        }
        task.bearings = bearings;
        progressAtMs = nowMs;
        List<OffsetAndMetadata> commits = bearings.commitsOf(task.inputs);
        stores.stores.limitRestoredTime(commits, nowMs);
        TaskId id = task.id;
        ChangelogWatch changelogs = new ChangelogWatch(
                stores,
                spans,
                shared.settings.exactlyOnce() ? -1 : ChangelogMarks.suspectUntilMs(commits),
                () -> surprisedAtMs.put(id, shared.clock.getAsLong()));
        task.changelogs = changelogs;
        StrayPolicy strays = new StrayPolicy(isForStandbys(), sawStraysJustNow(id));
        task.strays = strays;
        spans.forEach((log, span) -> {
            LogPosition last = stores.checkpoints.get(log);
            Replay replay = stores.replay(log, span, bearings.askedAtMs(), task.listener);
            if (changelogs.watched(nowMs).contains(log)) {
                ChangelogMarks.endOf(span.topicId(), commits).ifPresent(end -> strays.watch(replay, end));
            }
            // A confirmation flushes users' own stores, which an idle standby should not do in every round.
            if (!task.following
                    || last == null
                    || nowMs - last.caughtUpAtMs() > Math.min(REPORT_MS, span.tombstoneLifeMs() / 4)) {
                confirm(task, replay);
            }
            if (!replay.isDone()) {
                task.replays.put(log, replay);
                follow(task, replay);
            }
        });
        treatStraysIfDue(task);
        judgeWarmth(task, nowMs);
    }

    private boolean sawStraysJustNow(TaskId id) {
        Long seenAtMs = surprisedAtMs.get(id);
        return seenAtMs != null && shared.clock.getAsLong() - seenAtMs <= FRESH_STRAYS_MS;
    }

    private void treatStraysIfDue(Pending task) {
        for (Replay replay : Objects.requireNonNull(task.strays).decideIfDue(shared.clock.getAsLong())) {
            if (task.equals(tasks.get(task.id))) {
                confirm(task, replay);
                follow(task, replay);
            }
        }
    }

    private void confirm(Pending task, Replay replay) {
        try {
            task.stores().confirm(Map.of(replay.partition, replay.checkpoint()));
        } catch (RuntimeException e) {
            abandon(task, e);
        }
    }

    /** Does what the replay's phase calls for. */
    private void follow(Pending task, Replay replay) {
        TopicPartition log = replay.partition;
        switch (replay.phase()) {
            case LOADING, RECOUNTING, RETRACTING -> {
                reading.put(log, task);
                reader.read(log, replay.position());
            }
            case BEFORE_STRAYS -> stopReading(log);
            case DONE -> {
                stopReading(log);
                task.replays.remove(log);
                if (!task.following && replay.restored() > 0) {
                    LOG.info("Restored {} records from {}.", replay.restored(), log);
                }
            }
            case STALE -> rebuild(task, Set.of(log));
        }
    }

    private void judgeWarmth(Pending task, long nowMs) {
        boolean near = remainingOf(task) <= shared.group.acceptableLag();
        boolean recent = nowMs - Objects.requireNonNull(task.bearings).askedAtMs() <= WARM_WITHIN_MS;
        if (near == recent) {
            task.stores().warm = near;
        }
    }

    private static long remainingOf(Pending task) {
        return task.replays.values().stream().mapToLong(Replay::remaining).sum();
    }

    private void rebuild(Pending task, Set<TopicPartition> logs) {
        tasks.put(task.id, new Pending(task.id, task.inputs, task.listener));
        try {
            stopReading(task);
        } finally {
            shared.state.wipe(task.stores(), logs);
        }
    }

    /** Returns whether records came. */
    private boolean read(long nowMs, long waitMs) {
        boolean fed = false;
        try {
            for (Fetched fetched : reader.poll(waitMs)) {
                Pending task = reading.get(fetched.partition());
                if (task != null) {
                    fed |= !fetched.records().isEmpty();
                    apply(task, Objects.requireNonNull(task.replays.get(fetched.partition())), fetched, nowMs);
                }
            }
        } catch (OffsetOutOfRangeException e) {
            for (TopicPartition log : e.partitions()) {
                Pending task = reading.get(log);
                if (task != null) {
                    LOG.warn(
                            "Task {} rebuilds its state from {}, because the log was cut while it was being read.",
                            task.id,
                            log);
                    rebuild(task, Set.of(log));
                }
            }
        }
        return fed;
    }

    private void apply(Pending task, Replay replay, Fetched fetched, long nowMs) {
        if (fetched.next().offset() == replay.position()) {
            return;
        }
        progressAtMs = nowMs;
        OpenStores stores = task.stores();
        Replay.Phase before = replay.phase();
        try {
            if (before == Replay.Phase.RECOUNTING) {
                replay.recount(fetched);
            } else if (before == Replay.Phase.RETRACTING) {
                Objects.requireNonNull(task.changelogs).retract(replay.within(fetched.records()));
                replay.retracted(fetched.next().offset());
            } else {
                List<ConsumerRecord<byte[], byte[]>> records = replay.within(fetched.records());
                stores.stores.state().restore(replay.partition, records);
                replay.advance(records, fetched.next().offset(), shared.clock.getAsLong());
                stores.stores.meters().restored(records.size(), remainingOf(task));
            }
            if (remainingOf(task) == 0) {
                stores.confirm(Map.of(replay.partition, replay.checkpoint()));
            } else {
                stores.confirmMidRestore(Map.of(replay.partition, replay.checkpoint()));
            }
        } catch (RuntimeException e) {
            abandon(task, e);
        }
        judgeWarmth(task, nowMs);
        if (replay.phase() != before || replay.position() < fetched.next().offset()) {
            follow(task, replay);
            treatStraysIfDue(task);
        }
    }

    /** Throws the failure. Stores that have failed, or hold rows that no checkpoint accounts for, must not reach the next owner. */
    private void abandon(Pending task, RuntimeException failure) {
        tasks.remove(task.id);
        Closing.all(failure, List.of(() -> stopReading(task), () -> shared.state.discard(task.stores())));
    }

    private void stopReading(Pending task) {
        task.replays.keySet().forEach(this::stopReading);
        task.replays.values().forEach(Replay::suspend);
    }

    private void stopReading(TopicPartition log) {
        if (reading.remove(log) != null) {
            reader.stop(log);
        }
    }

    @Override
    public void close() {
        reader.close();
    }
}
