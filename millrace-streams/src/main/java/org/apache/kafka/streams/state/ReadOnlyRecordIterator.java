package org.apache.kafka.streams.state;

import java.io.Closeable;
import java.util.Iterator;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.streams.processor.api.ReadOnlyRecord;

/** Iterates over entries of a store, with their timestamps and headers. Close it after use. */
@InterfaceStability.Evolving
public interface ReadOnlyRecordIterator<K, V> extends Iterator<ReadOnlyRecord<K, V>>, Closeable {
    @Override
    void close();
}
