package io.millrace.runtime.query;

import io.millrace.runtime.Services;
import io.millrace.runtime.lifecycle.Controls;
import io.millrace.runtime.lifecycle.StartGate;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.worker.GroupView;
import io.millrace.runtime.worker.RunningTask;
import io.millrace.spi.Counter;
import io.millrace.spi.Failure;
import io.millrace.spi.Inspection;
import io.millrace.spi.NodeHold;
import io.millrace.spi.Snapshot;
import io.millrace.spi.Status;
import io.millrace.spi.Status.ThreadStatus;
import io.millrace.spi.TaskStatus;
import io.millrace.spi.TaskStatus.Role;
import io.millrace.task.DropLog;
import io.millrace.task.FrequentKey;
import io.millrace.task.Inspector;
import io.millrace.task.Task;
import io.millrace.task.TaskEnvironment;
import io.millrace.task.Whereabouts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** Shows an instance to its console. A {@link Snapshot} is taken from what the threads publish anyway, so a stuck one shows too. */
public final class StatusReader {
    /** Longer than a poll. */
    private static final long ANSWER_MS = 250;

    private final String clientId;
    private final LongSupplier clock;
    private final TaskEnvironment environment;
    private final Controls controls;
    private final StartGate gate;
    private final GroupView group;
    private final LocalState localState;

    private final Supplier<State> state;
    private final Supplier<Set<ThreadMetadata>> threads;
    private final Supplier<@Nullable Failure> lastFailure;
    private final ClusterProbe cluster;

    public StatusReader(
            String clientId,
            Services services,
            Supplier<State> state,
            Supplier<Set<ThreadMetadata>> threads,
            Supplier<@Nullable Failure> lastFailure) {
        this.lastFailure = lastFailure;
        this.clientId = clientId;
        this.clock = services.clock();
        this.environment = services.environment();
        this.controls = services.controls();
        this.gate = services.gate();
        this.group = services.group();
        this.localState = services.state();

        this.state = state;
        this.threads = threads;
        this.cluster = new ClusterProbe(services);
    }

    public synchronized Snapshot read() {
        State current = state.get();
        if (current.isRunningOrRebalancing()) {
            cluster.refresh(watchedPartitions(), clock.getAsLong());
        }
        long nowMs = clock.getAsLong();
        TaskReadings readings = new TaskReadings(environment.metrics().metrics());
        Tasks tasks = new Tasks(readings, cluster.ends(nowMs));
        List<ThreadStatus> described = new ArrayList<>();
        for (ThreadMetadata thread : threads.get()) {
            String name = thread.threadName().substring(clientId.length() + 1);
            described.add(new ThreadStatus(name, thread.threadState(), silentMs(name, nowMs)));
            thread.activeTasks().forEach(task -> tasks.addActive(task, name));
            thread.standbyTasks().forEach(task -> tasks.addStandby(task, name));
        }
        described.sort(Comparator.comparingInt(thread -> numberOf(thread.name())));
        tasks.found.sort(Comparator.comparing(task -> TaskId.parse(task.id())));

        Status status = new Status(
                environment.config().getString(StreamsConfig.APPLICATION_ID_CONFIG),
                clientId,
                nowMs,
                current,
                controls.paused,
                cluster.isReachable(),
                !gate.globalsLoaded.isDone(),
                lastFailure.get(),
                described,
                tasks.found,
                readings.watermarks());
        return new Snapshot(status, counters(readings));
    }

    public synchronized Inspection inspect() {
        Map<Task, CompletableFuture<?>> questions = new HashMap<>();
        group.running.values().forEach(running -> questions.put(running.task, running.task.inspector.ask()));
        CompletableFuture.allOf(questions.values().toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, ANSWER_MS, TimeUnit.MILLISECONDS)
                .join();
        List<NodeHold> holds = new ArrayList<>();
        List<FrequentKey> keys = new ArrayList<>();
        Set<String> unanswered = new HashSet<>();
        questions.forEach((task, question) -> {
            if (!question.isDone()) {
                unanswered.addAll(task.inspector.reportingNodes());
            }
            Inspector.Answer answer = task.inspector.answer();
            answer.holds()
                    .forEach(hold -> holds.add(new NodeHold(task.id().toString(), hold.getKey(), hold.getValue())));
            keys.addAll(answer.keys());
        });
        return new Inspection(holds, unanswered, keys);
    }

    public List<Whereabouts> whereabouts() {
        return group.running.values().stream()
                .map(running -> running.task.whereabouts())
                .filter(Objects::nonNull)
                .toList();
    }

    private Set<TopicPartition> watchedPartitions() {
        Set<TopicPartition> partitions = new HashSet<>();
        group.running.values().forEach(task -> partitions.addAll(task.inputs()));
        localState.open().stream()
                .filter(stores -> stores.role != null && !group.running.containsKey(stores.id))
                .forEach(stores -> partitions.addAll(stores.logs.keySet()));
        return partitions;
    }

    private long silentMs(String thread, long nowMs) {
        return Math.max(0, nowMs - group.polledAtMs.getOrDefault(numberOf(thread), nowMs));
    }

    private static int numberOf(String thread) {
        return Integer.parseInt(thread.substring(thread.lastIndexOf('-') + 1));
    }

    private List<Counter> counters(TaskReadings readings) {
        List<Counter> counters = new ArrayList<>(readings.traffic());
        group.running.forEach((id, running) -> {
            String task = id.toString();
            running.task.received().forEach((node, records) -> {
                if (records > 0) {
                    counters.add(new Counter(task, Counter.Kind.RECEIVED, node, "", records));
                }
            });
            for (DropLog.Count drops : running.stores.stores.drops()) {
                counters.add(new Counter(task, Counter.Kind.DROPPED, drops.where(), drops.reason(), drops.records()));
            }
        });
        return counters;
    }

    /** Gathers the tasks of one status. */
    private final class Tasks {
        final List<TaskStatus> found = new ArrayList<>();

        private final TaskReadings readings;
        private final Map<TopicPartition, Long> ends;
        private final Map<TaskId, OpenStores> open = localState.open().stream()
                .collect(Collectors.toMap(stores -> stores.id, stores -> stores, (old, next) -> next));

        Tasks(TaskReadings readings, Map<TopicPartition, Long> ends) {
            this.readings = readings;
            this.ends = ends;
        }

        void addActive(TaskMetadata task, String thread) {
            RunningTask running = group.running.get(task.taskId());
            if (running == null) {
                long remaining = readings.unrestored(task.taskId());
                // Only the restore knows where it will stop, and it says so with its first batch.
                add(task, thread, Role.RESTORING, remaining > 0 ? Long.valueOf(remaining) : changelogLag(task));
            } else {
                Long end = behind(running.inputs(), input -> 0);
                add(task, thread, Role.RUNNING, end == null ? null : Math.max(0, end - running.processedOffsets));
            }
        }

        void addStandby(TaskMetadata task, String thread) {
            add(task, thread, Role.STANDBY, changelogLag(task));
        }

        private @Nullable Long changelogLag(TaskMetadata task) {
            OpenStores stores = open.get(task.taskId());
            return stores == null ? null : behind(stores.logs.keySet(), stores::positionIn);
        }

        private @Nullable Long behind(Collection<TopicPartition> partitions, ToLongFunction<TopicPartition> position) {
            long total = 0;
            for (TopicPartition partition : partitions) {
                Long end = ends.get(partition);
                if (end == null) {
                    return null;
                }
                total += Math.max(0, end - position.applyAsLong(partition));
            }
            return total;
        }

        private void add(TaskMetadata task, String thread, Role role, @Nullable Long lag) {
            TaskId id = task.taskId();
            OpenStores stores = open.get(id);
            found.add(new TaskStatus(
                    id.toString(),
                    id.subtopology(),
                    thread,
                    role,
                    task.topicPartitions().stream()
                            .map(TopicPartition::toString)
                            .sorted()
                            .toList(),
                    lag,
                    stores == null ? 0 : stores.position(),
                    readings.cachedBytes(id)));
        }
    }
}
