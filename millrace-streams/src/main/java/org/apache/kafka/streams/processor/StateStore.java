package org.apache.kafka.streams.processor;

import io.millrace.compat.StoreInit;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;

/** A named piece of a task's state. */
public interface StateStore {
    String name();

    /**
     * Opens the store, which must register itself with the context here. Every store implements this or the old form.
     *
     * @param root the outermost wrapper of this store, which is the one to register
     */
    default void init(StateStoreContext stateStoreContext, StateStore root) {
        StoreInit.byOldForm(this, stateStoreContext, root);
    }

    /**
     * Opens a store that does not implement the other form.
     *
     * @deprecated Use {@link #init(StateStoreContext, StateStore)}.
     */
    @Deprecated
    default void init(ProcessorContext context, StateStore root) {
        StoreInit.byPresentForm(this, context, root);
    }

    /**
     * Writes out buffered data.
     *
     * @deprecated Use {@link #commit}.
     */
    @Deprecated
    default void flush() {}

    /** Makes all writes so far durable, as of the given changelog offsets. Only the engine calls this. */
    default void commit(Map<TopicPartition, Long> changelogOffsets) {
        flush();
    }

    /** The offset of the last {@link #commit} for a changelog partition, or null if the store does not know it. */
    default Long committedOffset(TopicPartition partition) {
        return null;
    }

    /** Releases the store. Only the engine calls this, possibly more than once. */
    void close();

    /** Whether the contents outlive the process. */
    boolean persistent();

    /**
     * Whether the store keeps the offsets given to {@link #commit} itself.
     *
     * @deprecated All persistent stores should keep their offsets.
     */
    @Deprecated
    default boolean managesOffsets() {
        return false;
    }

    boolean isOpen();

    /** Answers a query, or returns a failure if the store does not know its type or is behind the bound. */
    @InterfaceStability.Evolving
    default <R> QueryResult<R> query(Query<R> query, PositionBound positionBound, QueryConfig config) {
        return QueryResult.forUnknownQueryType(query, this);
    }

    /** Roughly how many bytes have been written since the last commit and are still held in memory. */
    default long approximateNumUncommittedBytes() {
        return 0;
    }

    /** The input offsets that the contents reflect. */
    @InterfaceStability.Evolving
    default Position getPosition() {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement getPosition");
    }
}
