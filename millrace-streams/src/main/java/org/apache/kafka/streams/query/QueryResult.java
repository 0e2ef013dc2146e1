package org.apache.kafka.streams.query;

import io.millrace.support.FailedQuery;
import io.millrace.support.SucceededQuery;
import java.util.List;
import org.apache.kafka.streams.processor.StateStore;

/** One partition's answer to a query, or the reason why it gave none. */
public interface QueryResult<R> {
    static <R> QueryResult<R> forResult(R result) {
        return new SucceededQuery<>(result);
    }

    static <R> QueryResult<R> forFailure(FailureReason failureReason, String failureMessage) {
        return new FailedQuery<>(failureReason, failureMessage);
    }

    /** The failure of a store that does not know a type of query. */
    static <R> QueryResult<R> forUnknownQueryType(Query<R> query, StateStore store) {
        // Only the query's class is named, since its text may hold a key.
        return forFailure(
                FailureReason.UNKNOWN_QUERY_TYPE,
                "The store (" + store.getClass() + ") cannot answer this kind of query ("
                        + (query == null ? null : query.getClass().getName())
                        + "). Use a type of query that fits the store.");
    }

    /** The failure of a store that is behind the bound. The partition is null if the store is not open yet. */
    static <R> QueryResult<R> notUpToBound(Position currentPosition, PositionBound positionBound, Integer partition) {
        String subject = partition == null
                ? "The store has no position yet, so it"
                : "Partition " + partition + " is at " + currentPosition + ", and";
        return forFailure(FailureReason.NOT_UP_TO_BOUND, subject + " has not reached " + positionBound);
    }

    void addExecutionInfo(String message);

    void setPosition(Position position);

    boolean isSuccess();

    boolean isFailure();

    /** Notes on how the query ran, if the request asked for them. */
    List<String> getExecutionInfo();

    /** Where the store stood when it answered. */
    Position getPosition();

    /** Why the query failed. Throws {@link IllegalArgumentException} if it did not. */
    FailureReason getFailureReason();

    /** The failure in words. Throws {@link IllegalArgumentException} if the query did not fail. */
    String getFailureMessage();

    /** The answer, which may be null. Throws {@link IllegalArgumentException} if the query failed. */
    R getResult();
}
