package io.millrace.compat;

import java.io.File;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** What the older, untyped context says of its task and application, just as the typed one does. */
public abstract class UntypedView implements ProcessorContext {
    /** What the contexts of processors and of stores both have, although they share no interface. */
    private record Source(
            Supplier<String> applicationId,
            Supplier<TaskId> taskId,
            Supplier<Serde<?>> keySerde,
            Supplier<Serde<?>> valueSerde,
            Supplier<File> stateDir,
            Supplier<StreamsMetrics> metrics,
            Supplier<Map<String, Object>> appConfigs,
            Function<String, Map<String, Object>> appConfigsWithPrefix,
            Supplier<Optional<RecordMetadata>> recordMetadata) {}

    private final Source typed;

    protected UntypedView(ProcessingContext processor) {
        this.typed = new Source(
                processor::applicationId,
                processor::taskId,
                processor::keySerde,
                processor::valueSerde,
                processor::stateDir,
                processor::metrics,
                processor::appConfigs,
                processor::appConfigsWithPrefix,
                processor::recordMetadata);
    }

    UntypedView(StateStoreContext store) {
        this.typed = new Source(
                store::applicationId,
                store::taskId,
                store::keySerde,
                store::valueSerde,
                store::stateDir,
                store::metrics,
                store::appConfigs,
                store::appConfigsWithPrefix,
                store::recordMetadata);
    }

    @Override
    public final String applicationId() {
        return typed.applicationId.get();
    }

    @Override
    public final TaskId taskId() {
        return typed.taskId.get();
    }

    @Override
    public final Serde<?> keySerde() {
        return typed.keySerde.get();
    }

    @Override
    public final Serde<?> valueSerde() {
        return typed.valueSerde.get();
    }

    @Override
    public final File stateDir() {
        return typed.stateDir.get();
    }

    @Override
    public final StreamsMetrics metrics() {
        return typed.metrics.get();
    }

    @Override
    public final Map<String, Object> appConfigs() {
        return typed.appConfigs.get();
    }

    @Override
    public final Map<String, Object> appConfigsWithPrefix(String prefix) {
        return typed.appConfigsWithPrefix.apply(prefix);
    }

    @Override
    public @Nullable String topic() {
        return typed.recordMetadata.get().map(RecordMetadata::topic).orElse(null);
    }

    @Override
    public int partition() {
        return typed.recordMetadata.get().map(RecordMetadata::partition).orElse(-1);
    }

    @Override
    public long offset() {
        return typed.recordMetadata.get().map(RecordMetadata::offset).orElse(-1L);
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore) {
        throw new IllegalStateException(
                "A store registers itself from its own init(). Add it to the topology with a StoreBuilder.");
    }
}
