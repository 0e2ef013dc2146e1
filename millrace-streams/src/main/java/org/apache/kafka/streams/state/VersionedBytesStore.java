package org.apache.kafka.streams.state;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;

/** A {@link VersionedKeyValueStore} of bytes, in the shape of a key-value store. The values it returns start with their timestamp. */
public interface VersionedBytesStore extends KeyValueStore<Bytes, byte[]>, TimestampedBytesStore {
    long put(Bytes key, byte[] value, long timestamp);

    byte[] get(Bytes key, long asOfTimestamp);

    byte[] delete(Bytes key, long timestamp);

    /** A view for queries at an isolation level. A store with no notion of commits returns itself. */
    @Override
    default VersionedBytesStore readOnly(IsolationLevel isolationLevel) {
        return this;
    }
}
