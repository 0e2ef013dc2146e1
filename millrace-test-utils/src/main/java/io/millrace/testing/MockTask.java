package io.millrace.testing;

import io.millrace.metrics.MetricsRegistry;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** What both mock processor contexts know of their task. It is also the context that their stores are opened with. */
public final class MockTask implements StateStoreContext {
    private final StreamsConfig config;
    private final TaskId id;
    private final @Nullable File stateDir;
    private final StreamsMetrics metrics = new MetricsRegistry(new Metrics());
    private final Map<String, StateStore> stores = new HashMap<>();
    private @Nullable RecordMetadata metadata;
    private @Nullable Long systemTimeMs;
    private @Nullable Long streamTimeMs;

    public MockTask(Properties config, TaskId id, @Nullable File stateDir) {
        this.config = TestConfigs.of(config, "");
        this.id = id;
        this.stateDir = stateDir;
    }

    /** Returns a value that the test must have set. */
    public static <T> T required(@Nullable T value, String what, String setters) {
        if (value == null) {
            throw new IllegalStateException("%s has not been set. Call %s first.".formatted(what, setters));
        }
        return value;
    }

    @Override
    public String applicationId() {
        return config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
    }

    @Override
    public TaskId taskId() {
        return id;
    }

    @Override
    public Optional<RecordMetadata> recordMetadata() {
        return Optional.ofNullable(metadata);
    }

    public void setRecordMetadata(String topic, int partition, long offset) {
        metadata = new Metadata(topic, partition, offset);
    }

    @Override
    public Serde<?> keySerde() {
        return config.defaultKeySerde();
    }

    @Override
    public Serde<?> valueSerde() {
        return config.defaultValueSerde();
    }

    @Override
    public File stateDir() {
        return Objects.requireNonNull(
                stateDir, "This MockProcessorContext has no state directory. Pass one to its constructor.");
    }

    public @Nullable File stateDirIfAny() {
        return stateDir;
    }

    @Override
    public StreamsMetrics metrics() {
        return metrics;
    }

    @Override
    public Map<String, Object> appConfigs() {
        Map<String, Object> all = new HashMap<>(config.originals());
        all.putAll(config.values());
        return all;
    }

    @Override
    public Map<String, Object> appConfigsWithPrefix(String prefix) {
        return config.originalsWithPrefix(prefix);
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore) {
        add(store);
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore, CommitCallback onCommit) {
        add(store);
    }

    public void add(StateStore store) {
        stores.put(store.name(), store);
    }

    public @Nullable StateStore store(String name) {
        return stores.get(name);
    }

    public long systemTimeMs() {
        return required(systemTimeMs, "System time", "setCurrentSystemTimeMs()");
    }

    public void setSystemTimeMs(long timeMs) {
        systemTimeMs = timeMs;
    }

    public long streamTimeMs() {
        return required(streamTimeMs, "Stream time", "setCurrentStreamTimeMs()");
    }

    public void setStreamTimeMs(long timeMs) {
        streamTimeMs = timeMs;
    }

    private record Metadata(String topic, int partition, long offset) implements RecordMetadata {}
}
