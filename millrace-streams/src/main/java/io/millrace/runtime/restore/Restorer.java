package io.millrace.runtime.restore;

import io.millrace.kafka.Fetched;
import io.millrace.kafka.LogReader;
import io.millrace.kafka.TaskTimeout;
import io.millrace.state.LogPosition;
import io.millrace.state.query.StoreSource;
import io.millrace.support.Closing;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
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
 * replays their logs. It works in short steps, so that its thread can read its mail in between.
 */
public final class Restorer {
    private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);
    private static final long OPENING_SLICE_MS = 50;
    private static final long READING_SLICE_MS = 20;
    /** State that gets near an end no older than this is warm, however fast its log grows. */
    private static final long WARM_WITHIN_MS = 5_000;

    /** A standby's plan is made afresh this often, and otherwise only extended to its logs' new ends. */
    private static final long SURVEY_MS = 30_000;

    /** The same while it gains rows that expire, since the plan says up to which time they may. */
    private static final long EXPIRING_SURVEY_MS = 5_000;

    private static final long FIRST_RETRY_MS = 50;
    private static final long LAST_RETRY_MS = 1_000;
    private static final long REPORT_MS = 30_000;

    /** A task that has caught up. */
    public record Ready(OpenStores stores, Set<TopicPartition> inputs, RestorePlan plan) {}

    /** Has stores, then a plan too, and is ready when no replay of its own is left. */
    private static final class Pending {
        final TaskId id;
        final Set<TopicPartition> inputs;
        final Map<TopicPartition, Replay> replays = new HashMap<>();

        final @Nullable StateRestoreListener listener;

        /** The plan of a standby's last round, if its stores come straight from that. */
        @Nullable
        RestorePlan previous;

        @Nullable
        OpenStores stores;

        @Nullable
        RestorePlan plan;

        Pending(TaskId id, Set<TopicPartition> inputs, @Nullable StateRestoreListener listener) {
            this.listener = listener;
            this.id = id;
            this.inputs = inputs;
        }

        boolean isFollowing() {
            return previous != null;
        }

        RestorePlanner.Subject subject() {
            return new RestorePlanner.Subject(stores(), inputs);
        }

        OpenStores stores() {
            return Objects.requireNonNull(stores);
        }
    }

    private record Question(List<Pending> tasks, RestorePlanner.Question answer) {}

    private final LocalState state;
    private final RestorePlanner planner;
    private final long acceptableLag;
    private final LongSupplier clock;
    private final LogReader reader;
    private final StoreSource.Role role;
    private final StreamThreadCalls streamThread;
    private final Runnable onMissingTopic;
    private final TaskTimeout timeout;
    private final Map<TaskId, Pending> tasks = new LinkedHashMap<>();
    private final Map<TopicPartition, Pending> reading = new HashMap<>();

    private @Nullable Question question;
    private boolean aside;
    private long askAtMs;
    private long retryMs = FIRST_RETRY_MS;
    private long progressAtMs;

    Restorer(
            StoreSource.Role role,
            LocalState state,
            RestorePlanner planner,
            LogReader reader,
            TaskTimeout timeout,
            long acceptableLag,
            LongSupplier clock,
            StreamThreadCalls streamThread,
            Runnable onMissingTopic) {
        this.streamThread = streamThread;
        this.role = role;
        this.state = state;
        this.planner = planner;
        this.reader = reader;
        this.timeout = timeout;
        this.acceptableLag = acceptableLag;
        this.clock = clock;
        this.onMissingTopic = onMissingTopic;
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

    /** A standby brings its stores and plan along, as its last round left them. */
    public void add(
            TaskId id, Set<TopicPartition> inputs, @Nullable Ready resting, @Nullable StateRestoreListener listener) {
        Pending task = new Pending(id, inputs, listener);
        if (resting != null) {
            task.stores = resting.stores();
            task.previous = resting.plan();
        }
        tasks.put(id, task);
        progressAtMs = clock.getAsLong();
    }

    /** Gives the task up, if it is here. What has been restored is kept. */
    public void remove(TaskId id) {
        Pending task = tasks.remove(id);

        if (task != null && task.stores != null) {
            try {
                stopReading(task);
            } finally {
                state.park(task.stores());
            }
        }
        if (tasks.isEmpty()) {
            timeout.succeeded();
        }
    }

    /** Leaves the reader to another restorer until the next step, which goes on from where each replay is. */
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
        if (question != null) {
            hear(question, nowMs);
        }
        if (question == null && nowMs >= askAtMs) {
            ask(nowMs);
        }
        boolean more = isReading() && read(nowMs, waitMs);
        while (more && isReading() && Math.abs(clock.getAsLong() - nowMs) < READING_SLICE_MS) {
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
            RestorePlan plan = task.plan;
            if (plan != null && task.replays.isEmpty()) {
                tasks.remove(task.id);
                return new Ready(task.stores(), task.inputs, plan);
            }
        }
        return null;
    }

    private void openStores(long nowMs) {
        for (Pending task : tasks.values()) {
            if (task.stores == null) {
                task.stores = state.acquire(task.id, role);
                if (task.stores != null) {
                    task.stores.readsFrom(task.inputs);
                    progressAtMs = nowMs;
                }
                if (clock.getAsLong() - nowMs >= OPENING_SLICE_MS) {
                    return;
                }
            }
        }
    }

    private void ask(long nowMs) {
        List<Pending> asking = tasks.values().stream()
                .filter(task -> task.stores != null && task.plan == null)
                .toList();
        if (asking.isEmpty()) {
            return;
        }
        question = new Question(
                asking,
                asking.stream().allMatch(task -> hasRecentPlan(task, nowMs))
                        ? planner.askForEnds(
                                asking.stream()
                                        .collect(Collectors.toMap(
                                                Pending::subject, task -> Objects.requireNonNull(task.previous))),
                                nowMs)
                        : planner.ask(asking.stream().map(Pending::subject).toList(), !isForStandbys(), nowMs));
    }

    private static boolean hasRecentPlan(Pending task, long nowMs) {
        RestorePlan last = task.previous;
        boolean expires = last != null
                && last.extended()
                && task.stores().stores.subtopology().keepsTime();
        return last != null && Math.abs(nowMs - last.surveyedAtMs()) < (expires ? EXPIRING_SURVEY_MS : SURVEY_MS);
    }

    private void hear(Question asked, long nowMs) {
        List<Pending> waiting = asked.tasks().stream()
                .filter(task -> task.equals(tasks.get(task.id)))
                .toList();
        question = null;
        if (waiting.isEmpty()) {
            return;
        }
        Map<TaskId, RestorePlan> plans;
        try {
            plans = asked.answer().poll().orElse(null);
        } catch (RetriableException e) {
            timeout.failed(e, nowMs);
            if (e instanceof UnknownTopicOrPartitionException && retryMs == LAST_RETRY_MS) {
                onMissingTopic.run();
            }
            askAgainLater(nowMs);
            return;
        }
        if (plans == null) {
            question = asked;
            return;
        }
        timeout.succeeded();
        for (Pending task : waiting) {
            RestorePlan plan = plans.get(task.id);
            if (plan != null) {
                begin(task, plan, nowMs);
            }
        }
        if (waiting.stream().allMatch(task -> plans.containsKey(task.id))) {
            retryMs = FIRST_RETRY_MS;
        } else {
            askAgainLater(nowMs);
        }
    }

    private void askAgainLater(long nowMs) {
        askAtMs = nowMs + retryMs;
        retryMs = Math.min(LAST_RETRY_MS, 2 * retryMs);
    }

    private void begin(Pending task, RestorePlan plan, long nowMs) {
        OpenStores stores = task.stores();
        Map<TopicPartition, LogSpan> spans = plan.spans();
        Set<TopicPartition> stale = stores.staleLogs(spans, nowMs);
        if (!stale.isEmpty()) {
            rebuild(task, stale);
            return;
        }
        task.plan = plan;
        progressAtMs = nowMs;
        // The commit of a plan that was only extended may be older than the records that the stores have.
        if (plan.surveyedAtMs() == plan.askedAtMs()) {
            stores.stores.limitRestoredTime(plan.resume().progress());
        }
        if (!isForStandbys()) {
            stores.stores.state().resumeAt(plan.resume().progress().offsets());
        }
        spans.forEach((log, span) -> {
            LogPosition last = stores.positions.get(log);
            Replay replay = stores.replay(log, spans, plan.askedAtMs(), task.listener);
            // A confirmation flushes users' own stores, which an idle standby should not do in every round.
            if (!task.isFollowing()
                    || last == null
                    || nowMs - last.caughtUpAtMs() > Math.min(REPORT_MS, span.tombstoneLifeMs() / 4)) {
                confirm(task, replay);
            }
            if (!replay.isDone()) {
                task.replays.put(log, replay);
                follow(task, replay);
            }
        });
        judgeWarmth(task, nowMs);
    }

    private void confirm(Pending task, Replay replay) {
        try {
            task.stores().confirm(Map.of(replay.partition, replay.reached()));
        } catch (RuntimeException e) {
            abandon(task, e);
        }
    }

    /** Does what the replay's phase calls for. */
    private void follow(Pending task, Replay replay) {
        TopicPartition log = replay.partition;
        switch (replay.phase()) {
            case LOADING, RECOUNTING -> {
                reading.put(log, task);
                reader.read(log, replay.position());
            }

            case DONE -> {
                stopReading(log);
                task.replays.remove(log);
                if (!task.isFollowing() && replay.restored() > 0) {
                    LOG.info("Restored {} records from {}.", replay.restored(), log);
                }
            }
            case STALE -> rebuild(task, Set.of(log));
        }
    }

    private void judgeWarmth(Pending task, long nowMs) {
        boolean near = remainingOf(task) <= acceptableLag;
        boolean recent = nowMs - Objects.requireNonNull(task.plan).askedAtMs() <= WARM_WITHIN_MS;
        if (near == recent) {
            task.stores().warm = near;
        }
    }

    private static long remainingOf(Pending task) {
        return task.replays.values().stream().mapToLong(Replay::remaining).sum();
    }

    private void rebuild(Pending task, Set<TopicPartition> logs) {
        startOver(task, () -> state.wipe(task.stores(), logs));
    }

    private void startOver(Pending task, Runnable giveBackStores) {
        tasks.put(task.id, new Pending(task.id, task.inputs, task.listener));
        try {
            stopReading(task);
        } finally {
            giveBackStores.run();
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
                if (task != null && task.stores().writes(log)) {
                    LOG.warn(
                            "Task {} rebuilds its state from {}, because the log was cut while it was being read.",
                            task.id,
                            log);
                    rebuild(task, Set.of(log));
                } else if (task != null) {
                    // The files may hold what the input has just lost, so the next plan judges them.
                    startOver(task, () -> state.park(task.stores()));
                }
            }
        } catch (RuntimeException | Error e) {
            // The reader has passed records that were not applied, also those of other tasks. It must seek again.
            standAside();
            throw e;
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
            } else {
                List<ConsumerRecord<byte[], byte[]>> records = replay.within(fetched.records());
                if (task.isFollowing()) {
                    stores.stores.makeRoomFor(replay.partition.topic(), records);
                }
                stores.stores.state().restore(replay.partition, processed(stores, replay.partition, records));
                replay.advance(records, fetched.next().offset(), clock.getAsLong());
                stores.stores.meters().restored(records.size(), remainingOf(task));
            }
            if (remainingOf(task) == 0) {
                stores.confirm(Map.of(replay.partition, replay.reached()));
            } else {
                stores.confirmMidRestore(Map.of(replay.partition, replay.reached()));
                stores.stores.state().expectToRestore(replay.partition, replay.remaining());
            }
        } catch (RuntimeException e) {
            abandon(task, e);
        }
        judgeWarmth(task, nowMs);
        if (replay.phase() != before || replay.position() < fetched.next().offset()) {
            follow(task, replay);
        }
    }

    private List<ConsumerRecord<byte[], byte[]>> processed(
            OpenStores stores, TopicPartition log, List<ConsumerRecord<byte[], byte[]>> records) {
        return stores.stores
                .skippedIn(log.topic())
                .map(skipped -> streamThread.call(() -> skipped.removeFrom(records)))
                .orElse(records);
    }

    /** Throws the failure. Stores that have failed, or hold rows that no position accounts for, must not reach the next owner. */
    private void abandon(Pending task, RuntimeException failure) {
        tasks.remove(task.id);
        Closing.all(failure, List.of(() -> stopReading(task), () -> state.discard(task.stores())));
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
}
