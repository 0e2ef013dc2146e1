package io.millrace.state.query;

import io.millrace.state.query.StoreSource.LocalStore;
import io.millrace.state.query.StoreSource.Role;
import java.util.Locale;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.UnknownStateStoreException;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.query.StateQueryResult;

/** The two ways to query an instance's stores. */
public final class LocalQueries {
    private LocalQueries() {}

    /** A view that finds the store's partitions anew for each read, and so stays valid across rebalances. */
    public static <T> T store(StoreQueryParameters<T> parameters, StoreSource source) {
        requireKnown(parameters.storeName(), source);
        return parameters
                .queryableStoreType()
                .create(
                        new PartitionProvider(source, parameters.partition(), parameters.staleStoresEnabled()),
                        parameters.storeName());
    }

    /** Puts the query to each partition that the request names. Failures are reported per partition. */
    public static <R> StateQueryResult<R> query(StateQueryRequest<R> request, StoreSource source) {
        requireKnown(request.getStoreName(), source);
        QueryConfig config = new QueryConfig(
                request.executionInfoEnabled(), request.isolationLevel().orElseGet(source::defaultIsolation));
        StateQueryResult<R> results = new StateQueryResult<>();
        for (LocalStore local : source.open(request.getStoreName())) {
            if (local.role() == Role.GLOBAL) {
                results.setGlobalResult(ask(local, request, config));
                return results;
            }
            if (request.isAllPartitions() || request.getPartitions().contains(local.partition())) {
                results.addResult(local.partition(), ask(local, request, config));
            }
        }
        if (!request.isAllPartitions()) {
            for (int partition : request.getPartitions()) {
                if (!results.getPartitionResults().containsKey(partition)) {
                    results.addResult(partition, notPresent(request, partition));
                }
            }
        }
        return results;
    }

    private static <R> QueryResult<R> ask(LocalStore local, StateQueryRequest<R> request, QueryConfig config) {
        if (request.isRequireActive() && (local.role() == Role.RESTORING || local.role() == Role.STANDBY)) {
            return QueryResult.forFailure(
                    FailureReason.NOT_ACTIVE,
                    "Only a running active task may answer this query, but partition %d is %s here. Retry, or ask the instance that owns it."
                            .formatted(local.partition(), local.role().name().toLowerCase(Locale.ROOT)));
        }
        if (!local.store().isOpen()) {
            return notPresent(request, local.partition());
        }
        try {
            // No copy is further along than the active one.
            return local.store()
                    .query(
                            request.getQuery(),
                            request.isRequireActive() ? PositionBound.unbounded() : request.getPositionBound(),
                            config);
        } catch (InvalidStateStoreException e) {
            return notPresent(request, local.partition());
        }
    }

    private static <R> QueryResult<R> notPresent(StateQueryRequest<R> request, int partition) {
        return QueryResult.forFailure(
                FailureReason.NOT_PRESENT,
                "Partition %d of store %s is not on this instance. Ask the instance that owns it."
                        .formatted(partition, request.getStoreName()));
    }

    private static void requireKnown(String store, StoreSource source) {
        if (!source.isKnown(store)) {
            throw new UnknownStateStoreException("The topology has no store named " + store + ".");
        }
    }
}
