package io.millrace.state.typed;

import io.millrace.compat.OldStoreHost;
import io.millrace.state.StoreHost;
import io.millrace.time.EventClock;
import java.io.File;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** A host that leaves the questions about application and task to another context. */
abstract class ForwardingHost implements StoreHost {
    private final StateStoreContext context;

    ForwardingHost(StateStoreContext context) {
        this.context = context;
    }

    @Override
    public String applicationId() {
        return context.applicationId();
    }

    @Override
    public TaskId taskId() {
        return context.taskId();
    }

    @Override
    public Optional<RecordMetadata> recordMetadata() {
        return context.recordMetadata();
    }

    @Override
    public Serde<?> keySerde() {
        return context.keySerde();
    }

    @Override
    public Serde<?> valueSerde() {
        return context.valueSerde();
    }

    @Override
    public File stateDir() {
        return context.stateDir();
    }

    @Override
    public StreamsMetrics metrics() {
        return context.metrics();
    }

    @Override
    public Map<String, Object> appConfigs() {
        return context.appConfigs();
    }

    @Override
    public Map<String, Object> appConfigsWithPrefix(String prefix) {
        return context.appConfigsWithPrefix(prefix);
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore) {
        register(store, restore, () -> {});
    }

    @Override
    public long currentSystemTimeMs() {
        return context instanceof OldStoreHost task ? task.currentSystemTimeMs() : 0;
    }

    @Override
    public long currentStreamTimeMs() {
        return context instanceof OldStoreHost task ? task.currentStreamTimeMs() : EventClock.UNKNOWN;
    }

    @Override
    public void commit() {
        if (context instanceof OldStoreHost task) {
            task.commit();
        }
    }
}
