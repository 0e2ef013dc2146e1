package org.apache.kafka.streams.state;

import java.io.Closeable;
import java.util.Iterator;
import org.apache.kafka.streams.KeyValue;

/** Iterates over entries of a store. Close it after use. */
public interface KeyValueIterator<K, V> extends Iterator<KeyValue<K, V>>, Closeable {
    @Override
    void close();

    /** Returns the next key without advancing. */
    K peekNextKey();
}
