package io.millrace.operator;

import io.millrace.node.OperatorContext;
import io.millrace.state.LiveRows;
import io.millrace.support.Aliasing;
import org.jspecify.annotations.Nullable;

/** Adds records to aggregates that their store keeps as objects, which spares a lossless serde nearly all its work. */
public final class LiveAggregates<K, V, A> {
    private final LiveRows<A> rows;
    private final Fold<K, V, A> fold;

    /** An aggregator that fails may have changed half of an object. If the task then goes on, only bytes can undo that. */
    private final boolean survivesFailures;

    private final Sharing withKey = new Sharing();
    private final Sharing withValue = new Sharing();

    /** Remembers the last answer, as an operator nearly always meets the same classes. */
    private static final class Sharing {
        private Class<?> aggregateType = Void.class;
        private Class<?> inputType = Void.class;
        private boolean possible;

        boolean isPossible(Object aggregate, @Nullable Object input) {
            if (input == null || input == aggregate) {
                return input != null;
            }
            if (aggregate.getClass() != aggregateType || input.getClass() != inputType) {
                aggregateType = aggregate.getClass();
                inputType = input.getClass();
                possible = Aliasing.mayShare(aggregateType, inputType);
            }
            return possible;
        }
    }

    private LiveAggregates(LiveRows<A> rows, Fold<K, V, A> fold, boolean survivesFailures) {
        this.rows = rows;
        this.fold = fold;
        this.survivesFailures = survivesFailures;
    }

    /** Null if the rows are. */
    public static <K, V, A> @Nullable LiveAggregates<K, V, A> of(
            OperatorContext<?, ?> context, @Nullable LiveRows<A> rows, Fold<K, V, A> fold) {
        return rows == null ? null : new LiveAggregates<>(rows, fold, context.maySkipFailures());
    }

    /** Returns false if it has done nothing, and the row must be updated as bytes. */
    public boolean add(K key, byte[] keyBytes, long startMs, @Nullable V value, long timestampMs) {
        return rows.update(keyBytes, startMs, timestampMs, new LiveRows.Update<>() {
            @Override
            public @Nullable A apply(@Nullable A old) {
                return fold.add(key, value, fold.orInitial(old));
            }

            // The record also goes to other windows and other operators.
            @Override
            public boolean exposes(A result) {
                return survivesFailures || withValue.isPossible(result, value) || withKey.isPossible(result, key);
            }
        });
    }
}
