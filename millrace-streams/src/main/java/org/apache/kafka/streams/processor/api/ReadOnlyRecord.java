package org.apache.kafka.streams.processor.api;

import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.common.header.Headers;

/** The parts of a record, for reading only. */
@InterfaceStability.Evolving
public interface ReadOnlyRecord<K, V> {
    K key();

    V value();

    long timestamp();

    /** The headers, never null. */
    Headers headers();
}
