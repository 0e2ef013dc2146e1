package io.millrace.compat;

import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.To;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** What a store gets that implements only the old {@code init}. It can be handed on to either form of an inner store's. */
final class OldStoreContext extends UntypedView implements StateStoreContext {
    final StateStoreContext present;

    OldStoreContext(StateStoreContext present) {
        super(present);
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
        host().commit();
    }

    @Override
    public Headers headers() {
        return host().input().headers();
    }

    @Override
    public long timestamp() {
        return host().input().timestamp();
    }

    @Override
    public long currentSystemTimeMs() {
        return host().currentSystemTimeMs();
    }

    @Override
    public long currentStreamTimeMs() {
        return host().currentStreamTimeMs();
    }

    private OldStoreHost host() {
        if (present instanceof OldStoreHost host) {
            return host;
        }
        throw new UnsupportedOperationException("This store was not opened by a task, so it cannot ask about one.");
    }

    private static UnsupportedOperationException notForStores() {
        return new UnsupportedOperationException("Only a processor can forward, schedule, or look up a store.");
    }
}
