package io.millrace.state.typed;

import io.millrace.metrics.StoreMetrics;
import io.millrace.state.SerdeTimer;
import org.jspecify.annotations.Nullable;

/**
 * Counts the time of a store's serdes as part of its operations, as Kafka Streams does. Operators call serdes and rows
 * separately, so a key counts for the thread's next operation, a value for its next write, and a row that is read for the
 * lookup that has found it.
 */
final class OperationTimes implements SerdeTimer {
    private static final class Open {
        long keyNanos;
        long valueNanos;

        /** The last lookup, if it has found a row that has not been read yet. */
        @Nullable
        String lookup;

        long lookupNanos;
    }

    final StoreMetrics metrics;

    // Queries run on threads of their own, and each store has its own operations under way.
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<Open> open = ThreadLocal.withInitial(Open::new);

    OperationTimes(StoreMetrics metrics) {
        this.metrics = metrics;
    }

    @Override
    public void wroteKey(long nanos) {
        open.get().keyNanos += nanos;
    }

    @Override
    public void wroteValue(long nanos) {
        open.get().valueNanos += nanos;
    }

    @Override
    public void readValue(long nanos) {
        Open own = open.get();
        if (own.lookup != null) {
            metrics.wentOn(own.lookup, own.lookupNanos, nanos);
            own.lookup = null;
        }
    }

    /** To be called as an operation begins. Returns the time that its arguments have taken. */
    long begin(boolean writes) {
        Open own = open.get();
        long nanos = own.keyNanos + (writes ? own.valueNanos : 0);
        own.keyNanos = 0;
        if (writes) {
            own.valueNanos = 0;
        } else {
            own.lookup = null;
        }
        return nanos;
    }

    void lookedUp(String operation, long tookNanos, boolean found) {
        metrics.ran(operation, tookNanos);
        if (found) {
            Open own = open.get();
            own.lookup = operation;
            own.lookupNanos = tookNanos;
        }
    }
}
