package org.apache.kafka.streams.state;

import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.internals.StateStoreProvider;

/** A kind of store that can be queried, and the view {@code T} through which it is read. */
public interface QueryableStoreType<T> {
    boolean accepts(StateStore stateStore);

    /** Creates one view over all local partitions of the store. */
    T create(StateStoreProvider storeProvider, String storeName);
}
