package org.apache.kafka.streams.state;

import org.apache.kafka.common.utils.Bytes;

/** Creates session stores of bytes. Times are in milliseconds. */
public interface SessionBytesStoreSupplier extends StoreSupplier<SessionStore<Bytes, byte[]>> {
    /** The span of time that expires as one unit. */
    long segmentIntervalMs();

    long retentionPeriod();
}
