package org.apache.kafka.streams.state.internals;

import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.state.QueryableStoreType;

/** Finds the local partitions of a store for a {@link QueryableStoreType}. */
public interface StateStoreProvider {
    /** The partitions of the store that are here now. Ask again for each query, since they move. */
    <T> List<T> stores(String storeName, QueryableStoreType<T> queryableStoreType);

    /** The isolation level of queries that name none. */
    default IsolationLevel defaultIsolationLevel() {
        return IsolationLevel.READ_UNCOMMITTED;
    }
}
