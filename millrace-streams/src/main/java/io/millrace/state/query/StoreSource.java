package io.millrace.state.query;

import java.util.List;
import java.util.Set;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.StateStore;

/** The stores of one application instance as they are at this moment. Called from any thread. */
public interface StoreSource {
    /** Whether the topology has a store of this name, wherever its partitions are. */
    boolean isKnown(String store);

    /**
     * The partitions of the store that are open here. Asked anew for every read, so that views follow rebalances. It
     * may throw an {@link InvalidStateStoreException} if the instance cannot serve queries.
     */
    List<LocalStore> open(String store);

    /** The partitions of the store that the group has given this instance, whether or not they are open yet. Read only. */
    Set<Integer> assigned(String store);

    /** The isolation level of queries that name none. */
    IsolationLevel defaultIsolation();

    /**
     * One partition of a store.
     *
     * @param partition that of its task; ignored for a global store
     * @param store as its builder built it
     */
    record LocalStore(int partition, Role role, StateStore store) {}

    /** What the instance does with a partition. */
    enum Role {
        ACTIVE,
        /** Assigned as active, but not yet caught up with its changelog. */
        RESTORING,
        STANDBY,
        GLOBAL
    }
}
