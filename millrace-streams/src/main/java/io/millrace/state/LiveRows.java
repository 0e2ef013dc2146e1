package io.millrace.state;

import org.jspecify.annotations.Nullable;

/**
 * A way to update a store's rows as objects. A row is serialized when anything else reads it, so no other user of the store
 * can tell.
 *
 * @param <V> the value of a row
 */
public interface LiveRows<V> {
    /** Stands for the row's serde. */
    interface Codec<V> {
        byte[] write(V value);

        @Nullable
        V read(byte[] bytes);

        /** What reading the value's bytes would give. */
        V reread(V value);
    }

    /** What one record does to a row. */
    interface Update<V> {
        /** May change its argument. Null stands for no row. */
        @Nullable
        V apply(@Nullable V old);

        /** Whether a result of a mutable class must be serialized at once, since others may change it or a part of it. */
        boolean exposes(V result);
    }

    /**
     * Replaces a row, whose timestamp becomes the higher of its own and this one.
     *
     * @param startMs that of its window, or 0
     * @return false if it has done nothing, and the row must be written as bytes
     */
    boolean update(byte[] key, long startMs, long timestampMs, Update<V> update);
}
