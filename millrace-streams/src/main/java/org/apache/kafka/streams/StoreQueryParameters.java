package org.apache.kafka.streams;

import java.util.Objects;
import org.apache.kafka.streams.state.QueryableStoreType;

/** Selects a local store to query. Immutable. */
public class StoreQueryParameters<T> {
    private final String storeName;
    private final QueryableStoreType<T> queryableStoreType;
    private final Integer partition;
    private final boolean staleStores;

    protected StoreQueryParameters(
            String storeName, QueryableStoreType<T> queryableStoreType, Integer partition, boolean staleStores) {
        this.storeName = storeName;
        this.queryableStoreType = queryableStoreType;
        this.partition = partition;
        this.staleStores = staleStores;
    }

    /** Selects all partitions of the store whose active task runs here. */
    public static <T> StoreQueryParameters<T> fromNameAndType(
            String storeName, QueryableStoreType<T> queryableStoreType) {
        return new StoreQueryParameters<>(storeName, queryableStoreType, null, false);
    }

    public StoreQueryParameters<T> withPartition(Integer partition) {
        return new StoreQueryParameters<>(storeName, queryableStoreType, partition, staleStores);
    }

    /** Also selects standbys, and stores that are still restoring. */
    public StoreQueryParameters<T> enableStaleStores() {
        return new StoreQueryParameters<>(storeName, queryableStoreType, partition, true);
    }

    public String storeName() {
        return storeName;
    }

    public QueryableStoreType<T> queryableStoreType() {
        return queryableStoreType;
    }

    /** The selected partition, or null for all. */
    public Integer partition() {
        return partition;
    }

    public boolean staleStoresEnabled() {
        return staleStores;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof StoreQueryParameters<?> that
                && Objects.equals(partition, that.partition)
                && staleStores == that.staleStores
                && Objects.equals(storeName, that.storeName)
                && Objects.equals(queryableStoreType, that.queryableStoreType);
    }

    @Override
    public int hashCode() {
        return Objects.hash(partition, staleStores, storeName, queryableStoreType);
    }

    @Override
    public String toString() {
        return "StoreQueryParameters {partition=" + partition + ", staleStores=" + staleStores + ", storeName="
                + storeName + ", queryableStoreType=" + queryableStoreType + "}";
    }
}
