package io.millrace.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.checkpoint.CommitMetadata;
import io.millrace.checkpoint.ResumePoint;
import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.metrics.MetricsRegistry;
import io.millrace.plan.Plan;
import io.millrace.plan.TimeFlows;
import io.millrace.plan.TopicLayout;
import io.millrace.state.StateBackend;
import io.millrace.state.StateChanges;
import io.millrace.state.memory.StateSettings;
import io.millrace.state.memory.TieredBackend;
import io.millrace.support.KeyPartitions;
import io.millrace.testing.TestConfigs;
import io.millrace.time.EndsListener;
import io.millrace.time.TimeFlow;
import io.millrace.time.TimeReport;
import io.millrace.time.TimeReporter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.Plans;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.WindowStore;

/** All tasks of an application over logs in memory. The topics "a", "b" and "own" have two partitions, and results go to "out". */
final class TaskGroup implements Outbox, AutoCloseable {
    static final long START_MS = 1_800_000_000_000L;

    private static final int PARTITIONS = 2;
    private static final long ROUND_MS = 500;

    final TimeFlow flow;
    long nowMs = START_MS;

    private CommitMetadata.Detail detail = CommitMetadata.Detail.USUAL;

    private final Metrics metrics = new Metrics();
    private final StateBackend backend;
    private final TaskEnvironment environment;
    private final Map<TaskId, Task> tasks = new TreeMap<>();
    private final Set<TaskId> stalled = new HashSet<>();
    private final Set<TaskId> uncommitted = new HashSet<>();
    private final Set<String> unfetched = new HashSet<>();
    private final Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> logs = new HashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
    private final Map<TopicPartition, TaskCheckpoint> checkpoints = new HashMap<>();
    private final Map<TopicPartition, Integer> fetched = new HashMap<>();
    private final List<String> results = new ArrayList<>();
    private final Map<TaskId, TaskProgress> copied = new HashMap<>();
    private final Map<TopicPartition, Integer> copiedEnds = new HashMap<>();
    private TopicLayout layout;
    private boolean following;
    private long fetchSize = Integer.MAX_VALUE;
    private long hopFetchSize = Integer.MAX_VALUE;
    private TimeReporter reporter;

    TaskGroup(Path directory, Map<String, Object> settings, Consumer<StreamsBuilder> topology) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        all.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        all.put(
                StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG,
                BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers.class);
        StreamsConfig config = TestConfigs.of(all, "app");
        StreamsBuilder builder = new StreamsBuilder();
        topology.accept(builder);
        Plan plan = Plans.of(builder.build(), config);
        flow = TimeFlows.of(plan, config);
        backend = new TieredBackend(StateSettings.from(config));
        environment = new TaskEnvironment(plan, config, backend, directory, new MetricsRegistry(metrics), Map.of());
        layout = TopicLayout.of(plan, Map.of("a", PARTITIONS, "b", PARTITIONS, "own", PARTITIONS));
        reporter = new TimeReporter(flow);
        layOut();
        layout.tasks().keySet().forEach(this::start);
    }

    /** Has the reporter hear of the partitions, as it does whenever a topic comes or goes. */
    void layOut() {
        Map<String, List<TopicPartition>> partitions = new HashMap<>();
        for (var source : environment.plan().whole().sources()) {
            partitions.put(
                    source.name(),
                    inputs().stream()
                            .filter(input -> source.reads(input.topic()))
                            .toList());
        }
        reporter.layOut(partitions);
    }

    private List<TopicPartition> inputs() {
        return layout.tasks().values().stream().flatMap(Set::stream).toList();
    }

    private void start(TaskId id) {
        Set<TopicPartition> inputs = layout.tasks().get(id);
        TaskStores stores = TaskStores.open(id, environment.plan().subtopology(id.subtopology()), environment);
        TaskProgress resumed = ResumePoint.of(inputs, commits, checkpoints, ResumePoint.Logs.UNKNOWN, nowMs)
                .progress();
        List<TopicPartition> changelogs = stores.subtopology().logs().values().stream()
                .map(log -> new TopicPartition(log.topic(), id.partition()))
                .toList();
        if (copied.containsKey(id)) {
            stores.limitRestoredTime(copied.get(id));
            changelogs.forEach(log ->
                    stores.state().restore(log, log(log).subList(0, copiedEnds.getOrDefault(log, 0))));
            stores.state().confirm(Map.of());
        }
        if (!following) {
            stores.limitRestoredTime(resumed);
        }
        for (TopicPartition log : changelogs) {
            var rest = log(log).subList(copiedEnds.getOrDefault(log, 0), log(log).size());
            if (following) {
                stores.makeRoomFor(log.topic(), rest);
            }
            stores.state().restore(log, rest);
        }
        stores.limitRestoredTime(resumed);
        stores.state().confirm(Map.of());
        inputs.forEach(input -> fetched.put(
                input, commits.containsKey(input) ? (int) commits.get(input).offset() : 0));
        tasks.put(id, Task.start(stores, flow, inputs, resumed, this, nowMs));
    }

    private List<ConsumerRecord<byte[], byte[]>> log(TopicPartition partition) {
        return logs.computeIfAbsent(partition, first -> new ArrayList<>());
    }

    /** Appends one record for each timestamp. */
    TaskGroup send(String topic, int partition, String key, String value, long... timestampsMs) {
        for (long timestampMs : timestampsMs) {
            send(new ProducerRecord<>(topic, partition, timestampMs, key.getBytes(UTF_8), value.getBytes(UTF_8)), null);
        }
        return this;
    }

    @Override
    public void send(ProducerRecord<byte[], byte[]> record, SendFailureHandler onFailure) {
        if (record.topic().equals("out")) {
            results.add(new String(record.key(), UTF_8) + "=" + new String(record.value(), UTF_8));
            return;
        }
        int partition = record.partition() == null ? KeyPartitions.of(record.key(), PARTITIONS) : record.partition();
        var log = log(new TopicPartition(record.topic(), partition));
        log.add(new ConsumerRecord<>(
                record.topic(),
                partition,
                log.size(),
                Objects.requireNonNullElse(record.timestamp(), nowMs),
                TimestampType.CREATE_TIME,
                0,
                0,
                record.key(),
                record.value(),
                record.headers(),
                Optional.empty()));
    }

    @Override
    public int partitionCount(String topic) {
        return PARTITIONS;
    }

    TaskGroup stall(int subtopology, int partition) {
        stalled.add(new TaskId(subtopology, partition));
        return this;
    }

    /** Lets each round fetch only so many records of each partition of "a" and "b". */
    TaskGroup fetchAtMost(int records) {
        fetchSize = records;
        return this;
    }

    TaskGroup fetchOfHopsAtMost(int records) {
        hopFetchSize = records;
        return this;
    }

    /** The task goes on writing, as under at-least-once, but commits nothing until {@link #resume}. */
    TaskGroup withoutCommitsOf(int subtopology, int partition) {
        uncommitted.add(new TaskId(subtopology, partition));
        return this;
    }

    /** Its fetches bring nothing, not even its end, until {@link #resume}. */
    TaskGroup stallFetchesOf(String topic) {
        unfetched.add(topic);
        return this;
    }

    TaskGroup resume() {
        unfetched.clear();
        uncommitted.clear();
        stalled.clear();
        return this;
    }

    /** Lets time pass in which the brokers answer nothing. */
    TaskGroup outage(long durationMs) {
        nowMs += durationMs;
        reporter.lostContact();
        return this;
    }

    /** Has each later start find the stores as they are now, as on the disk of a former owner. */
    TaskGroup copyStores() {
        layout.tasks()
                .forEach((id, inputs) -> copied.put(
                        id,
                        ResumePoint.of(inputs, commits, checkpoints, ResumePoint.Logs.UNKNOWN, nowMs)
                                .progress()));
        logs.forEach((log, records) -> copiedEnds.put(log, records.size()));
        return this;
    }

    /** Has those copies take in what is new before they hear of the last commit, as a standby does. */
    TaskGroup followLogs() {
        following = true;
        return this;
    }

    /** Restarts after all topics but "a" have been deleted. */
    TaskGroup restartWithOneTopic() {
        layout = TopicLayout.of(environment.plan(), Map.of("a", PARTITIONS));
        return restart();
    }

    /** Starts all tasks again, on empty disks unless their stores were copied. */
    TaskGroup restart() {
        stop();
        reporter = new TimeReporter(flow);
        layOut();
        layout.tasks().keySet().forEach(this::start);
        return this;
    }

    /**
     * Lets the tasks process all they have, and restarts them in the middle of their commits.
     *
     * @param random picks whether each commit breaks off among its puts or its deletions, and how many of those each changelog gets
     */
    TaskGroup crashInCommit(Random random) {
        for (Task task : tasks.values()) {
            process(task);
            StateChanges changes = task.seal().changes();
            Map<String, List<ProducerRecord<byte[], byte[]>>> byLog = new TreeMap<>();
            Consumer<ProducerRecord<byte[], byte[]>> broken =
                    record -> byLog.computeIfAbsent(record.topic(), first -> new ArrayList<>())
                            .add(record);
            if (random.nextBoolean()) {
                changes.forEachPut(broken);
            } else {
                changes.forEachPut(record -> send(record, null));
                changes.forEachDeletion(broken);
            }
            byLog.values()
                    .forEach(records -> records.subList(0, random.nextInt(records.size() + 1))
                            .forEach(record -> send(record, null)));
        }
        return restart();
    }

    /** Leaves in each commit only what Kafka Streams would have put there. */
    TaskGroup committedByKafkaStreams() {
        checkpoints.clear();
        commits.replaceAll((input, commit) -> new OffsetAndMetadata(
                commit.offset(),
                new CommitMetadata(CommitMetadata.decode(commit.metadata()).partitionTimeMs(), Map.of()).encode()));
        return this;
    }

    /** From now on the checkpoints are kept with the offsets. */
    TaskGroup withoutCheckpointTopic() {
        detail = CommitMetadata.Detail.WITH_CHECKPOINT;
        return this;
    }

    TaskGroup withoutCheckpoints() {
        checkpoints.clear();
        return this;
    }

    TaskGroup committedWithoutMetadata() {
        commits.replaceAll((input, commit) -> new OffsetAndMetadata(commit.offset()));
        return this;
    }

    /** Lets this much time pass without input. */
    TaskGroup pause(long durationMs) {
        settle();
        nowMs += durationMs;
        return settle();
    }

    /** Restarts after an operator has moved the offsets of "a" and "b" to the start. */
    TaskGroup rewind() {
        return rewind(Set.of("a", "b"));
    }

    TaskGroup rewind(Set<String> topics) {
        commits.replaceAll((input, commit) -> topics.contains(input.topic()) ? new OffsetAndMetadata(0) : commit);
        results.clear();
        return restart();
    }

    /** Long enough for input to be quiet, and for that to be known everywhere. */
    TaskGroup settle() {
        return rounds(24);
    }

    /** In each, every task that is not stalled hears a report, processes all it has, and commits. */
    TaskGroup rounds(int count) {
        for (int round = 0; round < count; round++) {
            nowMs += ROUND_MS;
            Map<TopicPartition, TaskProgress> stable = new HashMap<>();
            checkpoints.forEach((input, checkpoint) -> stable.put(input, checkpoint.progress()));
            commits.forEach((input, commit) -> {
                if (!CommitMetadata.isFromEngine(commit)) {
                    stable.put(input, TaskProgress.MOVED);
                }
            });
            TimeReport report = reporter.report(TaskProgress.look(nowMs, stable, ends()));
            tasks.forEach((id, task) -> {
                if (!stalled.contains(id)) {
                    run(task, report);
                }
            });
        }
        return this;
    }

    private Map<TopicPartition, Long> ends() {
        Map<TopicPartition, Long> ends = new HashMap<>();
        inputs().forEach(input -> ends.put(input, (long) log(input).size()));
        return ends;
    }

    private void run(Task task, TimeReport report) {
        task.hear(report);
        task.keepTime(nowMs);
        process(task);
        EndsListener listener = task.awaitedEnds();
        if (listener != null) {
            listener.hear(ends());
        }
        task.keepTime(nowMs + ROUND_MS / 2);
        if (task.hasUnsealedWork() && !uncommitted.contains(task.id())) {
            Seal seal = task.seal();
            seal.changes().forEach(record -> send(record, null));
            TaskCheckpoint checkpoint = TaskCheckpoint.decode(
                            new TaskCheckpoint(seal.progress(), Map.of(), Map.of(), 0).encode())
                    .orElseThrow();
            task.partitions().forEach(input -> checkpoints.put(input, checkpoint));
            commits.putAll(CommitMetadata.offsetsOf(checkpoint, detail));
            task.confirm(Map.of());
        }
    }

    private void process(Task task) {
        for (TopicPartition input : task.partitions()) {
            if (unfetched.contains(input.topic())) {
                continue;
            }
            var log = log(input);
            long most = Set.of("a", "b").contains(input.topic()) ? fetchSize : hopFetchSize;
            int end = (int) Math.min(log.size(), fetched.get(input) + most);
            task.add(input, List.copyOf(log.subList(fetched.put(input, end), end)), new OffsetAndMetadata(end));
            task.reportLag(input, OptionalLong.of(log.size() - end));
        }
        task.process(nowMs, Integer.MAX_VALUE);
    }

    /** Each as key=value. */
    List<String> results() {
        return results;
    }

    /** How many rows a window store has in all tasks. */
    int windowsIn(String store) {
        int rows = 0;
        for (Task task : tasks.values()) {
            if (task.stores().stores().get(store) instanceof WindowStore<?, ?> windows) {
                try (var all = windows.all()) {
                    for (; all.hasNext(); all.next()) {
                        rows++;
                    }
                }
            }
        }
        return rows;
    }

    Map<TopicPartition, TaskCheckpoint> commits() {
        return Map.copyOf(checkpoints);
    }

    /** Its values in all tasks and nodes. */
    List<Object> metric(String name) {
        return metrics.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals(name))
                .map(metric -> metric.metricValue())
                .toList();
    }

    private void stop() {
        tasks.values().forEach(task -> {
            task.close();
            task.stores().meters().hide();
            task.stores().state().wipe();
        });
    }

    @Override
    public void close() {
        stop();
        backend.close();
        metrics.close();
    }
}
