package org.apache.kafka.streams.query;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.annotation.InterfaceStability;

/** A query, with the store and the partitions that are to answer it. Immutable. */
@InterfaceStability.Evolving
public class StateQueryRequest<R> {
    private final String storeName;
    private final Query<R> query;
    private final PositionBound positionBound;
    private final Set<Integer> partitions; // null selects all
    private final boolean executionInfoEnabled;
    private final boolean requireActive;
    private final IsolationLevel isolationLevel;

    private StateQueryRequest(
            String storeName,
            Query<R> query,
            PositionBound positionBound,
            Set<Integer> partitions,
            boolean executionInfoEnabled,
            boolean requireActive,
            IsolationLevel isolationLevel) {
        this.storeName = storeName;
        this.query = query;
        this.positionBound = positionBound;
        this.partitions = partitions;
        this.executionInfoEnabled = executionInfoEnabled;
        this.requireActive = requireActive;
        this.isolationLevel = isolationLevel;
    }

    /** Starts a request to the named store. */
    public static InStore inStore(String name) {
        return new InStore(name);
    }

    /** Lets only partitions that have reached the bound answer. */
    public StateQueryRequest<R> withPositionBound(PositionBound positionBound) {
        return new StateQueryRequest<>(
                storeName, query, positionBound, partitions, executionInfoEnabled, requireActive, isolationLevel);
    }

    /** Asks every partition that this instance hosts, which is the default. */
    public StateQueryRequest<R> withAllPartitions() {
        return new StateQueryRequest<>(
                storeName, query, positionBound, null, executionInfoEnabled, requireActive, isolationLevel);
    }

    /** Asks these partitions only. One that is not hosted here answers with a failure. */
    public StateQueryRequest<R> withPartitions(Set<Integer> partitions) {
        return new StateQueryRequest<>(
                storeName,
                query,
                positionBound,
                Set.copyOf(partitions),
                executionInfoEnabled,
                requireActive,
                isolationLevel);
    }

    /** Asks for notes on how the query ran. */
    public StateQueryRequest<R> enableExecutionInfo() {
        return new StateQueryRequest<>(
                storeName, query, positionBound, partitions, true, requireActive, isolationLevel);
    }

    /** Lets only running active tasks answer. */
    public StateQueryRequest<R> requireActive() {
        return new StateQueryRequest<>(
                storeName, query, positionBound, partitions, executionInfoEnabled, true, isolationLevel);
    }

    /** Overrides the application's isolation level for queries. */
    public StateQueryRequest<R> withIsolationLevel(IsolationLevel isolationLevel) {
        return new StateQueryRequest<>(
                storeName,
                query,
                positionBound,
                partitions,
                executionInfoEnabled,
                requireActive,
                Objects.requireNonNull(isolationLevel, "isolationLevel must not be null"));
    }

    public String getStoreName() {
        return storeName;
    }

    public PositionBound getPositionBound() {
        return positionBound;
    }

    public Query<R> getQuery() {
        return query;
    }

    public boolean isAllPartitions() {
        return partitions == null;
    }

    /**
     * The selected partitions.
     *
     * @throws IllegalStateException if the request is for all partitions
     */
    public Set<Integer> getPartitions() {
        if (partitions == null) {
            throw new IllegalStateException("This request is for all partitions, so it has no list of them.");
        }
        return partitions;
    }

    public boolean executionInfoEnabled() {
        return executionInfoEnabled;
    }

    public boolean isRequireActive() {
        return requireActive;
    }

    /** The request's own isolation level, or empty if the application's applies. */
    public Optional<IsolationLevel> isolationLevel() {
        return Optional.ofNullable(isolationLevel);
    }

    /** A request that has a store and still needs its query. */
    public static class InStore {
        private final String name;

        private InStore(String name) {
            this.name = name;
        }

        public <R> StateQueryRequest<R> withQuery(Query<R> query) {
            return new StateQueryRequest<>(name, query, PositionBound.unbounded(), null, false, false, null);
        }
    }
}
