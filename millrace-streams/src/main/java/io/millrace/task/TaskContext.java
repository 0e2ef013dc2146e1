package io.millrace.task;

import io.millrace.metrics.TaskMetrics;
import io.millrace.state.InputCursor;
import io.millrace.support.DefaultSerdes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** What stores and processors alike may ask of their task. */
abstract class TaskContext {
    final TaskId id;
    final TaskEnvironment environment;
    final InputCursor input;
    final TaskMetrics meters;
    final DefaultSerdes defaultSerdes;

    TaskContext(TaskId id, TaskEnvironment environment) {
        this.id = id;
        this.environment = environment;
        this.input = new InputCursor();
        this.meters = new TaskMetrics(environment.metrics(), id);
        StreamsConfig config = environment.config();
        this.defaultSerdes = new DefaultSerdes(config::defaultKeySerde, config::defaultValueSerde);
    }

    TaskContext(TaskContext task) {
        this.id = task.id;
        this.environment = task.environment;
        this.input = task.input;
        this.meters = task.meters;
        this.defaultSerdes = task.defaultSerdes;
    }

    public final String applicationId() {
        return environment.config().getString(StreamsConfig.APPLICATION_ID_CONFIG);
    }

    public final TaskId taskId() {
        return id;
    }

    public final InputCursor input() {
        return input;
    }

    public final Optional<RecordMetadata> recordMetadata() {
        return Optional.of(input.copy());
    }

    public final DefaultSerdes defaultSerdes() {
        return defaultSerdes;
    }

    public final Serde<?> keySerde() {
        return defaultSerdes.key(null);
    }

    public final Serde<?> valueSerde() {
        return defaultSerdes.value(null);
    }

    public final File stateDir() {
        Path directory = environment.directoryOf(id);
        try {
            return Files.createDirectories(directory).toFile();
        } catch (IOException e) {
            throw new ProcessorStateException(
                    "Task %s cannot create %s. Check that state.dir is writable and its disk not full."
                            .formatted(id, directory),
                    e);
        }
    }

    public final TaskMetrics meters() {
        return meters;
    }

    public final StreamsMetrics metrics() {
        return environment.metrics();
    }

    public final Map<String, Object> appConfigs() {
        Map<String, Object> all = new HashMap<>(environment.config().originals());
        all.putAll(environment.config().values());
        return all;
    }

    public final Map<String, Object> appConfigsWithPrefix(String prefix) {
        return environment.config().originalsWithPrefix(prefix);
    }
}
