package org.apache.kafka.streams.query;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.annotation.InterfaceStability;

/** How a store is to run a query. */
@InterfaceStability.Evolving
public class QueryConfig {
    private final boolean collectExecutionInfo;
    private final IsolationLevel isolationLevel;

    public QueryConfig(boolean collectExecutionInfo) {
        this(collectExecutionInfo, IsolationLevel.READ_UNCOMMITTED);
    }

    public QueryConfig(boolean collectExecutionInfo, IsolationLevel isolationLevel) {
        this.collectExecutionInfo = collectExecutionInfo;
        this.isolationLevel = isolationLevel;
    }

    public boolean isCollectExecutionInfo() {
        return collectExecutionInfo;
    }

    public IsolationLevel getIsolationLevel() {
        return isolationLevel;
    }
}
