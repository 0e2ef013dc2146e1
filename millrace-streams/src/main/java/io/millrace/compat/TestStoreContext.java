package io.millrace.compat;

import java.io.File;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** Lets a unit test open a store with an old context, such as a {@code MockProcessorContext}. */
record TestStoreContext(ProcessorContext old) implements StateStoreContext {
    @Override
    public void register(StateStore store, StateRestoreCallback restore) {
        old.register(store, restore);
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore, CommitCallback commit) {
        old.register(store, restore);
    }

    @Override
    public Optional<RecordMetadata> recordMetadata() {
        return Optional.empty();
    }

    @Override
    public String applicationId() {
        return old.applicationId();
    }

    @Override
    public TaskId taskId() {
        return old.taskId();
    }

    @Override
    public Serde<?> keySerde() {
        return old.keySerde();
    }

    @Override
    public Serde<?> valueSerde() {
        return old.valueSerde();
    }

    @Override
    public File stateDir() {
        return old.stateDir();
    }

    @Override
    public StreamsMetrics metrics() {
        return old.metrics();
    }

    @Override
    public Map<String, Object> appConfigs() {
        return old.appConfigs();
    }

    @Override
    public Map<String, Object> appConfigsWithPrefix(String prefix) {
        return old.appConfigsWithPrefix(prefix);
    }
}
