package io.millrace.state;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Rows by key and window start. Expired rows are neither written nor read. Bounds are inclusive. */
public interface WindowRows extends Rows<WindowRows> {
    @Nullable
    Row get(byte[] key, long startMs);

    void put(byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers);

    /** The same, but a row that has expired is neither logged nor emitted. Returns whether it was stored. */
    boolean offer(byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers);

    /** One key's rows by start, and duplicates in the order in which they were put. */
    RowIterator fetch(byte[] key, long fromStartMs, long toStartMs, boolean forward);

    /** As a forward {@link #fetch}, with the expired rows that are {@linkplain Lifetime#keptMs kept}. */
    default RowIterator recall(byte[] key, long fromStartMs, long toStartMs) {
        return fetch(key, fromStartMs, toStartMs, true);
    }

    /** Rows in the order that users of this kind of store see. A null key leaves that bound open. */
    RowIterator range(
            byte @Nullable [] fromKey, byte @Nullable [] toKey, long fromStartMs, long toStartMs, boolean forward);

    /** All keys' kept rows by start, then key: the order in which closed windows are emitted. */
    RowIterator byStart(long fromStartMs, long toStartMs);
}
