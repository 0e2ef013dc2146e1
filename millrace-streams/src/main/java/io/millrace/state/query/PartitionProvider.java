package io.millrace.state.query;

import io.millrace.state.Guarded;
import io.millrace.state.query.StoreSource.LocalStore;
import io.millrace.state.query.StoreSource.Role;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.InvalidStateStorePartitionException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.QueryableStoreType;
import org.apache.kafka.streams.state.internals.StateStoreProvider;
import org.jspecify.annotations.Nullable;

/**
 * Picks the partitions that a view reads.
 *
 * @param partition the only one to read, or null for all
 * @param stale whether partitions that are restoring or standing by count
 */
record PartitionProvider(StoreSource source, @Nullable Integer partition, boolean stale) implements StateStoreProvider {
    @Override
    public <T> List<T> stores(String name, QueryableStoreType<T> type) {
        List<T> stores = new ArrayList<>();
        Set<Integer> assigned = stale ? Set.of() : source.assigned(name);
        BitSet found = new BitSet();
        for (LocalStore local : source.open(name)) {
            boolean wanted = local.role() == Role.GLOBAL || partition == null || partition == local.partition();
            if (wanted && (stale || local.role() != Role.STANDBY)) {
                stores.add(readable(name, local, type));
                if (local.role() != Role.GLOBAL) {
                    found.set(local.partition());
                }
            }
        }
        for (int awaited : assigned) {
            if (!found.get(awaited) && (partition == null || partition == awaited)) {
                throw unavailable(name, awaited);
            }
        }
        if (!stores.isEmpty()) {
            return stores;
        }
        if (partition != null) {
            throw new InvalidStateStorePartitionException(
                    "This instance does not hold partition %d of store %s.".formatted(partition, name));
        }
        throw new InvalidStateStoreException(
                "Store " + name + " is not on this instance now. Retry, or ask the instance that owns it.");
    }

    @SuppressWarnings("unchecked") // A type accepts only stores that are a T.
    private <T> T readable(String name, LocalStore local, QueryableStoreType<T> type) {
        StateStore store = local.store();
        if (!type.accepts(store)) {
            throw new InvalidStateStoreException("Store %s cannot be queried as %s, since it is a %s."
                    .formatted(name, type.getClass(), store.getClass()));
        }
        if (!store.isOpen() || (local.role() == Role.RESTORING && !stale)) {
            throw unavailable(name, local.partition());
        }
        StateStore shared = store instanceof Guarded guarded ? guarded.forReaders(defaultIsolationLevel()) : store;
        return type instanceof BuiltInStoreType<T> builtIn
                ? builtIn.narrow(shared, defaultIsolationLevel())
                : (T) shared;
    }

    /** Leaving the partition out would report its keys as absent. */
    private static InvalidStateStoreException unavailable(String name, int partition) {
        return new InvalidStateStoreException(
                "Cannot get state store %s because its partition %d is being restored or moved. Retry shortly, or enable stale stores."
                        .formatted(name, partition));
    }

    @Override
    public IsolationLevel defaultIsolationLevel() {
        return source.defaultIsolation();
    }
}
