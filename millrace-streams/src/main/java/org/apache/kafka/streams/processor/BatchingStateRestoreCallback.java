package org.apache.kafka.streams.processor;

import java.util.Collection;
import org.apache.kafka.streams.KeyValue;

/** Replays changelog records into a store, many at a time. */
public interface BatchingStateRestoreCallback extends StateRestoreCallback {
    /** Applies the records in order. */
    void restoreAll(Collection<KeyValue<byte[], byte[]>> records);

    @Override
    default void restore(byte[] key, byte[] value) {
        throw new UnsupportedOperationException("A batching callback restores through restoreAll");
    }
}
