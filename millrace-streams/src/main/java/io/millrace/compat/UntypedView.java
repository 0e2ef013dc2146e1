package io.millrace.compat;

import java.io.File;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** What the older, untyped context says of its task and application, just as the typed one does. */
public abstract class UntypedView implements ProcessorContext {
    private final ProcessingContext typed;

    protected UntypedView(ProcessingContext typed) {
        this.typed = typed;
    }

    @Override
    public final String applicationId() {
        return typed.applicationId();
    }

    @Override
    public final TaskId taskId() {
        return typed.taskId();
    }

    @Override
    public final Serde<?> keySerde() {
        return typed.keySerde();
    }

    @Override
    public final Serde<?> valueSerde() {
        return typed.valueSerde();
    }

    @Override
    public final File stateDir() {
        return typed.stateDir();
    }

    @Override
    public final StreamsMetrics metrics() {
        return typed.metrics();
    }

    @Override
    public final Map<String, Object> appConfigs() {
        return typed.appConfigs();
    }

    @Override
    public final Map<String, Object> appConfigsWithPrefix(String prefix) {
        return typed.appConfigsWithPrefix(prefix);
    }
}
