package io.millrace.operator.window;

import io.millrace.node.OperatorContext;
import io.millrace.operator.TableOutput;
import io.millrace.state.Rows;
import java.util.function.LongSupplier;

/** Empties an aggregation's cache once windows have closed, since the operators below learn the time only from its updates. */
final class CacheFlush implements Runnable {
    private final Rows<?> rows;
    private final LongSupplier closed;
    private long flushedAt = Long.MIN_VALUE;

    private CacheFlush(Rows<?> rows, LongSupplier closed) {
        this.rows = rows;
        this.closed = closed;
    }

    /** @param closed gives a figure that rises whenever a window may have closed */
    static void arrange(OperatorContext<?, ?> context, TableOutput output, Rows<?> rows, LongSupplier closed) {
        if (output.feedsFinalResults() && rows.spec().caching()) {
            context.betweenBatches(new CacheFlush(rows, closed));
        }
    }

    @Override
    public void run() {
        long now = closed.getAsLong();
        if (now > flushedAt) {
            flushedAt = now;
            rows.emitHeldUpdates();
        }
    }
}
