package io.millrace.runtime.topics;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.LogReader;
import io.millrace.plan.InternalTopic;
import io.millrace.plan.LogHistory;
import io.millrace.plan.Plan;
import io.millrace.plan.TopicLayout;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.state.StoreLog;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.TaskId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the internal topics go by event time, where brokers would go by their own clock. Its calls wait for the cluster.
 *
 * <p>A changelog of windows has no retention, and is cut off behind each task's committed time. A changelog of versions
 * cannot be cut off, because it holds each key's latest version too, so its compaction is put off instead.
 */
final class TopicUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(TopicUpkeep.class);
    private static final String FOR_EVER = "-1";
    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    /** A task this close to the wall clock is well within the margin that a history has anyway. */
    private static final long LIVE_MS = DAY_MS / 2;

    private static final int VISIBILITY_CHECKS = 200;
    private static final long VISIBILITY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private record Changelog(String topic, String store, int subtopology, LogHistory history) {}

    private final CheckpointStore checkpoints;
    private final ClusterAdmin admin;
    private final Supplier<LogReader> readers;
    private final LongSupplier clock;
    private final List<Changelog> changelogs = new ArrayList<>();

    TopicUpkeep(
            Plan plan,
            StreamsConfig config,
            ClusterAdmin admin,
            CheckpointStore checkpoints,
            Supplier<LogReader> readers,
            LongSupplier clock) {
        this.readers = readers;
        this.clock = clock;
        this.checkpoints = checkpoints;
        this.admin = admin;
        plan.subtopologies()
                .forEach((id, subtopology) -> subtopology.stores().forEach(store -> {
                    StoreLog log = store.log();
                    if (log != null && log.written()) {
                        LogHistory.of(store.builder(), config)
                                .ifPresent(history ->
                                        changelogs.add(new Changelog(log.topic(), store.name(), id, history)));
                    }
                }));
    }

    boolean hasChangelogs() {
        return !changelogs.isEmpty();
    }

    /** Readies the topics for records of any date, whoever has created them. To be called before anything is written. */
    void prepare(TopicLayout layout, long nowMs) {
        if (layout.internalTopics().isEmpty()) {
            return;
        }
        Map<String, Map<String, String>> settings =
                Futures.await(admin.settings(layout.internalTopics().keySet()));
        for (String limit : InternalTopic.TIMESTAMP_LIMITS) {
            Map<String, String> wanted = new TreeMap<>();
            layout.internalTopics().forEach((name, topic) -> {
                String value = Objects.requireNonNull(topic.config().get(limit)).trim();
                if (Long.parseLong(value) > Long.parseLong(valueOf(settings, name, limit, value))) {
                    wanted.put(name, value);
                }
            });
            change(limit, wanted, settings, "a record with a wrong date can stop the application");
        }
        Map<String, String> windows = new TreeMap<>();
        changelogs.stream()
                .filter(log -> !log.history().ofVersions() && deletes(settings, log))
                .forEach(log -> windows.put(log.topic(), FOR_EVER));
        change(TopicConfig.RETENTION_MS_CONFIG, windows, settings, "a restore can miss open windows of old data");
        putOffCompaction(changelogs, layout, settings, nowMs);
    }

    /** Lets go of what these tasks no longer need. The first task of a sub-topology speaks for its topics' settings. */
    void follow(TopicLayout layout, Set<TaskId> tasks, long nowMs) {
        Map<String, Map<String, String>> settings = Futures.await(
                admin.settings(changelogs.stream().map(Changelog::topic).toList()));
        putOffCompaction(
                changelogs.stream()
                        .filter(log -> tasks.contains(new TaskId(log.subtopology(), 0)))
                        .toList(),
                layout,
                settings,
                nowMs);
        purge(
                changelogs.stream()
                        .filter(log -> !log.history().ofVersions() && deletes(settings, log))
                        .filter(log -> valueOf(settings, log.topic(), TopicConfig.RETENTION_MS_CONFIG, "")
                                .equals(FOR_EVER))
                        .toList(),
                layout,
                tasks);
    }

    private void purge(List<Changelog> logs, TopicLayout layout, Set<TaskId> tasks) {
        if (logs.isEmpty()) {
            return;
        }
        Map<TaskId, Set<TopicPartition>> inputs = new HashMap<>(layout.tasks());
        inputs.keySet().retainAll(tasks);
        CheckpointStore.Committed commits = commitsOf(inputs.values());
        Map<TopicPartition, Long> neededFromMs = new HashMap<>();
        Set<TopicPartition> replaying = new HashSet<>();
        inputs.forEach((task, partitions) -> {
            TaskProgress times = commits.progressOf(partitions);
            for (Changelog log : logs) {
                // A processor may choose windows far ahead of its records, whose timestamps are all that the log shows.
                long timeMs = Math.min(times.storeTimeMs(log.store()), times.streamTimeMs());
                if (log.subtopology() == task.subtopology()
                        && timeMs > log.history().spanMs()) {
                    neededFromMs.put(
                            new TopicPartition(log.topic(), task.partition()),
                            timeMs - log.history().spanMs());
                    if (timeMs < clock.getAsLong() - LIVE_MS) {
                        replaying.add(new TopicPartition(log.topic(), task.partition()));
                    }
                }
            }
        });
        Map<TopicPartition, Long> offsets = new HashMap<>(Futures.await(admin.offsetsAt(neededFromMs)));
        Map<TopicPartition, Long> doubtful = new HashMap<>(offsets);
        doubtful.entrySet().removeIf(found -> found.getValue() < 0 || !replaying.contains(found.getKey()));
        if (!doubtful.isEmpty()) {
            try (LogReader reader = readers.get()) {
                offsets.putAll(TimestampSearch.from(doubtful, neededFromMs, reader, clock));
            }
        }
        Map<TopicPartition, Long> starts = Futures.await(admin.startOffsets(offsets.keySet()));
        offsets.entrySet().removeIf(needed -> needed.getValue() <= starts.getOrDefault(needed.getKey(), 0L));
        if (!offsets.isEmpty()) {
            Futures.await(admin.purge(offsets));
        }
    }

    private void putOffCompaction(
            List<Changelog> logs, TopicLayout layout, Map<String, Map<String, String>> settings, long nowMs) {
        Map<String, String> wanted = new TreeMap<>();
        for (Changelog log : logs) {
            if (log.history().ofVersions() && settings.containsKey(log.topic())) {
                long behindMs = nowMs - slowestMs(layout, log.subtopology(), nowMs);
                // In whole days, so that the setting seldom changes.
                long extraMs = behindMs <= LIVE_MS ? 0 : (behindMs / DAY_MS + 1) * DAY_MS;
                wanted.put(
                        log.topic(), Long.toString(Durations.sum(log.history().spanMs(), extraMs)));
            }
        }
        change(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, wanted, settings, "a restore can miss versions of old data");
    }

    /** Once any task has reached the present, those with nothing to read are idle rather than behind. */
    private long slowestMs(TopicLayout layout, int subtopology, long nowMs) {
        List<Set<TopicPartition>> tasks = layout.tasks().entrySet().stream()
                .filter(task -> task.getKey().subtopology() == subtopology)
                .map(Map.Entry::getValue)
                .toList();
        CheckpointStore.Committed commits = commitsOf(tasks);
        Map<TopicPartition, Long> ends = Futures.await(
                admin.endOffsets(tasks.stream().flatMap(Set::stream).toList(), IsolationLevel.READ_COMMITTED));
        boolean live =
                tasks.stream().anyMatch(inputs -> commits.progressOf(inputs).streamTimeMs() >= nowMs - LIVE_MS);
        return tasks.stream()
                .filter(inputs -> !live || inputs.stream().anyMatch(input -> hasUnread(input, commits.offsets(), ends)))
                .mapToLong(inputs -> commits.progressOf(inputs).streamTimeMs())
                .min()
                .orElse(nowMs);
    }

    private static boolean hasUnread(
            TopicPartition input, Map<TopicPartition, OffsetAndMetadata> commits, Map<TopicPartition, Long> ends) {
        OffsetAndMetadata commit = commits.get(input);
        return (commit == null ? 0 : commit.offset()) < ends.getOrDefault(input, 0L);
    }

    private CheckpointStore.Committed commitsOf(Collection<Set<TopicPartition>> tasks) {
        return checkpoints.read(tasks.stream().flatMap(Set::stream).toList());
    }

    private static boolean deletes(Map<String, Map<String, String>> settings, Changelog log) {
        return valueOf(settings, log.topic(), TopicConfig.CLEANUP_POLICY_CONFIG, "")
                .contains(TopicConfig.CLEANUP_POLICY_DELETE);
    }

    private static String valueOf(
            Map<String, Map<String, String>> settings, String topic, String name, String otherwise) {
        return settings.getOrDefault(topic, Map.of()).getOrDefault(name, otherwise);
    }

    /** Returns once the brokers show the new values. An application that may not change them still runs. */
    private void change(
            String name, Map<String, String> wanted, Map<String, Map<String, String>> settings, String risk) {
        Map<String, String> changes = unmet(name, wanted, settings);
        if (changes.isEmpty()) {
            return;
        }
        try {
            Futures.await(admin.configure(name, changes));
        } catch (RetriableException e) {
            throw e;
        } catch (ApiException e) {
            LOG.warn(
                    "Cannot set {} as follows, so {}: {}. Set it yourself, or give the application the right to. Cause: {}",
                    name,
                    risk,
                    changes,
                    e.toString());
            return;
        }
        changes.forEach((topic, value) -> LOG.info(
                "Changed {} of topic {} from {} to {}.", name, topic, valueOf(settings, topic, name, ""), value));
        for (int check = 0; check < VISIBILITY_CHECKS; check++) {
            if (unmet(name, changes, Futures.await(admin.settings(changes.keySet())))
                    .isEmpty()) {
                return;
            }
            LockSupport.parkNanos(VISIBILITY_PAUSE_NANOS);
        }
    }

    private static Map<String, String> unmet(
            String name, Map<String, String> wanted, Map<String, Map<String, String>> settings) {
        Map<String, String> unmet = new TreeMap<>(wanted);
        unmet.entrySet()
                .removeIf(topic -> valueOf(settings, topic.getKey(), name, topic.getValue())
                        .equals(topic.getValue()));
        return unmet;
    }
}
