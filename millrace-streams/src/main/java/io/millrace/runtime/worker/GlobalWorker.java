package io.millrace.runtime.worker;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.config.Guarantee;
import io.millrace.config.RuntimeSettings;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.Futures;
import io.millrace.kafka.LogReader;
import io.millrace.kafka.TaskTimeout;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.runtime.Services;
import io.millrace.runtime.lifecycle.Controls;
import io.millrace.runtime.lifecycle.StartGate;
import io.millrace.runtime.restore.LogSpan;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.restore.Replay;
import io.millrace.state.LogPosition;
import io.millrace.state.TaskState;
import io.millrace.support.Closing;
import io.millrace.task.Outbox;
import io.millrace.task.Task;
import io.millrace.task.TaskEnvironment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the global stores up to date, as a step function. Their offsets live only in their files.
 *
 * <p>Until they have caught up, a global table takes its topic's bytes as they are, like any table that is restored from its
 * source. The records of every other store pass through its processor.
 */
final class GlobalWorker implements AutoCloseable {
    private static final long MAX_COMMIT_MS = 1_000;

    private final Clients clients;
    private final RuntimeSettings settings;
    private final TaskEnvironment environment;
    private final Plan plan;
    private final ClusterAdmin admin;
    private final Controls controls;
    private final StartGate gate;
    private final LongSupplier clock;

    private final LogReader reader;
    private final TaskTimeout timeout;
    private final IsolationLevel isolation;
    private final Map<TopicPartition, Replay> replays = new HashMap<>();
    private final Map<TopicPartition, Long> resumeAt = new HashMap<>();
    private final Set<String> tableTopics;

    /** How far the tables have been restored, of which the task knows nothing. */
    private final Map<TopicPartition, Long> restoredTo = new HashMap<>();

    private @Nullable CompletableFuture<Map<TopicPartition, LogSpan>> spans;
    private @Nullable OpenStores stores;
    private @Nullable Task task;
    private boolean stale;
    /** Whether the stores have been rebuilt for deletions that they may have missed. */
    private boolean wasInDoubt;

    private long askedAtMs;
    private long committedAtMs;

    /** The global task has no sinks, and sends no dead letters. */
    private static final class NoOutbox implements Outbox {
        @Override
        public void send(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure) {
            throw new IllegalStateException("A global store has no sinks.");
        }

        @Override
        public int partitionCount(String topic) {
            throw new IllegalStateException("A global store has no sinks.");
        }
    }

    GlobalWorker(Services services) {
        this.clients = services.clients();
        this.settings = services.settings();
        this.environment = services.environment();
        this.plan = services.plan();
        this.admin = services.admin();
        this.controls = services.controls();
        this.gate = services.gate();
        this.clock = services.clock();

        this.reader = clients.globalReader();
        this.timeout = new TaskTimeout(settings.taskTimeoutMs());
        this.isolation = Guarantee.isolationOf(environment.config().getGlobalConsumerConfigs(""));
        this.tableTopics = plan.global().stores().stream()
                .filter(PlannedStore::ofDsl)
                .map(store -> Objects.requireNonNull(store.log()).topic())
                .collect(Collectors.toSet());
    }

    /** Until it has, {@link #runOnce} returns at once. */
    boolean hasBegun() {
        return task != null;
    }

    void runOnce(long nowMs) {
        if (task != null) {
            feed(task, nowMs);
        } else if (spans == null) {
            askedAtMs = nowMs;
            spans = lookUp();
        } else if (spans.isDone()) {
            CompletableFuture<Map<TopicPartition, LogSpan>> answer = spans;
            spans = null;
            try {
                begin(Futures.await(answer), nowMs);
                timeout.succeeded();
            } catch (RetriableException e) {
                timeout.failed(e, nowMs);
            }
        }
    }

    private CompletableFuture<Map<TopicPartition, LogSpan>> lookUp() {
        Set<String> names = plan.global().namedTopics();
        return admin.describe(names).thenCompose(topics -> {
            List<String> missing =
                    names.stream().filter(name -> !topics.containsKey(name)).toList();
            if (!missing.isEmpty()) {
                throw new MissingSourceTopicException(
                        "The topics %s of global stores do not exist. Create them, or correct their names, and start the application again."
                                .formatted(missing));
            }
            Set<TopicPartition> partitions = new HashSet<>();
            topics.forEach((name, topic) -> IntStream.range(0, topic.partitions())
                    .forEach(index -> partitions.add(new TopicPartition(name, index))));
            return LogSpan.lookUp(admin, topics, partitions, isolation);
        });
    }

    private void begin(Map<TopicPartition, LogSpan> looked, long nowMs) {
        Map<TopicPartition, LogSpan> found = new HashMap<>(looked);
        // On a busy topic each further rebuild would be in the same doubt as the first.
        if (wasInDoubt) {
            found.replaceAll((partition, span) -> span.trusted());
        }
        OpenStores opened = new OpenStores(TaskEnvironment.GLOBAL_TASK, plan.global(), environment);
        stores = opened;
        opened.readsFrom(found.keySet());
        // A store may be filled from several partitions, so it cannot be wiped for one of them and kept for another.
        stale = !opened.staleLogs(found, nowMs).isEmpty();
        if (stale) {
            closeStores();
            return;
        }
        restoredTo.clear();
        Map<TopicPartition, Long> starts = new HashMap<>();
        found.keySet().forEach(partition -> {
            Replay replay = opened.replay(partition, found, askedAtMs, controls.restoreListener);
            replays.put(partition, replay);
            starts.put(partition, replay.position());
            reader.read(partition, replay.position());
        });
        task = Task.start(opened.stores, found.keySet(), TaskProgress.NONE.orStartingAt(starts), new NoOutbox(), nowMs);
        announceIfLoaded(task, nowMs);
    }

    private void feed(Task global, long startMs) {
        List<Fetched> polled;
        try {
            polled = reader.poll(Math.max(0, Math.min(settings.pollMs(), global.nextPunctuationMs() - startMs)));
        } catch (OffsetOutOfRangeException e) {
            if (gate.globalsLoaded.isDone()) {
                throw new StreamsException(
                        "The global stores have lost their place in %s, which was cut or recreated. Start the application again to go on."
                                .formatted(e.partitions()),
                        e);
            }
            closeStores();
            return;
        }
        long nowMs = clock.getAsLong();
        for (Fetched fetched : polled) {
            Replay replay = Objects.requireNonNull(replays.get(fetched.partition()));
            if (replay.phase() == Replay.Phase.RECOUNTING) {
                replay.recount(fetched);
                if (replay.isDone()) {
                    reader.read(replay.partition, Objects.requireNonNull(resumeAt.remove(replay.partition)));
                }
                continue;
            }
            boolean restores = !gate.globalsLoaded.isDone() && tableTopics.contains(replay.partition.topic());
            if (restores) {
                restore(global, fetched, nowMs);
            } else {
                process(global, fetched, nowMs);
            }
            if (replay.phase() == Replay.Phase.LOADING) {
                replay.advance(replay.within(fetched.records()), fetched.next().offset(), nowMs);
                if (replay.phase() == Replay.Phase.RECOUNTING) {
                    resumeAt.put(replay.partition, fetched.next().offset());
                    reader.read(replay.partition, replay.position());
                }
            }
            if (restores) {
                confirmRestored(
                        global.stores().state(),
                        replay.partition,
                        fetched.next().offset(),
                        nowMs);
            }
        }
        if (replays.values().stream().anyMatch(replay -> replay.phase() == Replay.Phase.STALE)) {
            stale = true;
            wasInDoubt = true;
            closeStores();
            return;
        }
        global.punctuate(nowMs);
        if (global.isCommitRequested()
                || (global.hasUnsealedWork()
                        && Math.abs(nowMs - committedAtMs) >= Math.min(MAX_COMMIT_MS, settings.caughtUpCommitMs()))) {
            commit(global, nowMs);
        }
        announceIfLoaded(global, nowMs);
    }

    private void process(Task global, Fetched fetched, long nowMs) {
        global.add(fetched.partition(), fetched.records(), fetched.next());
        while (global.hasRecords()) {
            global.process(nowMs, Integer.MAX_VALUE);
            if (global.needsCommit()) {
                commit(global, nowMs);
            }
        }
    }

    private void restore(Task global, Fetched fetched, long nowMs) {
        // The confirm of these records covers all stores, so the others must not be ahead of their positions.
        if (global.hasUnsealedWork()) {
            commit(global, nowMs);
        }
        List<ConsumerRecord<byte[], byte[]>> records = global.stores()
                .skippedIn(fetched.partition().topic())
                .map(skipped -> skipped.removeFrom(fetched.records()))
                .orElse(fetched.records());
        global.stores().state().restore(fetched.partition(), records);
    }

    private void confirmRestored(TaskState state, TopicPartition partition, long offset, long nowMs) {
        restoredTo.put(partition, offset);
        state.confirmMidRestore(Map.of(partition, positionAt(partition, offset, nowMs)));
        state.expectToRestore(
                partition,
                replays.values().stream()
                        .filter(replay -> replay.partition.topic().equals(partition.topic()))
                        .mapToLong(Replay::remaining)
                        .sum());
    }

    private void announceIfLoaded(Task global, long nowMs) {
        if (!gate.globalsLoaded.isDone() && replays.values().stream().allMatch(Replay::isDone)) {
            commit(global, nowMs);
            environment.globalStores().putAll(global.stores().stores());
            gate.globalsLoaded.complete(null);
        }
    }

    private void commit(Task global, long nowMs) {
        Map<TopicPartition, LogPosition> reached = new HashMap<>();
        global.seal()
                .progress()
                .offsets()
                .forEach((partition, offset) -> reached.put(
                        partition,
                        positionAt(partition, Math.max(offset, restoredTo.getOrDefault(partition, 0L)), nowMs)));
        global.confirm(reached);
        committedAtMs = nowMs;
    }

    private LogPosition positionAt(TopicPartition partition, long offset, long nowMs) {
        Replay replay = Objects.requireNonNull(replays.get(partition));
        LogPosition loaded = replay.reached();
        return new LogPosition(offset, loaded.topicId(), replay.isDone() ? nowMs : loaded.caughtUpAtMs());
    }

    private void closeStores() {
        List<Runnable> steps = new ArrayList<>();
        Task closing = task;
        OpenStores open = stores;
        if (closing != null) {
            if (closing.isIntact() && !stale) {
                steps.add(() -> commit(closing, clock.getAsLong()));
            }
            steps.add(closing::close);
        }
        if (open != null) {
            steps.add(stale ? open.stores.state()::wipe : open.stores::close);
        }
        task = null;
        stores = null;
        stale = false;
        Closing.all(null, steps);
    }

    /** To be called once no task reads the stores any more. */
    @Override
    public void close() {
        environment.globalStores().clear();
        Closing.all(null, List.of(this::closeStores, reader::close));
    }
}
