package io.millrace.state.typed;

import io.millrace.state.Rows;
import org.apache.kafka.common.IsolationLevel;

/** Who holds a view of a store, which decides what it sees and may do. */
enum Access {
    /** Whoever built the store, and so opens and closes it. */
    BUILDER,
    /** A processor of the task that owns it. */
    OWNER,
    /** Any thread. */
    READ_UNCOMMITTED,
    READ_COMMITTED;

    static Access reading(IsolationLevel isolation) {
        return switch (isolation) {
            case READ_UNCOMMITTED -> READ_UNCOMMITTED;
            case READ_COMMITTED -> READ_COMMITTED;
        };
    }

    boolean isShared() {
        return this == READ_UNCOMMITTED || this == READ_COMMITTED;
    }

    <R extends Rows<R>> R of(R rows) {
        return switch (this) {
            case BUILDER, OWNER -> rows;
            case READ_UNCOMMITTED -> rows.shared(IsolationLevel.READ_UNCOMMITTED);
            case READ_COMMITTED -> rows.shared(IsolationLevel.READ_COMMITTED);
        };
    }
}
