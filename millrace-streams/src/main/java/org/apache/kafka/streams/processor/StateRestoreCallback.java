package org.apache.kafka.streams.processor;

/** Replays changelog records into a store. */
@FunctionalInterface
public interface StateRestoreCallback {
    /** Applies one record. A null value deletes the key. */
    void restore(byte[] key, byte[] value);
}
