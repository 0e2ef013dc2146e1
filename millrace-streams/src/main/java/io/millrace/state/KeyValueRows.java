package io.millrace.state;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Rows by key, ordered as unsigned bytes. */
public interface KeyValueRows extends Rows<KeyValueRows> {
    @Nullable
    Row get(byte[] key);

    void put(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers);

    /** Deletes a row that is known to be there, which can save reading it. */
    default void deleteKnown(byte[] key, long timestampMs, Header[] headers) {
        put(key, null, timestampMs, headers);
    }

    /** Whether a row can leave it only by a write that its listener hears of. */
    default boolean keepsEveryRow() {
        return false;
    }

    /** Replaces the listener, which a task before this one may have left. */
    void onWrite(WriteListener listener);

    /** Both bounds are inclusive, and null leaves one open. */
    RowIterator range(byte @Nullable [] from, byte @Nullable [] to, boolean forward);

    RowIterator withPrefix(byte[] prefix);

    long approximateSize();
}
