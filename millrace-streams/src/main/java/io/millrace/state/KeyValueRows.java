package io.millrace.state;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Rows by key, ordered as unsigned bytes. */
public interface KeyValueRows extends Rows<KeyValueRows> {
    @Nullable
    Row get(byte[] key);

    void put(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers);

    /** Replaces the listener, which a task before this one may have left. */
    void onWrite(WriteListener listener);

    /** Both bounds are inclusive, and null leaves one open. */
    RowIterator range(byte @Nullable [] from, byte @Nullable [] to, boolean forward);

    RowIterator withPrefix(byte[] prefix);

    long approximateSize();
}
