package io.millrace.state;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Rows by key, session end and session start. Expired rows are neither written nor read. Bounds are inclusive. */
public interface SessionRows extends Rows<SessionRows> {
    @Nullable
    Row get(byte[] key, long startMs, long endMs);

    void put(byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers);

    /** See {@link WindowRows#offer}. */
    boolean offer(byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers);

    /** One key's sessions by end, then start. */
    RowIterator find(byte[] key, long earliestEndMs, long latestStartMs, boolean forward);

    /** As a forward {@link #find}, with the expired rows that are {@linkplain Lifetime#keptMs kept}. The caller knows that none ends after {@code latestEndMs}. */
    default RowIterator recall(byte[] key, long earliestEndMs, long latestEndMs, long latestStartMs) {
        return find(key, earliestEndMs, latestStartMs, true);
    }

    /** Sessions in the order that users of this kind of store see. A null key leaves that bound open. */
    RowIterator range(
            byte @Nullable [] fromKey,
            byte @Nullable [] toKey,
            long earliestEndMs,
            long latestStartMs,
            boolean forward);

    /** All keys' kept sessions by end first: the order in which closed sessions are emitted. */
    RowIterator byEnd(long fromEndMs, long toEndMs);
}
