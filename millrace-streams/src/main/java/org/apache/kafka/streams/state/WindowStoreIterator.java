package org.apache.kafka.streams.state;

import java.io.Closeable;

/** Iterates over the windows of one key, each given by its start time. Close it after use. */
public interface WindowStoreIterator<V> extends KeyValueIterator<Long, V>, Closeable {
    @Override
    void close();
}
