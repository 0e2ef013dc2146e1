package io.millrace.runtime.restore;

import io.millrace.plan.Subtopology;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.state.query.StoreSource;
import io.millrace.task.TaskEnvironment;
import io.millrace.task.TaskStores;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The stores of one task, and where they stand in their logs. Queries read it from any thread. */
public final class OpenStores {
    public final TaskId id;
    public final TaskStores stores;
    public final Map<TopicPartition, LogPosition> positions;
    /** The partitions that it is rebuilt from, each with the names of the stores that it fills. */
    public volatile Map<TopicPartition, List<String>> logs = Map.of();
    /** Null while no thread has it. */
    public volatile StoreSource.@Nullable Role role;

    /** Whether a task runs on it, or could within moments. */
    public volatile boolean warm;

    private final Set<String> changelogs;
    private final DamagedTables damaged;

    public OpenStores(TaskId id, Subtopology subtopology, TaskEnvironment environment) {
        this.changelogs = subtopology.logs().values().stream()
                .filter(StoreLog::written)
                .map(StoreLog::topic)
                .collect(Collectors.toSet());
        this.id = id;
        this.stores = TaskStores.open(id, subtopology, environment);
        this.positions = new ConcurrentHashMap<>(stores.state().positions());
        this.damaged = new DamagedTables(environment.directoryOf(id), subtopology.logs());
    }

    /** Settles which partitions a task with these inputs is rebuilt from. */
    public void readsFrom(Set<TopicPartition> inputs) {
        logs = logsOf(id, stores.subtopology(), inputs);
    }

    public static Map<TopicPartition, List<String>> logsOf(
            TaskId id, Subtopology subtopology, Set<TopicPartition> inputs) {
        Map<TopicPartition, List<String>> found = new LinkedHashMap<>();
        subtopology.logs().forEach((store, log) -> {
            Stream<TopicPartition> partitions = log.written()
                    ? Stream.of(new TopicPartition(log.topic(), id.partition()))
                    : inputs.stream().filter(input -> input.topic().equals(log.topic()));
            partitions.forEach(partition ->
                    found.computeIfAbsent(partition, first -> new ArrayList<>()).add(store));
        });
        return found;
    }

    /** The offset that it has reached in one log, which is 0 without a position. */
    public long positionIn(TopicPartition log) {
        LogPosition reached = positions.get(log);
        return reached == null ? 0 : reached.nextOffset();
    }

    /** The sum of the offsets that it has reached. */
    public long position() {
        return positions.values().stream().mapToLong(LogPosition::nextOffset).sum();
    }

    /** What is left of that once it is closed. */
    long lastingPosition() {
        Set<String> fleeting = new HashSet<>();
        stores.subtopology().logs().forEach((name, log) -> {
            if (!Objects.requireNonNull(stores.stores().get(name)).persistent()) {
                fleeting.add(log.topic());
            }
        });
        return positions.entrySet().stream()
                .filter(log -> !fleeting.contains(log.getKey().topic()))
                .mapToLong(log -> log.getValue().nextOffset())
                .sum();
    }

    /** Whether the task writes this log. If not, the log is one of its inputs. */
    public boolean writes(TopicPartition log) {
        return changelogs.contains(log.topic());
    }

    /**
     * The logs that cannot bring the local state up to date, so that it must be rebuilt.
     *
     * @throws ProcessorStateException if damaged files may hold rows that their topic has lost
     */
    public Set<TopicPartition> staleLogs(Map<TopicPartition, LogSpan> spans, long nowMs) {
        damaged.settle(spans);
        Set<TopicPartition> stale = new HashSet<>();
        spans.keySet()
                .forEach(partition -> Optional.ofNullable(positions.get(partition))
                        .flatMap(position -> judged(partition, spans).objectionTo(position, writes(partition), nowMs))
                        .ifPresent(reason -> {
                            LoggerFactory.getLogger(OpenStores.class)
                                    .warn("Task {} rebuilds its state from {}, because {}.", id, partition, reason);
                            stale.add(partition);
                        }));
        return stale;
    }

    public Replay replay(
            TopicPartition log,
            Map<TopicPartition, LogSpan> spans,
            long spanReadAtMs,
            @Nullable StateRestoreListener listener) {
        return new Replay(
                log, judged(log, spans), spanReadAtMs, positions.get(log), logs.getOrDefault(log, List.of()), listener);
    }

    /**
     * A rebuild from an input topic that has lost records would surely lose rows, to mend a deletion that is only in doubt.
     * The global stores are rebuilt together, so that holds for all of them if it does for one.
     */
    private LogSpan judged(TopicPartition log, Map<TopicPartition, LogSpan> spans) {
        LogSpan span = Objects.requireNonNull(spans.get(log));
        Collection<LogSpan> rebuilt = id.equals(TaskEnvironment.GLOBAL_TASK) ? spans.values() : List.of(span);
        return !writes(log) && rebuilt.stream().anyMatch(LogSpan::hasLostItsStart) ? span.trusted() : span;
    }

    void confirm(Map<TopicPartition, LogPosition> reached) {
        stores.state().confirm(reached);
        positions.putAll(reached);
    }

    void confirmMidRestore(Map<TopicPartition, LogPosition> reached) {
        stores.state().confirmMidRestore(reached);
        positions.putAll(reached);
    }
}
