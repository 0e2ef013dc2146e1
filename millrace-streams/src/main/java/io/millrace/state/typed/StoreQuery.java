package io.millrace.state.typed;

import java.time.Instant;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;

/** What every query of one store goes through: the position bound, failures, and execution info. */
final class StoreQuery {
    /** How often a point query is repeated while writes keep moving the position under it. */
    private static final int MAX_READS = 4;

    private StoreQuery() {}

    static <T> QueryResult<T> run(
            TypedStore<?, ?, ?, ?> store, Query<T> query, PositionBound bound, QueryConfig config) {
        long startNs = System.nanoTime();
        Supplier<?> read = store.answer(query);
        StateStore custom = store.core.custom;
        QueryResult<T> result;
        if (read != null) {
            try {
                result = read(store, read, bound);
            } catch (InvalidStateStoreException e) {
                throw e;
            } catch (RuntimeException e) {
                result = QueryResult.forFailure(
                        FailureReason.STORE_EXCEPTION, "Store %s failed to answer: %s".formatted(store.name(), e));
                result.setPosition(Position.emptyPosition());
            }
        } else if (custom != null) {
            result = custom.query(query, bound, config);
        } else {
            result = QueryResult.forUnknownQueryType(query, store);
            result.setPosition(store.getPosition());
        }
        if (config.isCollectExecutionInfo()) {
            result.addExecutionInfo("Handled in %s in %dns".formatted(store.getClass(), System.nanoTime() - startNs));
        }
        return result;
    }

    // No lock is held across serdes, so the position is read on both sides. The one before must meet the bound. The one
    // after is reported: a reader that passes it on as its next bound never sees older data than it just did.
    @SuppressWarnings("unchecked") // Each store answers a query with the type that the query declares.
    private static <T> QueryResult<T> read(TypedStore<?, ?, ?, ?> store, Supplier<?> read, PositionBound bound) {
        Position position = store.getPosition();
        int partition = store.core.opened().host().taskId().partition();
        QueryResult<T> result;
        if (bound.isUnbounded() || reaches(position, bound, partition)) {
            Object answer;
            Position before;
            int reads = 0;
            do {
                before = position;
                answer = read.get();
                position = store.getPosition();
            } while (!position.equals(before) && !(answer instanceof Iterator) && ++reads < MAX_READS);
            result = QueryResult.forResult((T) answer);
        } else {
            result = QueryResult.notUpToBound(position, bound, partition);
        }
        result.setPosition(position);
        return result;
    }

    /** A global store, whose task has no partition, reads all partitions. */
    private static boolean reaches(Position position, PositionBound bound, int partition) {
        Position wanted = bound.position();
        return wanted.getTopics().stream()
                .allMatch(topic -> wanted.getPartitionPositions(topic).entrySet().stream()
                        .filter(offset -> partition < 0 || offset.getKey() == partition)
                        .allMatch(
                                offset -> position.getPartitionPositions(topic).getOrDefault(offset.getKey(), -1L)
                                        >= offset.getValue()));
    }

    static long millis(Optional<Instant> time, long otherwise) {
        return time.map(Instant::toEpochMilli).orElse(otherwise);
    }
}
