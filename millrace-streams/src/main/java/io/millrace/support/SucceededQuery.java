package io.millrace.support;

import org.apache.kafka.streams.query.FailureReason;
import org.jspecify.annotations.Nullable;

/** A partition's answer to a query. */
public final class SucceededQuery<R extends @Nullable Object> extends QueryOutcome<R> {
    private final R result;

    public SucceededQuery(R result) {
        this.result = result;
    }

    @Override
    public boolean isSuccess() {
        return true;
    }

    @Override
    public FailureReason getFailureReason() {
        throw new IllegalArgumentException("The query succeeded, so it has no failure reason.");
    }

    @Override
    public String getFailureMessage() {
        throw new IllegalArgumentException("The query succeeded, so it has no failure message.");
    }

    @Override
    public R getResult() {
        return result;
    }

    @Override
    public String toString() {
        return "SucceededQueryResult{result=" + result + ", " + details() + "}";
    }
}
