package org.apache.kafka.streams.query;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.annotation.InterfaceStability;

/** The answers to a request: one for each partition, or one from a global store. */
@InterfaceStability.Evolving
public class StateQueryResult<R> {
    private final Map<Integer, QueryResult<R>> partitionResults = new HashMap<>();
    private QueryResult<R> globalResult;

    public void setGlobalResult(QueryResult<R> result) {
        globalResult = result;
    }

    public void addResult(int partition, QueryResult<R> result) {
        partitionResults.put(partition, result);
    }

    public Map<Integer, QueryResult<R>> getPartitionResults() {
        return partitionResults;
    }

    /**
     * The one partition result that is a failure or an answer other than null. Returns null if there is none.
     *
     * @throws IllegalArgumentException if there are several
     */
    public QueryResult<R> getOnlyPartitionResult() {
        QueryResult<R> only = null;
        for (QueryResult<R> result : partitionResults.values()) {
            if (counts(result)) {
                if (only != null) {
                    List<Integer> partitions = partitionResults.keySet().stream()
                            .filter(partition -> counts(partitionResults.get(partition)))
                            .toList();
                    throw new IllegalArgumentException("There is no single result, since partitions " + partitions
                            + " answered or failed. Use getPartitionResults().");
                }
                only = result;
            }
        }
        return only;
    }

    private static boolean counts(QueryResult<?> result) {
        return result.isFailure() || result.getResult() != null;
    }

    /** The answer of a global store, or null if the store is partitioned. */
    public QueryResult<R> getGlobalResult() {
        return globalResult;
    }

    /** The combined position of all that answered, which can bound a later request. */
    public Position getPosition() {
        if (globalResult != null) {
            return globalResult.getPosition();
        }
        Position position = Position.emptyPosition();
        partitionResults.values().forEach(result -> position.merge(result.getPosition()));
        return position;
    }

    @Override
    public String toString() {
        return "StateQueryResult{partitionResults=" + partitionResults + ", globalResult=" + globalResult + "}";
    }
}
