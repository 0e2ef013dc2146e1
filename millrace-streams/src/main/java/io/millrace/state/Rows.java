package io.millrace.state;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * A store of byte rows, written by one thread.
 *
 * <p>In every {@code put}, a null value deletes. The timestamp and headers are those of the changelog record (a negative
 * timestamp leaves it to the producer), and are also kept with the row if the store's format has room for them. The
 * store takes over the arrays. A {@code put} with the very key array of the {@code get} before it finds its slot at no cost.
 *
 * @param <R> the kind of store
 */
public interface Rows<R extends Rows<R>> {
    StoreSpec spec();

    /**
     * Has the store announce its updates: at the next commit, when the cache is full, or within {@code put} if the cache
     * has no room at all.
     *
     * @return false if the store does not cache, so that the caller must emit for itself
     */
    boolean emitTo(EmitListener listener);

    /** Whether there are updates that have not been {@linkplain #emitTo announced} yet. */
    default boolean holdsUpdates() {
        return false;
    }

    /** Announces them now. An application's own byte store keeps them until the commit. */
    default void emitHeldUpdates() {}

    /** While set, the writing thread's {@code get} finds each row as it was last announced. */
    default void hideHeldUpdates(boolean hidden) {}

    /** While set, a held update that is read by key is emitted before its row is next written, so that none supersedes it. */
    default void pinHeldUpdates(boolean pinned) {}

    /** Has the action run within each {@code put} that is refused because its time has expired. */
    default void onExpiredWrite(Runnable action) {}

    /** Null if the store can only take bytes. */
    default <V> @Nullable LiveRows<V> live(LiveRows.Codec<V> codec) {
        return null;
    }

    /** False if a read of all keys by time has to collect and sort its rows, and may see uncommitted ones. */
    default boolean isOrderedByTime() {
        return true;
    }

    /** A view for reading from any thread. Its rows never change. */
    R shared(IsolationLevel isolation);

    /** The latest input offsets that the rows reflect, in a new object. */
    Position position();

    boolean isOpen();
}
