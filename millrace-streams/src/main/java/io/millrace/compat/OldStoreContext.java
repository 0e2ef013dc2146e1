package io.millrace.compat;

import java.io.File;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.To;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** What a store gets that implements only the old {@code init}. It can be handed on to either form of an inner store's. */
final class OldStoreContext implements ProcessorContext, StateStoreContext {
    final StateStoreContext present;

    OldStoreContext(StateStoreContext present) {
        this.present = present;
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore) {
        present.register(store, restore);
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore, CommitCallback commit) {
        present.register(store, restore, commit);
    }

    @Override
    public Optional<RecordMetadata> recordMetadata() {
        return present.recordMetadata();
    }

    @Override
    public @Nullable String topic() {
        return recordMetadata().map(RecordMetadata::topic).orElse(null);
    }

    @Override
    public int partition() {
        return recordMetadata().map(RecordMetadata::partition).orElse(-1);
    }

    @Override
    public long offset() {
        return recordMetadata().map(RecordMetadata::offset).orElse(-1L);
    }

    @Override
    public String applicationId() {
        return present.applicationId();
    }

    @Override
    public TaskId taskId() {
        return present.taskId();
    }

    @Override
    public Serde<?> keySerde() {
        return present.keySerde();
    }

    @Override
    public Serde<?> valueSerde() {
        return present.valueSerde();
    }

    @Override
    public File stateDir() {
        return present.stateDir();
    }

    @Override
    public StreamsMetrics metrics() {
        return present.metrics();
    }

    @Override
    public Map<String, Object> appConfigs() {
        return present.appConfigs();
    }

    @Override
    public Map<String, Object> appConfigsWithPrefix(String prefix) {
        return present.appConfigsWithPrefix(prefix);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <S extends StateStore> S getStateStore(String name) {
        throw notForStores();
    }

    @Override
    public Cancellable schedule(Duration interval, PunctuationType type, Punctuator punctuator) {
        throw notForStores();
    }

    @Override
    public <K, V> void forward(K key, V value) {
        throw notForStores();
    }

    @Override
    public <K, V> void forward(K key, V value, To to) {
        throw notForStores();
    }

    @Override
    public void commit() {
        throw notForStores();
    }

    @Override
    public Headers headers() {
        throw notForStores();
    }

    @Override
    public long timestamp() {
        throw notForStores();
    }

    @Override
    public long currentSystemTimeMs() {
        throw notForStores();
    }

    @Override
    public long currentStreamTimeMs() {
        throw notForStores();
    }

    private static UnsupportedOperationException notForStores() {
        return new UnsupportedOperationException("A store can use only what StateStoreContext has.");
    }
}
