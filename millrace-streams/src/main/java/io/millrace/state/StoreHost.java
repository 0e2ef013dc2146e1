package io.millrace.state;

import io.millrace.compat.OldStoreHost;
import io.millrace.metrics.TaskMetrics;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.jspecify.annotations.Nullable;

/** The context in which a task opens its stores. Under any other context a store keeps its rows on its own. */
public interface StoreHost extends StateStoreContext, OldStoreHost {
    TaskState state();

    @Override
    InputCursor input();

    /** The topic name that the store's serdes are given. */
    String serdeTopic(String store);

    /** How much a store may hold back before it emits: {@code statestore.cache.max.bytes}. */
    long cacheBytes();

    /** Counts a write that a store refused because its time had expired. */
    void droppedExpired(String store);

    /** Throws unless the calling thread may write to the store as one of its task's processors. */
    default void requireOwnerThread(String store) {}

    /** Null if the store belongs to no task, or is the inner part of another. */
    default @Nullable TaskMetrics meters() {
        return null;
    }
}
