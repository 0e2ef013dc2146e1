package io.millrace.state.typed;

import io.millrace.state.Rows;
import io.millrace.state.StoreCodec;
import io.millrace.state.StoreKind;
import io.millrace.support.DefaultSerdes;
import java.util.Optional;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.processor.StateStore;

/** What it takes to ask for a store's rows and to decode them, also in a process that has none of its partitions. */
public record StoreFace<K, V>(StoreKind kind, StoreCodec<K, V> codec) {
    /** Empty unless the store is one of ours. It need not be open. */
    public static Optional<StoreFace<?, ?>> of(StateStore store, String serdeTopic, DefaultSerdes defaults) {
        return store instanceof TypedStore<?, ?, ?, ?> typed
                ? Optional.of(typed.core.face(serdeTopic, defaults))
                : Optional.empty();
    }

    /** The rows of an open store that has a face, for any thread. */
    public static Rows<?> rowsOf(StateStore store, IsolationLevel isolation) {
        return ((TypedStore<?, ?, ?, ?>) store).view(Access.reading(isolation)).rows();
    }
}
