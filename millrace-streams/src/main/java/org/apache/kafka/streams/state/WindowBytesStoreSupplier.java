package org.apache.kafka.streams.state;

import org.apache.kafka.common.utils.Bytes;

/** Creates window stores of bytes. Times are in milliseconds. */
public interface WindowBytesStoreSupplier extends StoreSupplier<WindowStore<Bytes, byte[]>> {
    /** The span of time that expires as one unit. */
    long segmentIntervalMs();

    long windowSize();

    /** Whether a key can have several values in one window. */
    boolean retainDuplicates();

    long retentionPeriod();
}
