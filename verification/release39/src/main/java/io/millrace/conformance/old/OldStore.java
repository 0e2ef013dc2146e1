package io.millrace.conformance.old;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** A store that has only the old {@code init}, around a built-in one to which it hands its context. */
@SuppressWarnings("deprecation")
final class OldStore implements StateStore {
    final KeyValueStore<Bytes, byte[]> inner =
            Stores.inMemoryKeyValueStore("custom").get();
    private final Journal journal;
    private @Nullable ProcessorContext opened;

    OldStore(Journal journal) {
        this.journal = journal;
    }

    @Override
    public void init(ProcessorContext context, StateStore root) {
        journal.add("opened in " + context.applicationId() + " " + context.taskId());
        inner.init(context, root);
        opened = context;
    }

    /** Asks its context what a store that dates its own rows would. */
    void lookAround() {
        ProcessorContext context = Objects.requireNonNull(opened);
        journal.context("store", context);
        journal.add("store at " + context.currentStreamTimeMs() + " and " + context.currentSystemTimeMs());
        context.commit();
    }

    @Override
    public String name() {
        return inner.name();
    }

    @Override
    public void flush() {
        inner.flush();
    }

    @Override
    public void close() {
        inner.close();
    }

    @Override
    public boolean persistent() {
        return inner.persistent();
    }

    @Override
    public boolean isOpen() {
        return inner.isOpen();
    }

    record Builder(Journal journal) implements StoreBuilder<OldStore> {
        @Override
        public StoreBuilder<OldStore> withCachingEnabled() {
            return this;
        }

        @Override
        public StoreBuilder<OldStore> withCachingDisabled() {
            return this;
        }

        @Override
        public StoreBuilder<OldStore> withLoggingEnabled(Map<String, String> config) {
            return this;
        }

        @Override
        public StoreBuilder<OldStore> withLoggingDisabled() {
            return this;
        }

        @Override
        public OldStore build() {
            return new OldStore(journal);
        }

        @Override
        public Map<String, String> logConfig() {
            return Map.of();
        }

        @Override
        public boolean loggingEnabled() {
            return false;
        }

        @Override
        public String name() {
            return "custom";
        }
    }
}
