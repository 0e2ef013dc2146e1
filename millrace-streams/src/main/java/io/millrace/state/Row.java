package io.millrace.state;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a store. The arrays belong to the store and must not be changed. A row from {@code get} on the owning
 * thread may be the store's live entry, so it holds only until that store's next write.
 */
public interface Row {
    Header[] NO_HEADERS = {};

    /** The user's serialized key, without any window. */
    byte[] key();

    /** The start of the row's window or session, or the time from which its version is valid. */
    long startMs();

    /** The end of the row's window or session, or the time at which its version was replaced (-1 if it was not). */
    long endMs();

    /** Null only in a deletion that is handed to an {@link EmitListener}. */
    byte @Nullable [] value();

    /** In an emitted row, the object that deserializing the value would give, if the store has that at hand. */
    default @Nullable Object object() {
        return null;
    }

    /** Meaningful unless the store's format is plain; in an emitted row, always the timestamp that was put. */
    long timestampMs();

    /** Empty unless the store's format keeps headers. */
    Header[] headers();
}
