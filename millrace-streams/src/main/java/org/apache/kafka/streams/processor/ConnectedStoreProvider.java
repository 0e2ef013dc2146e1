package org.apache.kafka.streams.processor;

import java.util.Set;
import org.apache.kafka.streams.state.StoreBuilder;

/** Lets a processor supplier bring its own stores, which are then added to the topology and connected to it. */
public interface ConnectedStoreProvider {
    /** The stores to add and connect, or null for none. */
    default Set<StoreBuilder<?>> stores() {
        return null;
    }
}
