package io.millrace.support;

import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Tells the constructor of a record to use the very headers inside, and no copy. What a store's serde adds to the
 * current headers must show on the record that a processor holds, and the other way round.
 */
public final class LentHeaders extends RecordHeaders {
    private final Headers lent;

    public LentHeaders(Headers lent) {
        this.lent = lent;
    }

    /** The headers for a new record: those that were lent, or else a copy. */
    public static Headers takeOrCopy(@Nullable Headers headers) {
        return headers instanceof LentHeaders loan ? loan.lent : new RecordHeaders(headers);
    }
}
