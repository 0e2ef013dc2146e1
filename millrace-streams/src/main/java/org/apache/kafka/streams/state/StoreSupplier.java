package org.apache.kafka.streams.state;

import org.apache.kafka.streams.processor.StateStore;

/** Creates the storage of a store, once for each task. */
public interface StoreSupplier<T extends StateStore> {
    String name();

    /** Returns a new store on every call. */
    T get();

    /** The word that stands for this kind of store in metric tags. */
    String metricsScope();
}
