package io.millrace.task;

import io.millrace.metrics.MetricsRegistry;
import io.millrace.plan.Plan;
import io.millrace.state.StateBackend;
import io.millrace.support.Redaction;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;

/**
 * What all tasks of one application instance share.
 *
 * @param stateDirectory holds a directory for each task
 * @param globalStores by name, open before any other task starts
 * @param shared what operators keep for the whole instance, by a name of their choosing
 */
public record TaskEnvironment(
        Plan plan,
        StreamsConfig config,
        StateBackend backend,
        Path stateDirectory,
        MetricsRegistry metrics,
        Map<String, StateStore> globalStores,
        PartitioningWatch partitioning,
        ConcurrentMap<String, Object> shared) {
    /** The id of the task that fills the global stores. */
    public static final TaskId GLOBAL_TASK = new TaskId(-1, -1);

    public TaskEnvironment(
            Plan plan,
            StreamsConfig config,
            StateBackend backend,
            Path stateDirectory,
            MetricsRegistry metrics,
            Map<String, StateStore> globalStores) {
        this(
                plan,
                config,
                backend,
                stateDirectory,
                metrics,
                globalStores,
                new PartitioningWatch(plan, metrics),
                new ConcurrentHashMap<>());
    }

    public Path directoryOf(TaskId task) {
        return stateDirectory.resolve(task.equals(GLOBAL_TASK) ? "global" : task.toString());
    }

    public Redaction redaction() {
        return Redaction.configuredBy(config.originals());
    }
}
