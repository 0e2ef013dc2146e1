package io.millrace.support;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.QueryResult;
import org.jspecify.annotations.Nullable;

/** What successful and failed query results have in common. */
abstract class QueryOutcome<R extends @Nullable Object> implements QueryResult<R> {
    private final List<String> executionInfo = new ArrayList<>();
    private @Nullable Position position;

    @Override
    public boolean isFailure() {
        return !isSuccess();
    }

    @Override
    public void addExecutionInfo(String message) {
        executionInfo.add(message);
    }

    @Override
    public List<String> getExecutionInfo() {
        return executionInfo;
    }

    @Override
    public void setPosition(Position position) {
        this.position = position;
    }

    @Override
    public @Nullable Position getPosition() {
        return position;
    }

    String details() {
        return "executionInfo=" + executionInfo + ", position=" + position;
    }
}
