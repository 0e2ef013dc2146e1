package org.apache.kafka.streams.state;

import java.io.Closeable;
import java.util.Iterator;

/** Iterates over the versions of one key. Close it after use. */
public interface VersionedRecordIterator<V> extends Iterator<VersionedRecord<V>>, Closeable {
    @Override
    void close();
}
