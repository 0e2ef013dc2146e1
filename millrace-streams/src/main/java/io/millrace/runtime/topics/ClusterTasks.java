package io.millrace.runtime.topics;

import io.millrace.group.AssignableTasks;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.plan.Subtopology;
import io.millrace.plan.TopicLayout;
import io.millrace.runtime.restore.OpenStores;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.streams.processor.TaskId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A layout's tasks, and what the cluster knows about their partitions. Its calls wait for the cluster. */
public final class ClusterTasks implements AssignableTasks {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterTasks.class);

    private final ClusterAdmin admin;
    private final SortedMap<TaskId, TaskSpec> specs = new TreeMap<>();

    public ClusterTasks(Plan plan, TopicLayout layout, ClusterAdmin admin) {
        this.admin = admin;
        layout.tasks().forEach((task, inputs) -> {
            Subtopology subtopology = plan.subtopology(task.subtopology());
            specs.put(
                    task,
                    new TaskSpec(
                            inputs,
                            subtopology.stores().stream()
                                    .map(PlannedStore::name)
                                    .collect(Collectors.toUnmodifiableSet()),
                            OpenStores.logsOf(task, subtopology, inputs).keySet()));
        });
    }

    @Override
    public SortedMap<TaskId, TaskSpec> specs() {
        return specs;
    }

    /** A source topic that serves as a log counts as far as it has been processed. */
    @Override
    public Optional<Map<TaskId, Long>> ends() {
        Set<TopicPartition> changelogs = new HashSet<>();
        Set<TopicPartition> sources = new HashSet<>();
        specs.values()
                .forEach(spec ->
                        spec.logs().forEach(log -> (spec.inputs().contains(log) ? sources : changelogs).add(log)));
        Map<TopicPartition, Long> ends = new HashMap<>();
        try {
            ends.putAll(Futures.await(admin.endOffsets(changelogs, IsolationLevel.READ_UNCOMMITTED)));
            if (!sources.isEmpty()) {
                Futures.await(admin.stableOffsets(sources))
                        .forEach((source, committed) -> ends.put(
                                source, committed.map(offset -> offset.offset()).orElse(0L)));
                sources.removeAll(ends.keySet());
                ends.putAll(Futures.await(admin.endOffsets(sources, IsolationLevel.READ_UNCOMMITTED)));
            }
        } catch (ApiException e) {
            LOG.warn(
                    "The ends of the changelogs are unknown, so only running tasks and standbys count as caught up. Cause: {}",
                    e.toString());
            return Optional.empty();
        }
        Map<TaskId, Long> byTask = new HashMap<>();
        specs.forEach((task, spec) -> byTask.put(
                task,
                spec.logs().stream()
                        .mapToLong(log -> ends.getOrDefault(log, 0L))
                        .sum()));
        return Optional.of(byTask);
    }

    @Override
    public Map<TopicPartition, Set<String>> racks() {
        try {
            return Futures.await(admin.racks(specs.values().stream()
                    .flatMap(spec -> Stream.concat(spec.inputs().stream(), spec.logs().stream()))
                    .map(TopicPartition::topic)
                    .collect(Collectors.toSet())));
        } catch (ApiException e) {
            LOG.warn("The racks of the partitions are unknown. Cause: {}", e.toString());
            return Map.of();
        }
    }
}
