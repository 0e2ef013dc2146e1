package io.millrace.support;

import org.apache.kafka.streams.query.FailureReason;
import org.jspecify.annotations.Nullable;

/** The reason why a partition did not answer a query. */
public final class FailedQuery<R extends @Nullable Object> extends QueryOutcome<R> {
    private final FailureReason reason;
    private final String message;

    public FailedQuery(FailureReason reason, String message) {
        this.reason = reason;
        this.message = message;
    }

    @Override
    public boolean isSuccess() {
        return false;
    }

    @Override
    public FailureReason getFailureReason() {
        return reason;
    }

    @Override
    public String getFailureMessage() {
        return message;
    }

    @Override
    public R getResult() {
        throw new IllegalArgumentException(
                "The query failed, so it has no result. The reason is " + reason + ": " + message);
    }

    @Override
    public String toString() {
        return "FailedQueryResult{failureReason=" + reason + ", failure='" + message + "', " + details() + "}";
    }
}
