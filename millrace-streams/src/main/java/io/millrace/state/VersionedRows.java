package io.millrace.state;

import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Every version of each key within the history retention. A version's start is its timestamp. Never cached. */
public interface VersionedRows extends Rows<VersionedRows> {
    /** The latest version, or null if that is a deletion. */
    @Nullable
    Row get(byte[] key);

    @Nullable
    Row get(byte[] key, long asOfMs);

    /** Returns what {@link VersionedKeyValueStore#put} returns. */
    long put(byte[] key, byte @Nullable [] value, long timestampMs);

    /** The versions that were valid at some time within the inclusive bounds, without deletions. */
    RowIterator history(byte[] key, long fromMs, long toMs, boolean oldestFirst);
}
